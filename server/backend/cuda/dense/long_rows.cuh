// The list of the pieces of a matrix's long rows, as kernels see it.
#pragma once

#include "server/backend/cuda/dense/numbers.cuh"

namespace dense {

struct alignas(16) Piece {
    int64_t row, begin, end;
    unsigned first, count; // a row's pieces lie together, in order
};

// The count takes the place of one piece, ahead of the others.
struct LongList {
    int64_t length;
    unsigned *count;
    Piece *pieces;

    explicit LongList(const LongRows &given)
        : length(given.length), count(static_cast<unsigned *>(given.list)),
          pieces(given.list ? static_cast<Piece *>(given.list) + 1 : nullptr) {
    }
};

} // namespace dense
