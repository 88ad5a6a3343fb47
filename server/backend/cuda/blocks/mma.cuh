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

// The addend at a place in Y. A place beyond Y, whose sum is not stored, gets the nearest one's.
template <typename T> DEVICE float addend_at(const Product &product, int64_t row, int64_t col) {
    return float(__ldg(reinterpret_cast<const T *>(product.addend) +
                       min(row, product.rows - 1) * product.cols + min(col, product.cols - 1)));
}

// Applies alpha, beta and the addend to tiles that lie side by side from Y[top][left] on. If they
// are tiles of Y's transpose, they go down Y.
template <typename T, int COUNT, bool TRANSPOSED = false>
DEVICE void scale(const Product &product, Sums *tiles, int64_t top, int64_t left) {
    auto update_each = [&](auto update) {
#pragma unroll
        for (int i = 0; i < 4 * COUNT; i++) {
            float2 &pair = tiles[i / 4].cores[i % 4];
            int row = i % 2 * CORE + lane_id() / 4, col = i / 2 * CORE + lane_id() % 4 * 2;
            pair = {update(pair.x, row, col), update(pair.y, row, col + 1)};
        }
    };
    if (product.addend)
        update_each([&](float sum, int row, int col) {
            float addend = TRANSPOSED ? addend_at<T>(product, top + col, left + row)
                                      : addend_at<T>(product, top + row, left + col);
            return fmaf(product.alpha, sum, product.beta * addend);
        });
    else
        update_each([&](float sum, int, int) { return fmaf(product.alpha, sum, 0); });
}

template <typename T> DEVICE Fragment rounded(const Sums &sums) {
    Fragment fragment;
#pragma unroll
    for (int i = 0; i < 4; i++) {
        std::conditional_t<IS_F16<T>, __half2, __nv_bfloat162> pair;
        if constexpr (IS_F16<T>)
            pair = __float22half2_rn(sums.cores[i]);
        else
            pair = __float22bfloat162_rn(sums.cores[i]);
        memcpy(&fragment.cores[i], &pair, sizeof pair);
    }
    return fragment;
}

} // namespace blocks
