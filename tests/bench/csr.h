// The arrays of a CSR matrix with 32-bit indices, and of a dense matrix without gaps, which is what
// both sides of a benchmark use.
#ifndef TESTS_BENCH_CSR_H
#define TESTS_BENCH_CSR_H

#include <spclient.h>

static inline size_t csr_offset_bytes(const sp_host_matrix *matrix) {
    return (size_t)(matrix->rows + 1) * sizeof(int32_t);
}

static inline size_t csr_index_bytes(const sp_host_matrix *matrix) {
    return (size_t)matrix->nnz * sizeof(int32_t);
}

static inline size_t csr_value_bytes(const sp_host_matrix *matrix) {
    return (size_t)matrix->nnz * sp_type_size(matrix->type);
}

static inline size_t csr_bytes(const sp_host_matrix *matrix) {
    return csr_offset_bytes(matrix) + csr_index_bytes(matrix) + csr_value_bytes(matrix);
}

static inline size_t dense_bytes(const sp_host_matrix *matrix) {
    return (size_t)matrix->rows * (size_t)matrix->cols * sp_type_size(matrix->type);
}

// The type in which products of this type are summed.
static inline sp_type sum_type(sp_type type) {
    return type == SP_F16 || type == SP_BF16 ? SP_F32 : type;
}

#endif
