// Each row's largest entries. A heap holds the highest ranks so far, so its root ends as the least
// that is kept; the entries of that rank share the places that are left, from the left.
#include <sys/param.h>

#include "server/backend/cpu/spgemm/rows.h"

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

static void keep_in_row(Values values, int64_t begin, int64_t end, int64_t top, uint64_t *heap,
                        uint8_t *verdicts) {
    memset(heap, 0, top * sizeof *heap);
    for (int64_t k = begin; k < end; k++) {
        uint64_t rank = verdicts[k] ? rank_of_score(value_score(values, k)) : 0;
        if (rank > heap[0])
            replace_root(heap, top, rank);
    }
    int64_t ties = 0;
    for (int64_t i = 0; i < top; i++)
        ties += heap[i] == heap[0];
    for (int64_t k = begin; k < end; k++) {
        uint64_t rank = rank_of_score(value_score(values, k));
        verdicts[k] = verdicts[k] && (rank > heap[0] || (rank == heap[0] && ties-- > 0));
    }
}

void cpu_keep_top(Task *task, const Csr *c, int64_t top, uint8_t *verdicts) {
    if (top >= longest_row(c->offsets, c->rows))
        return;
    Crew crew =
        crew_plan(&(Spgemm){.a = *c, .room = UINT64_MAX}, c->nnz, top, top * sizeof(uint64_t));
    if (!crew_hire(task, &crew))
        return;
#pragma omp parallel for num_threads(crew.threads) schedule(dynamic, crew.chunk)
    for (int64_t row = 0; row < c->rows; row++) {
        int64_t begin = index_get(c->offsets, row), end = index_get(c->offsets, row + 1);
        if (end - begin > top)
            keep_in_row(c->values, begin, end, top, crew_own(&crew), verdicts);
    }
    task->drop(task, crew.scratch);
}
