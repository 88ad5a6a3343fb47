// No threshold is written here, because they move. Each figure that chooses a path is swept over
// 2^k and 3 * 2^k with their neighbours, so both sides of any such boundary are met.
#include "tests/server/spgemm/sweeps.h"

#include <sys/param.h>

#include "tests/support/tools.h"

// The next of 1, 2, 3, 4, 6, 8, 12, 16, 24, ...
static int64_t next_round(int64_t n) {
    int64_t power = 1;
    while (2 * power <= n)
        power *= 2;
    return n < power + power / 2 ? power + power / 2 : 2 * power;
}

int64_t next_edge(int64_t n) {
    return MAX(n + 1, next_round(n - 1) - 1);
}

static void add_short_rows(Factors *factors) {
    for (int64_t length = 1; length <= 65; length = next_edge(length))
        for (int64_t products = 1; products <= 129; products = next_edge(products)) {
            int64_t few = MAX(howmany(products, length), products / 3);
            factors_add_row(factors, (RowKind){length, products, products, 1, POWER(26), 0});
            factors_add_row(factors, (RowKind){length, products, few, 4, 1000, 5});
        }
}

static void add_rows_by_entries(Factors *factors) {
    static const int64_t lengths[] = {3, 40, 300}, clusters[] = {1, 8, WORD_COLUMNS};
    for (int64_t entries = 1; entries <= 4097; entries = next_edge(entries))
        for (int i = 0; i < COUNT_OF(lengths); i++)
            for (int j = 0; j < COUNT_OF(clusters); j++) {
                int64_t span = random_size(&factors->random, POWER(26));
                factors_add_row(factors, (RowKind){lengths[i], entries + entries / 4, entries,
                                                   clusters[j], span, 0});
            }
}

// Some meet in a few columns, where their sums collide, and some select mostly empty rows.
static void add_rows_by_length(Factors *factors) {
    for (int64_t length = 1; length <= 4097; length = next_edge(length)) {
        factors_add_row(factors, (RowKind){length, 2 * length, 5, 2, 300, 0});
        factors_add_row(factors, (RowKind){length, 2 * length, length, 4, POWER(18), 0});
        factors_add_row(factors, (RowKind){length, 3, 2, 1, 100, 0});
    }
}

static void add_rows_by_length_in_b(Factors *factors) {
    for (int64_t in_b = 1; in_b <= 2049; in_b = next_edge(in_b)) {
        factors_add_row(factors, (RowKind){1, in_b, in_b, 3, 0, 0});
        factors_add_row(factors, (RowKind){9, 9 * in_b, in_b + 7, WORD_COLUMNS, 0, 9});
    }
}

static void add_rows_by_span(Factors *factors) {
    for (int64_t span = WORD_COLUMNS; span <= factors->b.cols; span = next_edge(span)) {
        factors_add_row(factors, (RowKind){3, 9, 6, 1, span, 0});
        factors_add_row(factors, (RowKind){20, 64, 50, 2, span, 0});
        factors_add_row(factors, (RowKind){12, 300, 200, 4, span, 0});
        factors_add_row(factors, (RowKind){12, 700, 600, 1, span, 0});
        factors_add_row(factors, (RowKind){520, 600, 100, 8, span, 31});
    }
}

// These outgrow shared memory: first their values, then their bitmaps.
static void add_long_rows(Factors *factors) {
    for (int64_t entries = 6144; entries <= POWER(16); entries = next_round(entries)) {
        int64_t products = entries + entries / 8;
        factors_add_row(factors, (RowKind){5, products, entries, WORD_COLUMNS, 0, 0});
        factors_add_row(factors, (RowKind){1100, products, entries, 1, POWER(22), 0});
    }
    factors_add_row(factors, (RowKind){70, 70000, 60000, 2, POWER(26), 0});
    factors_add_row(factors, (RowKind){70, 70000, 60000, WORD_COLUMNS, POWER(23), 0});
}

// More rows than a GPU has blocks, so that a block must clear up after one before the next.
static void add_many_alike(Factors *factors) {
    static const int64_t spans[] = {POWER(14), POWER(22), POWER(26)};
    for (int row = 0; row < 1200; row++)
        factors_add_row(factors, (RowKind){4, 300, 280, 1, spans[row % COUNT_OF(spans)], 0});
}

// Up to seven rows of B in a run share a pattern, as in finite elements. Now and then one differs
// in its last column alone.
static void add_twins_to_b(Factors *factors, int64_t rows) {
    Random *random = &factors->random;
    Reference *b = &factors->b;
    for (int64_t end = b->rows + rows; b->rows < end;) {
        int64_t length = random_size(random, 200) - 1, step = random_size(random, 5);
        int64_t first =
            random_below(random, factors->meets_diagonal ? 50 : b->cols - 1 - length * step);
        for (int64_t twins = 1 + random_below(random, 7); twins; twins--, b->rows++)
            for (int64_t i = 0; i < length; i++) {
                bool differs = i == length - 1 && random_below(random, 8) == 0;
                reference_add(b, b->rows, first + i * step + differs,
                              random_value(random, factors->type));
            }
    }
    factors->a.cols = b->rows;
}

// A's rows take stretches of those, with gaps, and each goes on where the one before ended.
static void add_twins(Factors *factors, int64_t rows) {
    Random *random = &factors->random;
    Reference *a = &factors->a;
    int64_t first = factors->b.rows, col = first;
    add_twins_to_b(factors, 3 * rows);
    for (int64_t end = a->rows + rows; a->rows < end; a->rows++) {
        col = col < a->cols ? col : first;
        for (int64_t left = 3 + random_size(random, 150); left && col < a->cols; left--) {
            reference_add(a, a->rows, col, random_value(random, factors->type));
            col += 1 + (random_below(random, 6) == 0);
        }
    }
}

static void add_many_twins(Factors *factors) {
    add_twins(factors, 200);
}

static void add_mixture(Factors *factors) {
    factors_add_mixture(factors, MIN(60000, 500 * factors->b.cols));
}

static const struct {
    void (*add_rows)(Factors *);
    int64_t cols;
} sweeps[] = {
    {add_short_rows, POWER(26)},
    {add_rows_by_entries, POWER(26)},
    {add_rows_by_length, POWER(18)},
    {add_rows_by_length_in_b, POWER(15)},
    {add_rows_by_span, POWER(26)},
    {add_long_rows, POWER(26)},
    {add_many_alike, POWER(26)},
    {add_many_twins, 1500},
    {add_many_twins, POWER(16)},
    {add_mixture, 1},
    {add_mixture, 33},
    {add_mixture, 5000},
    {add_mixture, POWER(16) - 1},
    {add_mixture, POWER(16) + 1},
    {add_mixture, POWER(21) + 1},
    {add_mixture, POWER(26)},
    {add_mixture, POWER(26) + 1},
    {add_mixture, POWER(31) - 1},
    {add_mixture, POWER(31) + 1},
    {add_mixture, POWER(45)},
};

_Static_assert(COUNT_OF(sweeps) == SWEEP_COUNT, "SWEEP_COUNT is out of date");

Factors sweep_factors(int sweep, sp_type type, bool meets_diagonal) {
    Factors factors = factors_new(sweep, type, sweeps[sweep].cols);
    factors.meets_diagonal = meets_diagonal;
    sweeps[sweep].add_rows(&factors);
    factors_finish(&factors);
    return factors;
}

Factors twin_factors(sp_type type) {
    Factors factors = factors_new(type, type, 1500);
    add_twins(&factors, 20);
    factors_finish(&factors);
    return factors;
}

Factors sampler_factors(sp_type type, int64_t cols) {
    Factors factors = factors_new(cols, type, cols);
    factors.meets_diagonal = true;
    for (int64_t length = 1; length <= 1024; length *= length < 8 ? 2 : 5)
        factors_add_row(&factors, (RowKind){length, 3 * length, 2 * length, 2, cols, 0});
    for (int64_t entries = 40; entries <= 20480; entries *= 2) {
        factors_add_row(&factors, (RowKind){9, entries + entries / 4, entries, 8, 0, 3});
        factors_add_row(&factors, (RowKind){40, entries + entries / 8, entries, 1, cols, 0});
    }
    factors_add_row(&factors, (RowKind){1, 500, 500, 3, 0, 0});
    factors_add_row(&factors, (RowKind){1100, 44000, 40000, WORD_COLUMNS, 0, 0});
    factors_add_row(&factors, (RowKind){70, 44000, 40000, 1, cols, 0});
    factors_finish(&factors);
    return factors;
}
