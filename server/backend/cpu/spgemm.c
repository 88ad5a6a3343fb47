// C = A B by Gustavson's method: each thread sums a row of C into an array as wide as B. A stamp on
// each column tells whether this row has met it, so the array is never cleared.
#include <omp.h>
#include <string.h>

#include "server/backend/cpu/column_sort.h"
#include "server/backend/cpu/cpu.h"

enum {
    CHUNKS_PER_THREAD = 256,
    ROW_STEPS = 8,  // a row costs about as much as this many products
    LINE_WORDS = 8, // keeps threads off one another's cache lines
};

typedef struct Plan {
    int64_t longest;
    int threads;
    int64_t chunk; // rows that a thread takes at a time
    char *cells;   // for each thread, a cell for each column
} Plan;
_Static_assert(sizeof(Plan) <= sizeof((Spgemm *)0)->plan, "the plan must fit");

// A real product uses only the first two members, and packs its cells accordingly.
typedef struct Cell {
    int64_t stamp;
    double re, im;
} Cell;

PORTABLE size_t cell_size(sp_type type) {
    return type_is_complex(type) ? sizeof(Cell) : offsetof(Cell, im);
}

static void *own_cells(const Spgemm *product, const Plan *plan) {
    return plan->cells + omp_get_thread_num() * product->b.cols * cell_size(product->b.values.type);
}

static int64_t count_products(const Csr *a, const Csr *b) {
    int64_t products = 0;
#pragma omp parallel for reduction(+ : products) num_threads(cpu_threads_for(a->nnz))
    for (int64_t k = 0; k < a->nnz; k++) {
        int64_t row = index_get(a->indices, k);
        products += index_get(b->offsets, row + 1) - index_get(b->offsets, row);
    }
    return products;
}

// The row functions are inlined where `wide` and `type` are constants, as a template would be.
PORTABLE Csr specialised(Csr matrix, bool wide, sp_type type) {
    matrix.offsets.wide = matrix.indices.wide = wide;
    matrix.values.type = type;
    return matrix;
}

PORTABLE int64_t count_row(Csr a, Csr b, int64_t row, Indices stamps) {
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

PORTABLE int64_t count_row_as(const Spgemm *product, int64_t row, void *stamps, bool wide) {
    return count_row(specialised(product->a, wide, SP_F64), specialised(product->b, wide, SP_F64),
                     row, (Indices){.data = stamps, .wide = wide});
}

int64_t cpu_spgemm_count(Task *task, Spgemm *product) {
    const Csr *a = &product->a, *b = &product->b;
    // A thread must have work enough to pay for setting up its cells.
    int64_t products = count_products(a, b), worthwhile = products / (b->cols + 1) + 1;
    Plan plan = {.threads = cpu_threads_for(products + a->rows * ROW_STEPS)};
    if (plan.threads > worthwhile)
        plan.threads = (int)worthwhile;
    plan.chunk = a->rows / plan.threads / CHUNKS_PER_THREAD + 1;
    plan.cells = task->scratch(task, plan.threads * b->cols * cell_size(b->values.type));
    if (task->error->status)
        return 0;

    int64_t entries = 0, longest = 0;
#pragma omp parallel num_threads(plan.threads) reduction(+ : entries) reduction(max : longest)
    {
        void *stamps = own_cells(product, &plan);
        memset(stamps, -1, b->cols * (b->indices.wide ? sizeof(int64_t) : sizeof(int32_t)));
#pragma omp for schedule(dynamic, plan.chunk)
        for (int64_t row = 0; row < a->rows; row++) {
            int64_t count = b->indices.wide ? count_row_as(product, row, stamps, true)
                                            : count_row_as(product, row, stamps, false);
            product->starts[row] = count;
            entries += count;
            longest = count > longest ? count : longest;
        }
    }
    product->starts[a->rows] = 0;
    Indices starts = {.data = product->starts, .wide = true};
    cpu_scan(task, starts, starts, a->rows + 1);
    plan.longest = longest;
    memcpy(product->plan, &plan, sizeof plan);
    return entries;
}

typedef struct Accumulator {
    char *cells;
    int64_t *columns; // those that the row has met; one longer than the longest row
    ColumnTree tree;
} Accumulator;

PORTABLE void fill_row_as(const Spgemm *product, const Csr *result, int64_t row,
                          const Accumulator *sums, bool wide, sp_type type) {
    Csr a = specialised(product->a, wide, type), b = specialised(product->b, wide, type);
    Csr c = specialised(*result, result->indices.wide, type);
    char *cells = sums->cells;
    int64_t count = 0, *columns = sums->columns;
    double b_sign = product->conjugate_b ? -1 : 1;
    for (int64_t k = index_get(a.offsets, row), a_end = index_get(a.offsets, row + 1); k < a_end;
         k++) {
        int64_t b_row = index_get(a.indices, k), b_end = index_get(b.offsets, b_row + 1);
        Number x = value_get(a.values, k);
        x.im = product->conjugate_a ? -x.im : x.im;
        for (int64_t at = index_get(b.offsets, b_row); at < b_end; at++) {
            int64_t col = index_get(b.indices, at);
            Number y = value_get(b.values, at);
            Cell *cell = (Cell *)(cells + col * cell_size(type));
            columns[count] = col;
            count += cell->stamp != row + 1;
            cell->stamp = row + 1;
            if (type_is_complex(type)) {
                cell->re += x.re * y.re - x.im * (b_sign * y.im);
                cell->im += x.re * (b_sign * y.im) + x.im * y.re;
            } else {
                cell->re += x.re * y.re;
            }
        }
    }
    column_sort(&sums->tree, columns, count);
    for (int64_t i = 0, out = product->starts[row]; i < count; i++) {
        Cell *cell = (Cell *)(cells + columns[i] * cell_size(type));
        index_put(c.indices, out + i, columns[i]);
        value_put(c.values, out + i, (Number){cell->re, type_is_complex(type) ? cell->im : 0});
        memset(cell, 0, cell_size(type));
    }
}

static void fill_row(const Spgemm *product, const Csr *c, int64_t row, const Accumulator *sums) {
    sp_type type = c->values.type;
    if (product->b.indices.wide)
        fill_row_as(product, c, row, sums, true, type);
#define NARROW_CASE(constant, ...) \
    else if (type == SP_##constant) fill_row_as(product, c, row, sums, false, SP_##constant);
    SP_TYPES(NARROW_CASE)
}

void cpu_spgemm_fill(Task *task, const Spgemm *product, Indices indices, Values values) {
    Csr c = {.indices = indices, .values = values};
    Plan plan;
    memcpy(&plan, product->plan, sizeof plan);
    int64_t cols = product->b.cols, tree_words = column_tree_words(cols),
            words_each = tree_words + plan.longest + 1 + LINE_WORDS;
    uint64_t *words = task->scratch(task, plan.threads * words_each * sizeof *words);
    if (!words)
        return;
#pragma omp parallel num_threads(plan.threads)
    {
        uint64_t *own = words + omp_get_thread_num() * words_each;
        Accumulator sums = {.cells = own_cells(product, &plan),
                            .columns = (int64_t *)own + tree_words};
        memset(sums.cells, 0, cols * cell_size(values.type));
        column_tree_init(&sums.tree, own, cols);
#pragma omp for schedule(dynamic, plan.chunk)
        for (int64_t row = 0; row < product->a.rows; row++)
            if (product->starts[row + 1] > product->starts[row])
                fill_row(product, &c, row, &sums);
    }
}
