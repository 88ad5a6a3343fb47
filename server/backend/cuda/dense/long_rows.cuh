// The list of a matrix's long rows and of their pieces, as kernels see it.
#pragma once

#include "server/backend/cuda/dense/numbers.cuh"

namespace dense {

struct alignas(16) LongRow {
    int64_t row;
    unsigned first_piece, pieces; // a row's pieces lie together, in order
};

struct alignas(16) Piece {
    int64_t begin, end;
};

struct alignas(16) LongCounts {
    unsigned long long rows, pieces;
};

struct LongList {
    int64_t length;
    LongCounts *counts;
    LongRow *rows = nullptr;
    Piece *pieces = nullptr;

    explicit LongList(const LongRows &given)
        : length(given.length), counts(static_cast<LongCounts *>(given.list)) {
        if (counts) {
            rows = reinterpret_cast<LongRow *>(counts + 1);
            pieces = reinterpret_cast<Piece *>(rows + given.most_rows);
        }
    }
};

} // namespace dense
