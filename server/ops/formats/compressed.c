#include "server/ops/formats/compressed.h"

#include <stdio.h>

#include "proto/size.h"
#include "server/ops/arrays.h"

Csr csr_of(const Storage *compressed) {
    bool by_cols = compressed->format == SP_CSC;
    return (Csr){by_cols ? compressed->cols : compressed->rows,
                 by_cols ? compressed->rows : compressed->cols,
                 compressed->nnz,
                 compressed->offsets,
                 storage_indices(compressed),
                 compressed->values};
}

Csr csr_view(const Matrix *csr) {
    return csr ? csr_of(&csr->is) : (Csr){0};
}

Storage csr_storage(Csr csr) {
    return (Storage){.format = SP_CSR,
                     .rows = csr.rows,
                     .cols = csr.cols,
                     .nnz = csr.nnz,
                     .offsets = csr.offsets,
                     .col_indices = csr.indices,
                     .values = csr.values};
}

Matrix *csr_matrix(Work *work, Csr csr) {
    Storage is = csr_storage(csr);
    return work_matrix(work, &is);
}

Storage csc_storage(Csr transpose) {
    return (Storage){.format = SP_CSC,
                     .rows = transpose.cols,
                     .cols = transpose.rows,
                     .nnz = transpose.nnz,
                     .offsets = transpose.offsets,
                     .row_indices = transpose.indices,
                     .values = transpose.values};
}

void csr_require_offsets(Work *work, int64_t rows, bool wide) {
    uint64_t bytes = size_times(rows + 1, index_size(wide));
    if (work_failed(work) || bytes <= work->memory->limit)
        return;
    char what[80];
    snprintf(what, sizeof what, "an offset for each of %s rows or columns", count_text(rows).text);
    work_refuse(work, bytes, what, "Number them without the empty ones");
}

void csr_allocate(Work *work, Csr *csr) {
    bool wide = needs_wide(csr->rows, csr->cols, csr->nnz);
    csr->offsets = work_indices(work, csr->rows + 1, wide);
    csr->indices = work_indices(work, csr->nnz, wide);
    csr->values = work_values(work, csr->nnz, csr->values.type);
}

Indices csr_entry_rows(Work *work, const Csr *csr) {
    return rows_of(work, csr->offsets, csr->rows, csr->nnz, 0, csr->offsets.wide);
}

Csr csr_rows(Work *work, const Csr *csr, int64_t first, int64_t count) {
    if (count == csr->rows)
        return *csr;
    int64_t begin = work_read_index(work, csr->offsets, first);
    Csr part = {.rows = count, .cols = csr->cols};
    part.nnz = work_read_index(work, csr->offsets, first + count) - begin;
    part.offsets =
        indices_as(work, indices_from(csr->offsets, first), count + 1, begin, csr->offsets.wide);
    part.indices = indices_from(csr->indices, begin);
    part.values = values_from(csr->values, begin);
    return part;
}

Csr csr_pick(Work *work, const Csr *csr, Indices picks, int64_t count, int64_t first_col,
             int64_t end_col) {
    Picking of = {
        {.rows = count, .cols = csr->cols, .offsets = work_indices(work, count + 1, true)},
        *csr,
        picks,
        first_col,
        end_col};
    WORK_MAP(work, measure_picks, count + 1, of);
    work_scan(work, of.to.offsets, of.to.offsets, count + 1);
    of.to.nnz = work_read_index(work, of.to.offsets, count);
    of.to.indices = work_indices(work, of.to.nnz, needs_wide(count, csr->cols, of.to.nnz));
    of.to.values = work_values(work, of.to.nnz, csr->values.type);
    WORK_MAP(work, copy_picks, of.to.nnz, of);
    csr_set_width(work, &of.to, of.to.indices.wide);
    return of.to;
}

void csr_set_width(Work *work, Csr *csr, bool wide) {
    csr->offsets = indices_as(work, csr->offsets, csr->rows + 1, 0, wide);
    csr->indices = indices_as(work, csr->indices, csr->nnz, 0, wide);
}

// A stable sort by column leaves each column's rows in order.
Csr csr_transpose(Work *work, const Csr *a, Indices *order) {
    bool wide = needs_wide(a->rows, a->cols, a->nnz);
    Csr t = {.rows = a->cols, .cols = a->rows, .nnz = a->nnz};
    csr_require_offsets(work, t.rows, wide);
    Indices col = indices_gathered(work, a->indices, (Indices){0}, a->nnz, wide);
    *order = indices_gathered(work, (Indices){0}, (Indices){0}, a->nnz, wide);
    work_sort(work, &col, order, a->nnz, a->cols - 1);
    t.offsets = offsets_of(work, col, t.rows, t.nnz, 0, wide);

    t.indices = col;
    t.values = work_values(work, a->nnz, a->values.type);
    Indices row = csr_entry_rows(work, a);
    WORK_MAP(work, gather_entries, t.nnz, t.indices, row, *order, t.values, a->values);
    work_drop(work, row.array);
    return t;
}
