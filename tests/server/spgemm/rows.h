// Builds factors A and B whose product has rows of chosen kinds. A backend picks a path for each
// row of C by these figures.
#ifndef TESTS_SERVER_SPGEMM_ROWS_H
#define TESTS_SERVER_SPGEMM_ROWS_H

#include "tests/server/matrices.h"

enum { WORD_COLUMNS = 32 };

// Figures that contradict each other, or B's width, are moved to the nearest that do not.
typedef struct RowKind {
    int64_t length;   // entries in A's row
    int64_t products; // entries in the rows of B that those select
    int64_t entries;  // in C's row
    int64_t per_word; // of those, how many share each word of 32 columns
    int64_t span;     // from the first column of C's row to its last, both included
    int64_t shift;    // how far the first column lies into its word
} RowKind;

typedef struct Factors {
    Random random;
    sp_type type;        // in which the values are exact
    bool meets_diagonal; // in about half of C's rows, at the price of their exact figures
    Reference a, b;
} Factors;

Factors factors_new(uint64_t seed, sp_type type, int64_t cols);
void factors_add_row(Factors *factors, RowKind kind);

// Rows of every kind in no order, with empty ones among them, until B has this many entries.
void factors_add_mixture(Factors *factors, int64_t products);

// Sorts B. Call it after the last row.
void factors_finish(Factors *factors);

void factors_free(Factors *factors);

#endif
