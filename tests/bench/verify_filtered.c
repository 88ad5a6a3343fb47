#include "tests/bench/verify_rows.h"

typedef struct Check {
    const sp_host_matrix *a, *plain, *mask, *c;
    const sp_options *options;
} Check;

// A place in a sorted row, which only moves forward.
typedef struct Cursor {
    const sp_host_matrix *matrix;
    int64_t k, end;
} Cursor;

static Cursor cursor_on(const sp_host_matrix *matrix, int64_t row) {
    return matrix ? (Cursor){matrix, row_start(matrix, row), row_start(matrix, row + 1)}
                  : (Cursor){0};
}

static bool cursor_finds(Cursor *cursor, int64_t col) {
    while (cursor->k < cursor->end && column(cursor->matrix, cursor->k) < col)
        cursor->k++;
    return cursor->k < cursor->end && column(cursor->matrix, cursor->k) == col;
}

static double score(const sp_host_matrix *matrix, int64_t k) {
    double complex value = value_at(matrix->values, matrix->type, k);
    return sp_type_is_complex(matrix->type) ? cabs(value) : creal(value);
}

static double least_allowed(const sp_options *options) {
    return options->min ? options->min->re : -INFINITY;
}

// What scores above this must not be missing from the row.
static double threshold(const Check *check, int64_t row) {
    const sp_host_matrix *c = check->c;
    if (!check->options->top || row_length(c, row) < (double)check->options->top)
        return least_allowed(check->options);
    double least = INFINITY;
    for (int64_t k = row_start(c, row); k < row_start(c, row + 1); k++)
        least = fmin(least, score(c, k));
    return least;
}

static bool row_is_right(const Check *check, int64_t row) {
    const sp_host_matrix *plain = check->plain, *c = check->c;
    const sp_options *options = check->options;
    if (!row_is_in_bounds(c, row) || (options->top && row_length(c, row) > (double)options->top))
        return false;
    Cursor mask = cursor_on(check->mask, row), kept = cursor_on(c, row);
    double bar = threshold(check, row), terms = row_length(check->a, row), found = 0;
    bool right = true;
    for (int64_t k = row_start(plain, row); k < row_start(plain, row + 1); k++) {
        int64_t col = column(plain, k);
        double complex wanted = value_at(plain->values, plain->type, k);
        double slack = entry_slack(plain->type, terms, wanted);
        bool allowed = (!check->mask || cursor_finds(&mask, col) != options->complement) &&
                       !(options->no_diagonal && col == row);
        if (cursor_finds(&kept, col)) {
            found++;
            right &= allowed && score(c, kept.k) + slack >= least_allowed(options) &&
                     magnitude(value_at(c->values, c->type, kept.k) - wanted) <= slack;
        } else {
            right &= !allowed || score(plain, k) - slack <= bar;
        }
    }
    return right && found == row_length(c, row);
}

int64_t verify_filtered(const sp_host_matrix *a, const sp_host_matrix *plain,
                        const sp_host_matrix *mask, const sp_options *options,
                        const sp_host_matrix *c) {
    Check check = {.a = a, .plain = plain, .mask = mask, .c = c, .options = options};
    int64_t wrong = ALL_RIGHT;
#pragma omp parallel for schedule(dynamic, 256) reduction(min : wrong)
    for (int64_t row = 0; row < c->rows; row++)
        if (row < wrong && !row_is_right(&check, row))
            wrong = row;
    return wrong;
}
