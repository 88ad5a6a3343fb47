// Maps that look values up in a sorted array. They turn offsets into a row for each entry, and
// back.
#ifndef BACKEND_MAPS_SEARCH_H
#define BACKEND_MAPS_SEARCH_H

#include "server/backend/arrays.h"

// The values first, first + 1, and so on are looked up in two rounds. The first finds every
// SEARCH_STRIDE-th, and those bound the short searches of the second.
enum { SEARCH_STRIDE = 128, SEARCH_TILE = 4 };

struct search_coarsely {
    Indices bounds, sorted;
    int64_t length, first;
};
PORTABLE void search_coarsely(const struct search_coarsely *m, int64_t i) {
    index_put(m->bounds, i, index_search(m->sorted, 0, m->length, m->first + i * SEARCH_STRIDE));
}

// For each tile: to[i] = shift + the first position in `sorted` that holds at least first + i.
struct search_finely {
    Indices to, bounds, sorted;
    int64_t count, first, shift;
};
PORTABLE void search_finely(const struct search_finely *m, int64_t tile) {
    int64_t begin = tile * SEARCH_TILE, stride = (int64_t)((uint64_t)begin / SEARCH_STRIDE);
    int64_t at = index_get(m->bounds, stride), end = index_get(m->bounds, stride + 1);
    int64_t found[SEARCH_TILE];
    for (int i = 0; i < SEARCH_TILE; i++) {
        int64_t value = m->first + begin + i;
        if (at < end && index_get(m->sorted, at) < value && ++at < end &&
            index_get(m->sorted, at) < value)
            at = index_search(m->sorted, at + 1, end, value);
        found[i] = at + m->shift;
    }
#ifdef __CUDA_ARCH__
    if (!m->to.wide && begin + SEARCH_TILE <= m->count) { // a whole tile in one store
        ((int4 *)m->to.data)[tile] = make_int4(found[0], found[1], found[2], found[3]);
        return;
    }
#endif
    for (int i = 0; i < SEARCH_TILE; i++)
        if (begin + i < m->count)
            index_put(m->to, begin + i, found[i]);
}

// The first position in a row whose column is at least `col`.
PORTABLE int64_t csr_search(const Csr *csr, int64_t row, int64_t col) {
    return index_search(csr->indices, index_get(csr->offsets, row),
                        index_get(csr->offsets, row + 1), col);
}

// The position of an entry, or -1.
PORTABLE int64_t csr_find(const Csr *csr, int64_t row, int64_t col) {
    int64_t at = csr_search(csr, row, col);
    return at < index_get(csr->offsets, row + 1) && index_get(csr->indices, at) == col ? at : -1;
}

// Row i of `to` is what row picks[i] of `from` has in a range of columns.
typedef struct Picking {
    Csr to, from;
    Indices picks;
    int64_t first_col, end_col;
} Picking;

// For each row, and one more: its length, to be scanned.
struct measure_picks {
    Picking of;
};
PORTABLE void measure_picks(const struct measure_picks *m, int64_t i) {
    const Picking *p = &m->of;
    int64_t row = i < p->to.rows ? index_or_self(p->picks, i) : -1;
    index_put(p->to.offsets, i,
              row < 0 ? 0
                      : csr_search(&p->from, row, p->end_col) -
                            csr_search(&p->from, row, p->first_col));
}

// For each entry.
struct copy_picks {
    Picking of;
};
PORTABLE void copy_picks(const struct copy_picks *m, int64_t k) {
    const Picking *p = &m->of;
    int64_t i = index_search(p->to.offsets, 0, p->to.rows, k + 1) - 1;
    int64_t at = csr_search(&p->from, index_or_self(p->picks, i), p->first_col) + k -
                 index_get(p->to.offsets, i);
    index_put(p->to.indices, k, index_get(p->from.indices, at));
    value_move(p->to.values, k, p->from.values, at);
}

// to[i] = the position of from[i] in `sorted`.
struct rank_indices {
    Indices to, from, sorted;
    int64_t count;
};
PORTABLE void rank_indices(const struct rank_indices *m, int64_t i) {
    index_put(m->to, i, index_search(m->sorted, 0, m->count, index_get(m->from, i)));
}

#endif
