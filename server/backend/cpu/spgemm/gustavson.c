// Gustavson's method: each thread sums a row of C into an array as wide as B. A stamp on each
// column tells whether this row has met it, so the array is never cleared.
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

PORTABLE int64_t count_row(const Spgemm *product, int64_t row, void *own, bool wide) {
    Csr a = specialised(product->a, wide, SP_F64), b = specialised(product->b, wide, SP_F64);
    Indices stamps = {.data = own, .wide = wide};
    int64_t count = 0;
    for (int64_t k = index_get(a.offsets, row), a_end = index_get(a.offsets, row + 1); k < a_end;
         k++) {
        int64_t b_row = index_get(a.indices, k), b_end = index_get(b.offsets, b_row + 1);
        for (int64_t at = index_get(b.offsets, b_row); at < b_end; at++) {
            int64_t col = index_get(b.indices, at);
            count += index_get(stamps, col) != row;
            index_put(stamps, col, row);
        }
    }
    return count;
}

static void count_rows(const Spgemm *product, const Crew *crew, int64_t *counts) {
#pragma omp parallel num_threads(crew->threads)
    {
        void *stamps = memset(crew_own(crew), -1, crew->bytes_each);
#pragma omp for schedule(dynamic, crew->chunk)
        for (int64_t row = 0; row < product->a.rows; row++)
            counts[row] = product->b.indices.wide ? count_row(product, row, stamps, true)
                                                  : count_row(product, row, stamps, false);
    }
}

typedef struct Accumulator {
    char *cells;
    int64_t *columns; // those that the row has met; one longer than the longest row
    ColumnTree tree;
} Accumulator;

PORTABLE void fill_row(const Spgemm *product, const Csr *result, int64_t row,
                       const Accumulator *sums, bool wide, sp_type type) {
    Csr a = specialised(product->a, wide, type), b = specialised(product->b, wide, type);
    Csr c = specialised(*result, result->indices.wide, type);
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
    column_sort(&sums->tree, columns, count);
    for (int64_t i = 0, out = index_get(result->offsets, row); i < count; i++) {
        Cell *cell = (Cell *)(cells + columns[i] * cell_size(type));
        index_put(c.indices, out + i, columns[i]);
        value_put(c.values, out + i, sum_get(cell->sum, type));
        memset(cell, 0, cell_size(type));
    }
}

static void fill_rows(const Spgemm *product, const Crew *crew, const int64_t *starts,
                      const Csr *c) {
    int64_t cols = product->b.cols;
    size_t cell_bytes = cols * cell_size(c->values.type);
#pragma omp parallel num_threads(crew->threads)
    {
        Accumulator sums = {.cells = memset(crew_own(crew), 0, cell_bytes)};
        uint64_t *words = (uint64_t *)(sums.cells + cell_bytes);
        sums.columns = (int64_t *)words + column_tree_words(cols);
        column_tree_init(&sums.tree, words, cols);
#pragma omp for schedule(dynamic, crew->chunk)
        for (int64_t row = 0; row < product->a.rows; row++)
            if (starts[row + 1] > starts[row])
                SPECIALISE(fill_row, product, c, row, &sums);
    }
}

bool rows_by_gustavson(Task *task, const Spgemm *product, int64_t products, int64_t *starts,
                       const Csr *c) {
    int64_t cols = product->b.cols;
    uint64_t bytes =
        !c ? cols * (product->b.indices.wide ? sizeof(int64_t) : sizeof(int32_t))
           : cols * cell_size(c->values.type) +
                 (column_tree_words(cols) + longest_row(c->offsets, c->rows) + 1) * sizeof(int64_t);
    Crew crew = crew_plan(product, products, cols, bytes);
    if (!crew.threads || !crew_hire(task, &crew))
        return crew.threads;
    if (c)
        fill_rows(product, &crew, starts, c);
    else
        count_rows(product, &crew, starts);
    task->drop(task, crew.scratch);
    return true;
}
