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

// Offsets from each entry's row, in one pass. The first items are strides of rows, and each fills
// its own if no entry is in it. The rest are tiles of entries, and each entry starts the rows since
// the entry before it, but for those strides. One more entry stands in the row past the last.
enum { OFFSETS_TILE = 8 };

struct mark_offsets {
    Indices offsets, row;
    int64_t rows, count, base;
};

PORTABLE void mark_empty_stride(const struct mark_offsets *m, int64_t first) {
    int64_t k = index_search(m->row, 0, m->count, first + m->base);
    if (k == m->count || index_get(m->row, k) - m->base >= first + SEARCH_STRIDE)
        for (int64_t row = first; row < first + SEARCH_STRIDE; row++)
            index_put(m->offsets, row, k);
}

PORTABLE void mark_rows_after(const struct mark_offsets *m, int64_t before, int64_t own,
                              int64_t k) {
    for (uint64_t row = before + 1; (int64_t)row <= own; row++) {
        if (row % SEARCH_STRIDE == 0)
            row = (uint64_t)own / SEARCH_STRIDE * SEARCH_STRIDE;
        index_put(m->offsets, (int64_t)row, k);
    }
}

PORTABLE void mark_offsets(const struct mark_offsets *m, int64_t item) {
    int64_t begin = (item - m->rows / SEARCH_STRIDE) * OFFSETS_TILE;
    if (begin < 0) {
        mark_empty_stride(m, item * SEARCH_STRIDE);
        return;
    }
    int64_t before = begin ? index_get(m->row, begin - 1) - m->base : -1;
#ifdef __CUDA_ARCH__
    if (!m->row.wide && !m->offsets.wide && begin + OFFSETS_TILE <= m->count) { // in two loads
        int4 low = ((const int4 *)m->row.data)[begin / 4],
             high = ((const int4 *)m->row.data)[begin / 4 + 1];
        int rows[] = {
            (int)(before + m->base), low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
#pragma unroll
        for (int i = 0; i < OFFSETS_TILE; i++)
            if (rows[i + 1] - 1 == rows[i])
                ((int *)m->offsets.data - m->base)[rows[i + 1]] = (int)begin + i;
            else if (rows[i + 1] != rows[i])
                mark_rows_after(m, rows[i] - m->base, rows[i + 1] - m->base, begin + i);
        return;
    }
#endif
    for (int64_t k = begin; k < begin + OFFSETS_TILE && k <= m->count; k++) {
        int64_t own = k < m->count ? index_get(m->row, k) - m->base : m->rows;
        mark_rows_after(m, before, own, k);
        before = own;
    }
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
