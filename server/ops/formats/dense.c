#include "server/ops/formats/dense.h"

#include "server/ops/arrays.h"
#include "server/ops/formats/compressed.h"

Dense dense_view(const Storage *dense) {
    Dense view = {dense->rows, dense->cols, 1, 1, dense->values};
    if (view.rows != 1 && view.cols != 1 && dense->order == SP_COL_ORDER)
        view.col_stride = view.rows;
    else if (view.rows != 1 && view.cols != 1)
        view.row_stride = view.cols;
    return view;
}

Dense dense_transposed(Dense dense) {
    return (Dense){dense.cols, dense.rows, dense.col_stride, dense.row_stride, dense.values};
}

bool dense_has_order(const Dense *dense, sp_order order) {
    Dense by_rows = order == SP_COL_ORDER ? dense_transposed(*dense) : *dense;
    return (by_rows.cols <= 1 || by_rows.col_stride == 1) &&
           (by_rows.rows <= 1 || by_rows.row_stride == by_rows.cols);
}

static Storage dense_storage(int64_t rows, int64_t cols, Values values, sp_order order) {
    Storage dense = {
        .format = SP_DENSE, .rows = rows, .cols = cols, .order = order, .values = values};
    dense.nnz = storage_count(&dense, PART_VALUES);
    return dense;
}

Storage dense_allocate(Work *work, int64_t rows, int64_t cols, sp_type type, sp_order order) {
    Storage dense = dense_storage(rows, cols, (Values){.type = type}, order);
    work_require(work, storage_bytes(&dense), "the dense matrix");
    dense.values = work_values(work, dense.nnz, type);
    return dense;
}

Storage dense_as(Work *work, Dense from, sp_type type, sp_order order, bool conjugate) {
    conjugate = conjugate && type_is_complex(from.values.type);
    if (type == from.values.type && !conjugate && dense_has_order(&from, order))
        return dense_storage(from.rows, from.cols, from.values, order);
    Storage dense = dense_allocate(work, from.rows, from.cols, type, order);
    Findings *findings = narrowing_findings(work, from.values.type, type);
    WORK_MAP(work, copy_dense, dense.nnz, dense_view(&dense), from, conjugate, findings);
    check_narrowing(work, findings, type, NULL);
    return dense;
}

Csr dense_to_csr(Work *work, Dense from) {
    Csr csr = {.rows = from.rows, .cols = from.cols, .values.type = from.values.type};
    if (work_failed(work))
        return csr;
    struct gather_nonzeros gather = {
        .from = from, .tiles_per_row = csr.cols ? (csr.cols + DENSE_TILE - 1) / DENSE_TILE : 1};
    int64_t tiles = csr.rows * gather.tiles_per_row;
    gather.tiles = work_indices(work, tiles + 1, csr.rows * csr.cols > INT32_MAX);
    work_map(work, MAP_gather_nonzeros, tiles + 1, &gather);
    work_scan(work, gather.tiles, gather.tiles, tiles + 1);
    csr.nnz = work_read_index(work, gather.tiles, tiles);
    csr_allocate(work, &csr);
    gather.to = csr;
    work_map(work, MAP_gather_nonzeros, tiles + 1, &gather);
    work_drop(work, gather.tiles.array);
    return csr;
}

Storage csr_to_dense(Work *work, const Csr *csr, sp_order order) {
    Storage dense = dense_allocate(work, csr->rows, csr->cols, csr->values.type, order);
    work_fill(work, dense.values.array, 0);
    Indices row = csr_entry_rows(work, csr);
    WORK_MAP(work, scatter_entries, csr->nnz, dense_view(&dense), row, csr->indices, csr->values);
    work_drop(work, row.array);
    return dense;
}
