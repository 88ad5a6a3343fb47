// A layout for y = A x that moves few bytes, and is balanced whatever the rows' lengths.
//
// The entries fill slots in their order, and an empty row takes one vacant slot. A tile is 256
// slots: a run of 8 for each lane of a warp. One bit for each slot says whether a row ends there,
// which replaces the offsets. A column takes 16 bits: 5 pick one of the tile's pages, and 11 a
// column in that page. A tile that touches too many pages has 16 more bits for each slot.
#pragma once

#include "server/backend/cuda/dense/holding.cuh"

namespace dense {

constexpr unsigned RUN = 8, TILE = RUN * WARP;
constexpr unsigned PAGE_BITS = 11, PAGE = 1 << PAGE_BITS, VACANT_PAGE = WARP - 1;
constexpr unsigned NO_COLUMN = ~0u, NO_HIGHS = ~0u;

struct alignas(16) TileInfo {
    unsigned first_row;
    unsigned tiles_back; // to where the first row began, if it ends in this tile
    unsigned highs;      // which of those that have high bits this tile is
};

struct Head {
    uint16_t pages[WARP];
    uint8_t row_ends[WARP];
};

using Halves = Pack<uint16_t, RUN>; // a lane's columns

// A lane's values lie in packs, a warp's width apart.
template <typename Held> DEVICE size_t pack_place(unsigned tile, unsigned pack) {
    return (size_t(tile) * (RUN / PER_PACK<Held>)+pack) * WARP + lane_id();
}

} // namespace dense
