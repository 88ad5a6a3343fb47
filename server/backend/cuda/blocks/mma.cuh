// The tensor cores as one warp drives them, on every GPU from Ampere on.
#pragma once

#include "server/backend/cuda/blocks/product.cuh"

namespace blocks {

constexpr int MMA_ROWS = 16;

// A warp's share of a 16 x 16 tile: in each register, lane l has the pair at row l / 4 and column
// l % 4 * 2 of one core. The cores are top left, bottom left, top right, bottom right.
struct Fragment {
    unsigned cores[4];
};

// To load a fragment from shared memory, each lane gives the address of this place in the tile.
DEVICE unsigned fragment_row() {
    return lane_id() % MMA_ROWS;
}

DEVICE unsigned fragment_col() {
    return lane_id() / MMA_ROWS * CORE;
}

#define LOAD_FRAGMENT(modifier)                                                                 \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" modifier ".shared.b16 {%0, %1, %2, %3}, [%4];" \
                 : "=r"(to.cores[0]), "=r"(to.cores[1]), "=r"(to.cores[2]), "=r"(to.cores[3])   \
                 : "r"(address)                                                                 \
                 : "memory")

DEVICE void load_left(Fragment &to, unsigned address) {
    LOAD_FRAGMENT("");
}

// The right factor's cores are transposed.
DEVICE void load_right(Fragment &to, unsigned address) {
    LOAD_FRAGMENT(".trans");
}

#undef LOAD_FRAGMENT

// The sums of a 16 x 16 tile: a pair for each core, placed as in a Fragment.
struct Sums {
    float2 cores[4];
};

#define MMA(type)                                                                         \
    asm("mma.sync.aligned.m16n8k16.row.col.f32." type "." type ".f32 {%0, %1, %2, %3}, "  \
        "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                                   \
        : "+f"(sums.cores[i].x), "+f"(sums.cores[i].y), "+f"(sums.cores[i + 1].x),        \
          "+f"(sums.cores[i + 1].y)                                                       \
        : "r"(left.cores[0]), "r"(left.cores[1]), "r"(left.cores[2]), "r"(left.cores[3]), \
          "r"(right.cores[i]), "r"(right.cores[i + 1]))

template <typename T>
DEVICE void multiply_add(Sums &sums, const Fragment &left, const Fragment &right) {
#pragma unroll
    for (int i = 0; i < 4; i += 2)
        if constexpr (IS_F16<T>)
            MMA("f16");
        else
            MMA("bf16");
}

#undef MMA

// Writes Y[row][col] and its right neighbour, where they exist. `col` is even.
template <typename T>
DEVICE void store_pair(const Product &product, float2 sums, int64_t row, int64_t col) {
    if (col >= product.cols)
        return;
    int64_t at = row * product.cols + col;
    bool has_high = col + 1 < product.cols;
    unsigned addend = 0;
    if (product.addend)
        addend = product.addend[at] | (has_high ? unsigned(product.addend[at + 1]) << 16 : 0);
    unsigned pair = finish_pair<T>(product, sums.x, sums.y, addend);
    if (product.cols % 2 == 0) {
        __stcs(reinterpret_cast<unsigned *>(product.y + at), pair);
        return;
    }
    product.y[at] = Bits(pair);
    if (has_high)
        product.y[at + 1] = Bits(pair >> 16);
}

// Writes the tile of Y at (top, left), as far as it lies above row `end`.
template <typename T>
DEVICE void store_sums(const Product &product, const Sums &sums, int64_t top, int64_t left,
                       int64_t end) {
#pragma unroll
    for (int i = 0; i < 4; i++)
        if (int64_t row = top + i % 2 * CORE + lane_id() / 4; row < end)
            store_pair<T>(product, sums.cores[i], row, left + i / 2 * CORE + lane_id() % 4 * 2);
}

} // namespace blocks
