#include "tests/server/spgemm/rows.h"

#include <sys/param.h>

#include "tests/support/tools.h"

Factors factors_new(uint64_t seed, sp_type type, int64_t cols) {
    return (Factors){.random = {seed}, .type = type, .b = {.cols = cols}};
}

// Spreads the words over the span, with a column at each end of it. Gives how many columns fit.
static int64_t choose_columns(Random *random, RowKind kind, int64_t *columns) {
    enum { STRIDE = 13 }; // odd, so it reaches each column of a word once
    int64_t room = howmany(kind.span, WORD_COLUMNS), count = 0;
    int64_t words = MIN(howmany(kind.entries, kind.per_word), room), share = room / words;
    for (int64_t i = 0; i < words; i++) {
        int64_t column = i == 0           ? 0
                         : i == words - 1 ? kind.span - 1
                                          : i * share * WORD_COLUMNS +
                                                random_below(random, share * WORD_COLUMNS);
        int64_t word_start = column - column % WORD_COLUMNS;
        for (int64_t j = 0; j < kind.per_word && count < kind.entries; j++) {
            columns[count] = word_start + (column + j * STRIDE) % WORD_COLUMNS;
            count += columns[count] < kind.span;
        }
    }
    return count;
}

static void shuffle(Random *random, int64_t *items, int64_t count) {
    for (int64_t i = count - 1; i > 0; i--) {
        int64_t other = random_below(random, i + 1), item = items[i];
        items[i] = items[other];
        items[other] = item;
    }
}

// The row of A selects rows of B that are its alone, which take the columns in turn.
void factors_add_row(Factors *factors, RowKind kind) {
    Random *random = &factors->random;
    Reference *a = &factors->a, *b = &factors->b;
    kind.span = MIN(MAX(kind.span, howmany(kind.entries, kind.per_word) * WORD_COLUMNS), b->cols);
    int64_t start = random_below(random, b->cols - kind.span + 1);
    bool on_diagonal = factors->meets_diagonal && a->rows < b->cols && random_below(random, 2);
    start = on_diagonal ? 0 : start;
    start = MIN(start - start % WORD_COLUMNS + kind.shift, b->cols - kind.span);

    int64_t *columns = allocate(kind.entries, sizeof *columns);
    int64_t count = choose_columns(random, kind, columns);
    shuffle(random, columns, count);
    if (on_diagonal)
        columns[0] = a->rows - start;
    int64_t products = MIN(MAX(kind.products, count), kind.length * count);
    for (int64_t k = 0; k < products; k++)
        reference_add(b, b->rows + k * kind.length / products, start + columns[k % count],
                      random_value(random, factors->type));
    free(columns);

    for (int64_t k = 0; k < kind.length; k++)
        reference_add(a, a->rows, b->rows + k, random_value(random, factors->type));
    a->rows++;
    a->cols = b->rows += kind.length;
}

void factors_add_mixture(Factors *factors, int64_t products) {
    Random *random = &factors->random;
    while (factors->b.count < products) {
        RowKind kind;
        kind.length = random_size(random, 600);
        kind.entries = random_size(random, random_below(random, 4) ? 100 : 6000);
        kind.products = kind.entries * random_size(random, 4);
        kind.per_word = random_size(random, WORD_COLUMNS);
        kind.span = random_size(random, factors->b.cols);
        kind.shift = random_below(random, WORD_COLUMNS);
        factors->a.rows += random_below(random, 8) == 0;
        factors_add_row(factors, kind);
    }
}

// A column on the diagonal may be there twice, and the sum must be exact in the type too.
void factors_finish(Factors *factors) {
    reference_sort(&factors->b);
    if (factors->meets_diagonal)
        reference_round(&factors->b, factors->type);
}

void factors_free(Factors *factors) {
    reference_free(&factors->a);
    reference_free(&factors->b);
}
