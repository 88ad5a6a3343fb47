// The way for when memory is short: a heap merges the rows of B that a row of A selects, so the
// scratch depends on neither the width of B nor the length of the result.
#include <sys/param.h>

#include "server/backend/cpu/spgemm/rows.h"

typedef struct Cursor {
    int64_t col, k, at; // entry k of A times entry `at` of B
} Cursor;

static bool comes_before(Cursor x, Cursor y) {
    return x.col < y.col || (x.col == y.col && x.k < y.k);
}

static void sift_down(Cursor *heap, int64_t size, int64_t i) {
    Cursor moved = heap[i];
    for (int64_t child; (child = 2 * i + 1) < size; i = child) {
        child += child + 1 < size && comes_before(heap[child + 1], heap[child]);
        if (!comes_before(heap[child], moved))
            break;
        heap[i] = heap[child];
    }
    heap[i] = moved;
}

// Gives the entries of the row. C may be NULL, or lack indices.
static int64_t merge_row(const Spgemm *product, int64_t row, Cursor *heap, const Csr *c) {
    const Csr *a = &product->a, *b = &product->b;
    int64_t size = 0, count = 0;
    for (int64_t k = index_get(a->offsets, row); k < index_get(a->offsets, row + 1); k++) {
        int64_t b_row = index_get(a->indices, k), at = index_get(b->offsets, b_row);
        if (at < index_get(b->offsets, b_row + 1))
            heap[size++] = (Cursor){index_get(b->indices, at), k, at};
    }
    for (int64_t i = size / 2; i-- > 0;)
        sift_down(heap, size, i);
    for (; size; count++) {
        int64_t col = heap->col;
        double sum[2] = {0};
        while (size && heap->col == col) {
            add_product(sum, factor_get(a->values, heap->k, product->conjugate_a),
                        factor_get(b->values, heap->at, product->conjugate_b), b->values.type);
            if (++heap->at < index_get(b->offsets, index_get(a->indices, heap->k) + 1))
                heap->col = index_get(b->indices, heap->at);
            else
                *heap = heap[--size];
            sift_down(heap, size, 0);
        }
        if (c && c->indices.data)
            index_put(c->indices, index_get(c->offsets, row) + count, col);
        if (c)
            value_put(c->values, index_get(c->offsets, row) + count, sum_get(sum, b->values.type));
    }
    return count;
}

void rows_by_merging(Task *task, const Spgemm *product, int64_t products, int64_t *starts,
                     const Csr *c) {
    Crew crew = crew_plan(product, products, 0,
                          longest_row(product->a.offsets, product->a.rows) * sizeof(Cursor));
    crew.threads = MAX(crew.threads, 1);
    if (!crew_hire(task, &crew))
        return;
#pragma omp parallel for num_threads(crew.threads) schedule(dynamic, crew.chunk)
    FOR_EACH_ROW (&crew, row, product->a.rows) {
        int64_t count = merge_row(product, row, crew_own(&crew), c);
        if (!c)
            starts[row] = count;
    }
    crew_dismiss(&crew);
}
