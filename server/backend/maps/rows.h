// Maps between the two ways to say which row an entry is in: offsets, and a row for each entry.
#ifndef BACKEND_MAPS_ROWS_H
#define BACKEND_MAPS_ROWS_H

#include "server/backend/arrays.h"

// offsets[i] = rank[the first position of row i in `row`], for i up to and including the row count.
struct offsets_from_rows {
    Indices offsets, row, rank;
    int64_t count, base;
};
PORTABLE void offsets_from_rows(const struct offsets_from_rows *m, int64_t i) {
    index_put(m->offsets, i,
              index_or_self(m->rank, index_search(m->row, 0, m->count, i + m->base)));
}

enum { ROW_TILE = 8 }; // entries that share one search

// For each tile of entries. Rows and offsets have the same base.
struct rows_from_offsets {
    Indices row, offsets;
    int64_t rows, count, base;
};
PORTABLE void rows_from_offsets(const struct rows_from_offsets *m, int64_t tile) {
    int64_t next_row = 0;
    for (int64_t k = tile * ROW_TILE; k < m->count && k < (tile + 1) * ROW_TILE; k++) {
        if (index_get(m->offsets, next_row) <= k + m->base &&
            index_get(m->offsets, ++next_row) <= k + m->base)
            next_row = index_search(m->offsets, next_row, m->rows, k + m->base + 1);
        index_put(m->row, k, next_row - 1 + m->base);
    }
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
