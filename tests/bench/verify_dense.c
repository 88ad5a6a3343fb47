// Single elements are compared, since in a weighted sum of a row the rounding of a 16-bit type
// would hide a wrong one.
#include "tests/bench/verify_rows.h"
#include "tests/support/random.h"

enum { ELEMENTS_A_ROW = 4 };

static bool element_is_right(const sp_host_matrix *a, const sp_host_matrix *x,
                             const sp_host_matrix *y, int64_t row, int64_t col) {
    int64_t first = host_position(x, 0, col), stride = host_position(x, 1, 0);
    double complex wanted = 0;
    double size = 0;
    for (int64_t k = row_start(a, row); k < row_start(a, row + 1); k++) {
        double complex term = value_at(a->values, a->type, k) *
                              value_at(x->values, x->type, first + column(a, k) * stride);
        wanted += term;
        size += magnitude(term);
    }
    // The constant is for the subnormals of f16.
    double slack = 4 * type_epsilon(sum_type(y->type)) * (1 + sqrt(row_length(a, row))) * size +
                   type_epsilon(y->type) * (magnitude(wanted) + 0x1p-14);
    return magnitude(value_at(y->values, y->type, host_position(y, row, col)) - wanted) <= slack;
}

static bool row_is_right(const sp_host_matrix *a, const sp_host_matrix *x, const sp_host_matrix *y,
                         int64_t row) {
    Random random = {(uint64_t)row};
    int64_t first = random_below(&random, y->cols);
    bool right = true;
    for (int64_t i = 0; i < ELEMENTS_A_ROW && i < y->cols; i++)
        right &= element_is_right(a, x, y, row, (first + i) % y->cols);
    return right;
}

int64_t verify_dense(const sp_host_matrix *a, const sp_host_matrix *x, const sp_host_matrix *y) {
    if (y->format != SP_DENSE || y->type != a->type || y->rows != a->rows || y->cols != x->cols)
        return 0;
    int64_t wrong = ALL_RIGHT;
#pragma omp parallel for schedule(dynamic, 256) reduction(min : wrong)
    for (int64_t row = 0; row < y->rows; row++)
        if (row < wrong && !row_is_right(a, x, y, row))
            wrong = row;
    return wrong;
}
