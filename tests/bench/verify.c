#include "tests/bench/verify.h"

#include <math.h>

#include "tests/support/host.h"
#include "tests/support/random.h"
#include "tests/support/tools.h"

static int64_t row_start(const sp_host_matrix *matrix, int64_t row) {
    return index_at(matrix->offsets, matrix->offset_bits, row);
}

static int64_t column(const sp_host_matrix *matrix, int64_t k) {
    return index_at(matrix->col_indices, matrix->index_bits, k);
}

static double row_length(const sp_host_matrix *matrix, int64_t row) {
    return (double)(row_start(matrix, row + 1) - row_start(matrix, row));
}

static double magnitude(double complex value) {
    return fabs(creal(value)) + fabs(cimag(value));
}

static bool row_is_in_bounds(const sp_host_matrix *c, int64_t row) {
    return row_start(c, row) >= 0 && row_length(c, row) >= 0 && row_start(c, row + 1) <= c->nnz;
}

// An entry is the sum of at most `terms` products of numbers under 1, whose roundings are random.
static bool row_matches(const sp_host_matrix *c, const sp_host_matrix *peer, int64_t row,
                        double terms) {
    int64_t start = row_start(peer, row), end = row_start(peer, row + 1);
    if (row_start(c, row) != start || row_start(c, row + 1) != end || !row_is_in_bounds(c, row))
        return false;
    double unit = 16 * type_epsilon(c->type), root = sqrt(terms);
    bool matches = true;
    for (int64_t k = start; k < end; k++) {
        double complex wanted = value_at(peer->values, peer->type, k);
        matches &= column(c, k) == column(peer, k) &&
                   magnitude(value_at(c->values, c->type, k) - wanted) <=
                       unit * (terms + root * magnitude(wanted));
    }
    return matches;
}

int64_t verify_against_peer(const sp_host_matrix *a, const sp_host_matrix *c,
                            const sp_host_matrix *peer) {
    int64_t wrong = ALL_RIGHT;
#pragma omp parallel for schedule(dynamic, 256) reduction(min : wrong)
    for (int64_t row = 0; row < c->rows; row++)
        if (row < wrong && !row_matches(c, peer, row, row_length(a, row)))
            wrong = row;
    return wrong;
}

// An element of a vector, with the sum of the magnitudes of the terms that made it.
typedef struct Sum {
    double complex value;
    double size;
} Sum;

static Sum row_times(const sp_host_matrix *matrix, int64_t row, const Sum *x) {
    Sum sum = {0};
    for (int64_t k = row_start(matrix, row); k < row_start(matrix, row + 1); k++) {
        double complex value = value_at(matrix->values, matrix->type, k);
        sum.value += value * x[column(matrix, k)].value;
        sum.size += magnitude(value) * x[column(matrix, k)].size;
    }
    return sum;
}

static bool row_is_sorted(const sp_host_matrix *c, int64_t row) {
    for (int64_t k = row_start(c, row), last = -1; k < row_start(c, row + 1); last = column(c, k++))
        if (column(c, k) <= last || column(c, k) >= c->cols)
            return false;
    return true;
}

static bool row_passes_probe(const sp_host_matrix *a, const sp_host_matrix *c, int64_t row,
                             const Sum *w, const Sum *bw) {
    if (!row_is_in_bounds(c, row) || !row_is_sorted(c, row))
        return false;
    Sum wanted = row_times(a, row, bw);
    double rounding =
        type_epsilon(c->type) * (2 * row_length(a, row) + 4) + DBL_EPSILON * 2 * row_length(c, row);
    return magnitude(row_times(c, row, w).value - wanted.value) <= rounding * wanted.size;
}

int64_t verify_by_probe(const sp_host_matrix *a, const sp_host_matrix *b, const sp_host_matrix *c) {
    Sum *w = allocate(b->cols, sizeof *w), *bw = allocate(b->rows, sizeof *bw);
    Random random = {2};
    for (int64_t col = 0; col < b->cols; col++)
        w[col].value = w[col].size = 0.5 + random_unit(&random);
#pragma omp parallel for schedule(dynamic, 256)
    for (int64_t row = 0; row < b->rows; row++)
        bw[row] = row_times(b, row, w);

    int64_t wrong = ALL_RIGHT;
#pragma omp parallel for schedule(dynamic, 256) reduction(min : wrong)
    for (int64_t row = 0; row < c->rows; row++)
        if (row < wrong && !row_passes_probe(a, c, row, w, bw))
            wrong = row;
    free(w);
    free(bw);
    return wrong;
}
