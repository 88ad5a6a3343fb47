// Gustavson's method: each thread sums a row of C into an array as wide as B. A stamp on each
// column tells whether this row has met it, so the whole array is never cleared.
#ifndef BACKEND_CPU_SPGEMM_ACCUMULATOR_H
#define BACKEND_CPU_SPGEMM_ACCUMULATOR_H

#include "server/backend/cpu/spgemm/column_sort.h"
#include "server/backend/cpu/spgemm/rows.h"

// A real product has only the first sum, and packs its cells accordingly.
typedef struct Cell {
    int64_t stamp;
    double sum[2];
} Cell;

PORTABLE size_t cell_size(sp_type type) {
    return sizeof(Cell) - (type_is_complex(type) ? 0 : sizeof(double));
}

typedef struct Accumulator {
    char *cells;
    int64_t *columns; // those that the row has met; one longer than the longest row
    ColumnTree tree;
} Accumulator;

static inline uint64_t accumulator_bytes(const Csr *b, int64_t longest_row) {
    return b->cols * cell_size(b->values.type) +
           (column_tree_words(b->cols) + longest_row + 1) * sizeof(int64_t);
}

static inline Accumulator accumulator_in(void *memory, const Csr *b) {
    size_t cell_bytes = b->cols * cell_size(b->values.type);
    Accumulator sums = {.cells = memset(memory, 0, cell_bytes)};
    uint64_t *words = (uint64_t *)(sums.cells + cell_bytes);
    sums.columns = (int64_t *)words + column_tree_words(b->cols);
    column_tree_init(&sums.tree, words, b->cols);
    return sums;
}

// Gives how many columns the row has. The caller must take each one's sum.
PORTABLE int64_t accumulate_row(const Spgemm *product, int64_t row, const Accumulator *sums,
                                bool wide, sp_type type) {
    Csr a = specialised(product->a, wide, type), b = specialised(product->b, wide, type);
    char *cells = sums->cells;
    int64_t count = 0, *columns = sums->columns;
    bool conjugate_b = product->conjugate_b;
    for (int64_t k = index_get(a.offsets, row), a_end = index_get(a.offsets, row + 1); k < a_end;
         k++) {
        int64_t b_row = index_get(a.indices, k), b_end = index_get(b.offsets, b_row + 1);
        Number x = factor_get(a.values, k, product->conjugate_a);
        for (int64_t at = index_get(b.offsets, b_row); at < b_end; at++) {
            int64_t col = index_get(b.indices, at);
            Cell *cell = (Cell *)(cells + col * cell_size(type));
            columns[count] = col;
            count += cell->stamp != row + 1;
            cell->stamp = row + 1;
            add_product(cell->sum, x, factor_get(b.values, at, conjugate_b), type);
        }
    }
    return count;
}

PORTABLE Number peek_sum(const Accumulator *sums, int64_t col, sp_type type) {
    return sum_get(((const Cell *)(sums->cells + col * cell_size(type)))->sum, type);
}

PORTABLE Number take_sum(const Accumulator *sums, int64_t col, sp_type type) {
    Number sum = peek_sum(sums, col, type);
    memset(sums->cells + col * cell_size(type), 0, cell_size(type));
    return sum;
}

#endif
