// What the kernels for Y = alpha A X + beta addend share. A block row of A is a dense matrix, its
// blocks side by side, that multiplies the rows of X which their indices name. One thread block
// sums each tile of Y, in the order of those blocks, so every run gives the same bits.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cmath>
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
    int64_t rows, inner, cols;      // A is rows x inner, and X is inner x cols
    int64_t block_rows, blocks;     // the second with padding
    int side, slots;                // `slots` are those in a block row of Blocked-ELL
    int64_t a_pitch, a_slot_stride; // elements to a block's next row, and to the next block
    const int *offsets, *indices;   // Blocked-ELL has no offsets
    const Bits *a, *x, *addend;
    Bits *y;
    float alpha, beta;

    // The mean number of terms in a sum, counting padding.
    double terms() const {
        return double(blocks) * side / block_rows;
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

DEVICE unsigned shared_address(const void *pointer) {
    return unsigned(__cvta_generic_to_shared(pointer));
}

// What a kernel can do for a product. Without `multiply` it does not apply.
struct Offer {
    void (*multiply)(Task *task, const Product &product) = nullptr;
    double clocks = INFINITY; // an estimate, from the shapes and the number of blocks alone
};

template <typename T> void multiply_portably(Task *task, const Product &product);
template <typename T> Offer gather_offer(Task *task, const Product &product);
template <typename T> Offer sweep_offer(Task *task, const Product &product);

} // namespace blocks
