// Checks of a plain sparse product.
#include "tests/bench/verify_rows.h"
#include "tests/support/random.h"
#include "tests/support/tools.h"

static bool row_matches(const sp_host_matrix *c, const sp_host_matrix *peer, int64_t row,
                        double terms) {
    int64_t start = row_start(peer, row), end = row_start(peer, row + 1);
    if (row_start(c, row) != start || row_start(c, row + 1) != end || !row_is_in_bounds(c, row))
        return false;
    bool matches = true;
    for (int64_t k = start; k < end; k++) {
        double complex wanted = value_at(peer->values, peer->type, k);
        matches &= column(c, k) == column(peer, k) &&
                   magnitude(value_at(c->values, c->type, k) - wanted) <=
                       entry_slack(c->type, terms, wanted);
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
