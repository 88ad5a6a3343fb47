#include "tests/support/host.h"

void index_put(void *array, int bits, int64_t i, int64_t index) {
    if (bits == 64)
        ((int64_t *)array)[i] = index;
    else
        ((int32_t *)array)[i] = (int32_t)index;
}

void value_put(void *array, sp_type type, int64_t i, Value value) {
    if (type == SP_F32)
        ((float *)array)[i] = (float)creall(value);
    else if (type == SP_F64)
        ((double *)array)[i] = (double)creall(value);
    else if (type == SP_C64)
        ((float complex *)array)[i] = (float complex)value;
    else
        ((double complex *)array)[i] = (double complex)value;
}

Value value_round(Value value, sp_type type) {
    Value rounded = type_epsilon(type) == FLT_EPSILON ? (Value)(float complex)value
                                                      : (Value)(double complex)value;
    return sp_type_is_complex(type) ? rounded : creall(rounded);
}

int64_t host_position(const sp_host_matrix *host, int64_t row, int64_t col) {
    if (host->order == SP_COL_ORDER)
        return col * (host->leading ? host->leading : host->rows) + row;
    return row * (host->leading ? host->leading : host->cols) + col;
}

static void visit_dense(const sp_host_matrix *host, Visitor *visit, void *context) {
    for (int64_t row = 0; row < host->rows; row++)
        for (int64_t col = 0; col < host->cols; col++)
            visit(context, row, col,
                  value_at(host->values, host->type, host_position(host, row, col)));
}

static void visit_sparse(const sp_host_matrix *host, Visitor *visit, void *context) {
    for (int64_t k = 0, row = 0; k < host->nnz; k++) {
        if (host->format == SP_COO)
            row = index_at(host->row_indices, host->index_bits, k) - host->base;
        else
            while (index_at(host->offsets, host->offset_bits, row + 1) - host->base <= k)
                row++;
        visit(context, row, index_at(host->col_indices, host->index_bits, k) - host->base,
              value_at(host->values, host->type, k));
    }
}

void host_visit(const sp_host_matrix *host, Visitor *visit, void *context) {
    (host->format == SP_DENSE ? visit_dense : visit_sparse)(host, visit, context);
}
