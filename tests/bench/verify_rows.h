// What the checks share.
#ifndef TESTS_BENCH_VERIFY_ROWS_H
#define TESTS_BENCH_VERIFY_ROWS_H

#include <math.h>

#include "tests/bench/csr.h"
#include "tests/bench/verify.h"
#include "tests/support/host.h"

static inline int64_t row_start(const sp_host_matrix *matrix, int64_t row) {
    return index_at(matrix->offsets, matrix->offset_bits, row);
}

static inline int64_t column(const sp_host_matrix *matrix, int64_t k) {
    return index_at(matrix->col_indices, matrix->index_bits, k);
}

static inline double row_length(const sp_host_matrix *matrix, int64_t row) {
    return (double)(row_start(matrix, row + 1) - row_start(matrix, row));
}

static inline double magnitude(double complex value) {
    return fabs(creal(value)) + fabs(cimag(value));
}

static inline bool row_is_in_bounds(const sp_host_matrix *c, int64_t row) {
    return row_start(c, row) >= 0 && row_length(c, row) >= 0 && row_start(c, row + 1) <= c->nnz;
}

// How far two computations of an entry may differ. It is the sum of at most `terms` products of
// numbers under 1, whose roundings are random.
static inline double entry_slack(sp_type type, double terms, double complex value) {
    return 16 * type_epsilon(sum_type(type)) * (terms + sqrt(terms) * magnitude(value)) +
           2 * type_epsilon(type) * magnitude(value);
}

#endif
