// Maps that write BSR, Blocked-ELL and Sliced-ELL, from CSR and the row of each of its entries.
#ifndef BACKEND_MAPS_PAD_H
#define BACKEND_MAPS_PAD_H

#include "server/backend/maps/padded.h"

// A block's head is its first entry in the order of CSR. heads[k] = 1 for those, else 0; also for
// k = nnz, to be scanned.
struct mark_block_heads {
    Indices heads;
    Csr from;
    Indices row;
    int64_t block;
};
PORTABLE void mark_block_heads(const struct mark_block_heads *m, int64_t k) {
    const Csr *a = &m->from;
    bool is_head = k < a->nnz;
    if (is_head) {
        int64_t row = index_get(m->row, k), top = quotient(row, m->block) * m->block;
        int64_t left = quotient(index_get(a->indices, k), m->block) * m->block;
        int64_t end = index_get(a->offsets, row);
        is_head = k == end || index_get(a->indices, k - 1) < left;
        for (int64_t first = index_get(a->offsets, top); is_head && end > first;) {
            int64_t begin = index_get(a->offsets, index_get(m->row, end - 1));
            int64_t at = index_search(a->indices, begin, end, left);
            is_head = at == end || index_get(a->indices, at) - left >= m->block;
            end = begin;
        }
    }
    index_put(m->heads, k, is_head);
}

// For each group, and one more: offsets[g] = the blocks before it, from the scan of the heads.
// `widest`, if it is there, starts at 0 and becomes the most blocks in a group.
struct count_group_blocks {
    Indices offsets;
    int64_t *widest;
    Csr from;
    Indices heads_before;
    int64_t block;
};
PORTABLE int64_t blocks_above(const struct count_group_blocks *m, int64_t group) {
    int64_t row = group * m->block < m->from.rows ? group * m->block : m->from.rows;
    return index_get(m->heads_before, index_get(m->from.offsets, row));
}
PORTABLE void count_group_blocks(const struct count_group_blocks *m, int64_t group) {
    index_put(m->offsets, group, blocks_above(m, group));
    if (m->widest)
        raise_atomically(m->widest, blocks_above(m, group + 1) - blocks_above(m, group));
}

// For each entry. A head finds its slot by counting the group's heads to its left.
struct place_blocks {
    Padded to;
    Csr from;
    Indices row, heads_before;
};
PORTABLE void place_blocks(const struct place_blocks *m, int64_t k) {
    if (index_get(m->heads_before, k + 1) == index_get(m->heads_before, k))
        return;
    const Csr *a = &m->from;
    int64_t block = m->to.block, row = index_get(m->row, k), group = quotient(row, block);
    int64_t index = quotient(index_get(a->indices, k), block), slot = group_begin(&m->to, group);
    int64_t last =
        index_get(a->offsets, a->rows - group * block > block ? (group + 1) * block : a->rows);
    for (int64_t begin = index_get(a->offsets, group * block), end; begin < last; begin = end) {
        end = index_get(a->offsets, index_get(m->row, begin) + 1);
        int64_t at =
            begin <= k && k < end ? k : index_search(a->indices, begin, end, index * block);
        slot += index_get(m->heads_before, at) - index_get(m->heads_before, begin);
    }
    index_put(m->to.indices, slot, index);
}

// For each entry. `offsets` count the blocks before each group, without padding.
struct fill_blocks {
    Padded to;
    Values values;
    Indices offsets;
    Csr from;
    Indices row;
};
PORTABLE void fill_blocks(const struct fill_blocks *m, int64_t k) {
    int64_t block = m->to.block, row = index_get(m->row, k), col = index_get(m->from.indices, k);
    int64_t group = quotient(row, block), index = quotient(col, block);
    int64_t begin = group_begin(&m->to, group);
    int64_t end = begin + index_get(m->offsets, group + 1) - index_get(m->offsets, group);
    int64_t slot = index_search(m->to.indices, begin, end, index);
    value_move(m->values,
               block_position(&m->to, group, slot, row - group * block, col - index * block),
               m->from.values, k);
}

// For each row. `sizes` start at 0, and become the slots of each slice.
struct measure_slices {
    int64_t *sizes;
    Indices offsets;
    int64_t block;
};
PORTABLE void measure_slices(const struct measure_slices *m, int64_t row) {
    raise_atomically(m->sizes + quotient(row, m->block),
                     (index_get(m->offsets, row + 1) - index_get(m->offsets, row)) * m->block);
}

// For each entry.
struct fill_slices {
    Padded to;
    Values values;
    Csr from;
    Indices row;
};
PORTABLE void fill_slices(const struct fill_slices *m, int64_t k) {
    int64_t block = m->to.block, row = index_get(m->row, k), group = quotient(row, block);
    int64_t slot =
        group_begin(&m->to, group) + (k - index_get(m->from.offsets, row) - group) * block + row;
    index_put(m->to.indices, slot, index_get(m->from.indices, k));
    value_move(m->values, slot, m->from.values, k);
}

#endif
