#include "server/ops/forms.h"

#include "proto/size.h"
#include "server/ops/arrays.h"

Csr csr_view(const Matrix *csr) {
    if (!csr)
        return (Csr){0};
    const Storage *is = &csr->is;
    return (Csr){is->rows, is->cols, is->nnz, is->offsets, is->col_indices, is->values};
}

Matrix *csr_matrix(Work *work, const Csr *csr) {
    return work_matrix(work, &(Storage){.format = SP_CSR,
                                        .rows = csr->rows,
                                        .cols = csr->cols,
                                        .nnz = csr->nnz,
                                        .offsets = csr->offsets,
                                        .col_indices = csr->indices,
                                        .values = csr->values});
}

Dense dense_view(const Storage *dense, int64_t leading) {
    if (dense->order == SP_COL_ORDER)
        return (Dense){dense->rows, dense->cols, 1, leading ? leading : dense->rows, dense->values};
    return (Dense){dense->rows, dense->cols, leading ? leading : dense->cols, 1, dense->values};
}

static Storage new_dense(Work *work, int64_t rows, int64_t cols, sp_type type, sp_order order) {
    Storage dense = {.format = SP_DENSE, .rows = rows, .cols = cols, .order = order};
    work_require(work, size_times(size_times(rows, cols), sp_type_size(type)), "the dense matrix");
    dense.nnz = work_failed(work) ? 0 : rows * cols;
    dense.values = work_values(work, dense.nnz, type);
    return dense;
}

Matrix *form_dense_copy(Work *work, Dense from, sp_type type, sp_order order) {
    Storage dense = new_dense(work, from.rows, from.cols, type, order);
    Findings *findings = work_findings(work);
    WORK_MAP(work, copy_dense, dense.nnz, .to = dense_view(&dense, 0), .from = from,
             .findings = findings);
    if (type != from.values.type) {
        Findings found = work_read_findings(work, findings);
        check_values_fit(work, &found, type);
    }
    return work_matrix(work, &dense);
}

static Matrix *dense_to_csr(Work *work, Matrix *dense) {
    Csr csr = {.rows = dense->is.rows, .cols = dense->is.cols};
    struct gather_nonzeros gather = {.from = dense_view(&dense->is, 0),
                                     .tiles_per_row =
                                         csr.cols ? (csr.cols + DENSE_TILE - 1) / DENSE_TILE : 1};
    int64_t tiles = csr.rows * gather.tiles_per_row;
    gather.tiles = work_indices(work, tiles + 1, dense->is.nnz > INT32_MAX);
    work_map(work, MAP_gather_nonzeros, tiles + 1, &gather);
    work_scan(work, gather.tiles, gather.tiles, tiles + 1);
    csr.nnz = work_read_index(work, gather.tiles, tiles);
    csr.offsets = work_indices(work, csr.rows + 1, needs_wide(csr.rows, csr.cols, csr.nnz));
    csr.indices = work_indices(work, csr.nnz, csr.offsets.wide);
    csr.values = work_values(work, csr.nnz, dense->is.values.type);
    gather.to = csr;
    work_map(work, MAP_gather_nonzeros, tiles + 1, &gather);
    return csr_matrix(work, &csr);
}

static Matrix *coo_to_csr(Work *work, Matrix *coo) {
    Csr csr = csr_view(coo);
    csr.offsets = work_indices(work, csr.rows + 1, csr.indices.wide);
    WORK_MAP(work, offsets_from_rows, csr.rows + 1, .offsets = csr.offsets,
             .row = coo->is.row_indices, .count = csr.nnz);
    return csr_matrix(work, &csr);
}

static Matrix *to_csr(Work *work, Matrix *matrix) {
    return matrix->is.format == SP_DENSE ? dense_to_csr(work, matrix) : coo_to_csr(work, matrix);
}

static Indices rows_of_csr(Work *work, const Csr *csr) {
    return rows_of(work, csr->offsets, csr->rows, csr->nnz, 0, csr->offsets.wide);
}

static Matrix *csr_to_coo(Work *work, const Csr *csr) {
    return work_matrix(work, &(Storage){.format = SP_COO,
                                        .rows = csr->rows,
                                        .cols = csr->cols,
                                        .nnz = csr->nnz,
                                        .row_indices = rows_of_csr(work, csr),
                                        .col_indices = csr->indices,
                                        .values = csr->values});
}

static Matrix *csr_to_dense(Work *work, const Csr *csr, sp_order order) {
    Storage dense = new_dense(work, csr->rows, csr->cols, csr->values.type, order);
    work_fill(work, dense.values.array, 0);
    WORK_MAP(work, scatter_entries, csr->nnz, dense_view(&dense, 0), rows_of_csr(work, csr),
             csr->indices, csr->values);
    return work_matrix(work, &dense);
}

// A stable sort by column leaves each column's rows in order.
static Matrix *transpose(Work *work, Matrix *matrix) {
    Csr a = csr_view(form_csr(work, matrix)), t = {.rows = a.cols, .cols = a.rows, .nnz = a.nnz};
    bool wide = a.offsets.wide;
    Indices col = indices_gathered(work, a.indices, (Indices){0}, a.nnz, wide);
    Indices order = indices_gathered(work, (Indices){0}, (Indices){0}, a.nnz, wide);
    work_sort(work, &col, &order, a.nnz, a.cols - 1);
    t.offsets = work_indices(work, t.rows + 1, wide);
    WORK_MAP(work, offsets_from_rows, t.rows + 1, .offsets = t.offsets, .row = col, .count = a.nnz);
    work_drop(work, col.array);

    Indices row = rows_of_csr(work, &a);
    t.indices = indices_gathered(work, row, order, a.nnz, wide);
    work_drop(work, row.array);
    t.values = work_values(work, a.nnz, a.values.type);
    WORK_MAP(work, copy_values, a.nnz, .to = t.values, .from = a.values, .order = order);
    work_drop(work, order.array);
    return csr_matrix(work, &t);
}

static Matrix *cached(Work *work, Matrix *matrix, DerivedKind kind,
                      Matrix *(*derive)(Work *, Matrix *)) {
    if (work_failed(work))
        return NULL;
    DerivedCache *cache = &work->memory->derived;
    Matrix *form = derived_get(cache, &matrix->derived[kind]);
    if (form)
        return work_hold(work, form);
    form = derive(work, matrix);
    work_wait(work); // other streams will use it without waiting
    if (work_failed(work))
        return NULL;
    derived_put(cache, &matrix->derived[kind], form, matrix_charge_beyond(form, matrix));
    return work_hold(work, object_retain(form));
}

Matrix *form_csr(Work *work, Matrix *matrix) {
    return matrix && matrix->is.format == SP_CSR ? matrix
                                                 : cached(work, matrix, DERIVED_CSR, to_csr);
}

Matrix *form_transposed_csr(Work *work, Matrix *matrix) {
    return cached(work, matrix, DERIVED_TRANSPOSE, transpose);
}

Matrix *form_in_format(Work *work, Matrix *matrix, sp_format format, sp_order order) {
    if (work_failed(work))
        return NULL;
    if (matrix->is.format == format && (format != SP_DENSE || matrix->is.order == order))
        return matrix;
    if (matrix->is.format == format)
        return form_dense_copy(work, dense_view(&matrix->is, 0), matrix->is.values.type, order);
    Csr csr = csr_view(matrix->is.format == SP_CSR ? matrix : to_csr(work, matrix));
    if (format == SP_DENSE)
        return csr_to_dense(work, &csr, order);
    return format == SP_COO ? csr_to_coo(work, &csr) : csr_matrix(work, &csr);
}

Matrix *form_with_op(Work *work, Matrix *matrix, sp_op op) {
    if (work_failed(work) || op == SP_PLAIN)
        return matrix;
    Storage is = matrix->is;
    if ((op & SP_TRANSPOSED) && is.format == SP_DENSE) {
        is.rows = matrix->is.cols;
        is.cols = matrix->is.rows;
        is.order = is.order == SP_ROW_ORDER ? SP_COL_ORDER : SP_ROW_ORDER;
    } else if (op & SP_TRANSPOSED) {
        const Matrix *transposed =
            form_in_format(work, form_transposed_csr(work, matrix), is.format, is.order);
        if (!transposed)
            return NULL;
        is = transposed->is;
    }
    is.values = values_as(work, is.values, is.nnz, is.values.type, op & SP_CONJUGATED);
    return work_matrix(work, &is);
}
