// What the kernels for Y = alpha A X + beta addend share. A block row of A is a dense matrix, its
// blocks side by side, that multiplies the rows of X which their indices name. One thread block
// sums each tile of Y, in the order of those blocks, so every run gives the same bits.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <type_traits>

#include "server/backend/cuda/warp.cuh"

namespace blocks {

using Bits = uint16_t; // an f16 or a bf16 that is only moved

constexpr int MMA_DEPTH = 16; // the terms that one tensor instruction adds to each sum
constexpr int CORE = 8;       // fragments are made of squares of this side, whose rows are 16 bytes

struct BlockRow {
    int64_t first; // index
    int count;     // without padding
};

struct Product {
    int64_t rows, inner, cols; // A is rows x inner, and X is inner x cols
    int64_t block_rows;
    int side, slots;              // `slots` are those in a block row of Blocked-ELL
    const int *offsets, *indices; // Blocked-ELL has no offsets
    const Bits *a, *x, *addend;
    Bits *y;
    float alpha, beta;

    // Elements from one row of a block to the next.
    __host__ DEVICE int64_t a_pitch() const {
        return offsets ? side : int64_t(slots) * side;
    }

    DEVICE BlockRow block_row(int64_t row) const {
        if (offsets)
            return {__ldg(offsets + row), __ldg(offsets + row + 1) - __ldg(offsets + row)};
        // Bisects for the first -1, starting at the end because most rows are full.
        const int *own = indices + row * slots;
        int low = 0, high = slots;
        for (int probe = slots - 1; low < high; probe = low + (high - low) / 2)
            if (__ldg(own + probe) < 0)
                high = probe;
            else
                low = probe + 1;
        return {row * slots, low};
    }
};

template <typename T> constexpr bool IS_F16 = std::is_same_v<T, __half>;

// Scales two sums, adds a packed pair of the addend, and rounds them to a packed pair of Y.
template <typename T>
DEVICE unsigned finish_pair(const Product &product, float low, float high, unsigned addend) {
    using Pair = std::conditional_t<IS_F16<T>, __half2, __nv_bfloat162>;
    Pair pair;
    memcpy(static_cast<void *>(&pair), &addend, sizeof pair);
    low = fmaf(product.alpha, low, product.beta * float(pair.x));
    high = fmaf(product.alpha, high, product.beta * float(pair.y));
    if constexpr (IS_F16<T>)
        pair = __floats2half2_rn(low, high);
    else
        pair = __floats2bfloat162_rn(low, high);
    unsigned packed;
    memcpy(&packed, &pair, sizeof packed);
    return packed;
}

DEVICE unsigned shared_address(const void *pointer) {
    return unsigned(__cvta_generic_to_shared(pointer));
}

template <typename T> void multiply_portably(Task *task, const Product &product);

} // namespace blocks
