// Maps to, from and between dense matrices.
#ifndef BACKEND_MAPS_DENSE_H
#define BACKEND_MAPS_DENSE_H

#include "server/backend/maps/findings.h"

PORTABLE int64_t dense_position(const Dense *dense, int64_t row, int64_t col) {
    return row * dense->row_stride + col * dense->col_stride;
}

// For each element of `to`, which has no gaps. Findings name a position in `from`.
struct copy_dense {
    Dense to, from;
    bool conjugate;
    Findings *findings; // NULL if the new type holds every value
};
PORTABLE void copy_dense(const struct copy_dense *m, int64_t i) {
    bool by_rows = m->to.row_stride == m->to.cols;
    int64_t length = by_rows ? m->to.cols : m->to.rows, line = quotient(i, length);
    int64_t position = by_rows ? dense_position(&m->from, line, i - line * length)
                               : dense_position(&m->from, i - line * length, line);
    if (m->to.values.type == m->from.values.type && !m->conjugate) {
        value_move(m->to.values, i, m->from.values, position);
        return;
    }
    Number value = value_get(m->from.values, position);
    value.im = m->conjugate ? -value.im : value.im;
    value_put_checked(m->to.values, i, value, m->findings, position);
}

// For each entry. `to` starts as zeros.
struct scatter_entries {
    Dense to;
    Indices row, col;
    Values values;
};
PORTABLE void scatter_entries(const struct scatter_entries *m, int64_t k) {
    value_move(m->to.values, dense_position(&m->to, index_get(m->row, k), index_get(m->col, k)),
               m->values, k);
}

enum { DENSE_TILE = 16 }; // a row is cut into tiles, so that long rows are shared among threads

// Counts the nonzeros of each tile into `tiles`; or, given `to` and the scan of those counts,
// writes them. It is called for one tile past the last, which is empty.
struct gather_nonzeros {
    Csr to;
    Dense from;
    Indices tiles;
    int64_t tiles_per_row;
};
PORTABLE void gather_nonzeros(const struct gather_nonzeros *m, int64_t tile) {
    bool writing = m->to.offsets.data;
    int64_t row = tile / m->tiles_per_row, first = tile % m->tiles_per_row * DENSE_TILE;
    int64_t at = writing ? index_get(m->tiles, tile) : 0;
    if (writing && first == 0)
        index_put(m->to.offsets, row, at);
    for (int64_t col = first; row < m->from.rows && col < m->from.cols && col < first + DENSE_TILE;
         col++) {
        Number value = value_get(m->from.values, dense_position(&m->from, row, col));
        if (number_is_zero(value))
            continue;
        if (writing) {
            index_put(m->to.indices, at, col);
            value_move(m->to.values, at, m->from.values, dense_position(&m->from, row, col));
        }
        at++;
    }
    if (!writing)
        index_put(m->tiles, tile, at);
}

#endif
