// Each row's largest entries. A heap holds the highest ranks so far, so its root ends as the least
// that is kept; the entries of that rank share the places that are left, from the left.
#include <sys/param.h>

#include "server/backend/cpu/spgemm/accumulator.h"

static void replace_root(uint64_t *heap, int64_t size, uint64_t rank) {
    int64_t i = 0;
    for (int64_t child; (child = 2 * i + 1) < size; i = child) {
        child += child + 1 < size && heap[child + 1] < heap[child];
        if (heap[child] >= rank)
            break;
        heap[i] = heap[child];
    }
    heap[i] = rank;
}

typedef struct Cut {
    uint64_t rank;
    int64_t ties;
} Cut;

static Cut cut_of(const uint64_t *heap, int64_t top) {
    Cut cut = {heap[0], 0};
    for (int64_t i = 0; i < top; i++)
        cut.ties += heap[i] == cut.rank;
    return cut;
}

static bool passes(Cut *cut, uint64_t rank) {
    return rank > cut->rank || (rank == cut->rank && cut->ties-- > 0);
}

static void keep_in_row(Values values, int64_t begin, int64_t end, int64_t top, uint64_t *heap,
                        uint8_t *verdicts) {
    memset(heap, 0, top * sizeof *heap);
    for (int64_t k = begin; k < end; k++) {
        uint64_t rank = verdicts[k] ? rank_of_score(value_score(values, k)) : 0;
        if (rank > heap[0])
            replace_root(heap, top, rank);
    }
    Cut cut = cut_of(heap, top);
    for (int64_t k = begin; k < end; k++)
        verdicts[k] = verdicts[k] && passes(&cut, rank_of_score(value_score(values, k)));
}

void cpu_keep_top(Task *task, const Csr *c, int64_t top, uint8_t *verdicts) {
    if (top >= longest_row(c->offsets, c->rows))
        return;
    Crew crew =
        crew_plan(&(Spgemm){.a = *c, .room = UINT64_MAX}, c->nnz, top, top * sizeof(uint64_t));
    if (!crew_hire(task, &crew))
        return;
#pragma omp parallel for num_threads(crew.threads) schedule(dynamic, crew.chunk)
    FOR_EACH_ROW (&crew, row, c->rows) {
        int64_t begin = index_get(c->offsets, row), end = index_get(c->offsets, row + 1);
        if (end - begin > top)
            keep_in_row(c->values, begin, end, top, crew_own(&crew), verdicts);
    }
    crew_dismiss(&crew);
}

PORTABLE uint64_t rank_as_stored(Number sum, sp_type type) {
    union {
        float singles[2];
        double doubles[2];
    } room = {.doubles = {0}};
    Values stored = {.data = &room, .type = type};
    value_put(stored, 0, sum);
    return rank_of_score(value_score(stored, 0));
}

// Only the columns that were among the leaders at some time are sorted.
PORTABLE void fill_top_of_row(const Spgemm *product, const Csr *c, int64_t row,
                              const Accumulator *sums, uint64_t *heap, uint8_t *verdicts, bool wide,
                              sp_type type) {
    int64_t out = index_get(c->offsets, row), end = index_get(c->offsets, row + 1), top = end - out;
    int64_t count = accumulate_row(product, row, sums, wide, type), candidates = 0;
    memset(heap, 0, top * sizeof *heap);
    for (int64_t i = 0; i < count; i++) {
        int64_t col = sums->columns[i];
        uint64_t rank = rank_as_stored(peek_sum(sums, col, type), type);
        if (rank < heap[0]) {
            take_sum(sums, col, type);
            continue;
        }
        sums->columns[candidates++] = col;
        replace_root(heap, top, rank);
    }
    column_sort(&sums->tree, sums->columns, candidates);
    Cut cut = cut_of(heap, top);
    for (int64_t i = 0; i < candidates; i++) {
        Number sum = take_sum(sums, sums->columns[i], type);
        if (passes(&cut, rank_as_stored(sum, type))) {
            index_put(c->indices, out, sums->columns[i]);
            value_put(c->values, out, sum);
            verdicts[out++] = 1;
        }
    }
    for (; out < end; out++) {
        index_put(c->indices, out, product->b.cols - 1);
        value_put(c->values, out, (Number){0});
        verdicts[out] = 0;
    }
}

bool cpu_add_top(Task *task, const Spgemm *product, const Csr *c, uint8_t *verdicts) {
    int64_t top = c->nnz / c->rows, cols = product->b.cols;
    Crew crew = crew_plan(product, count_products(&product->a, &product->b), cols,
                          top * sizeof(uint64_t) + accumulator_bytes(&product->b, cols));
    if (!crew.threads || !crew_hire(task, &crew))
        return crew.threads;
    for (int64_t row = 0; row <= c->rows; row++)
        index_put(c->offsets, row, row * top);
#pragma omp parallel num_threads(crew.threads)
    {
        uint64_t *heap = crew_own(&crew);
        Accumulator sums = accumulator_in(heap + top, &product->b);
#pragma omp for schedule(dynamic, crew.chunk)
        FOR_EACH_ROW (&crew, row, c->rows)
            SPECIALISE(fill_top_of_row, product, c, row, &sums, heap, verdicts);
    }
    crew_dismiss(&crew);
    return true;
}
