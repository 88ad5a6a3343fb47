// The bitmap path: a block keeps a row's pattern as bits, spreads the products evenly over its
// threads, and adds them atomically. Where the row's words fill much of its span, the bitmap covers
// the span. Otherwise an upper bitmap marks the words in use, and its running count of bits gives
// each a slot. This path alone is compiled for 64-bit indices, and takes any row.
#pragma once

#include <algorithm>

#include "server/backend/cuda/spgemm/spread.cuh"

namespace spgemm {

// 32 bits of a bitmap, and how many bits are set before them.
template <typename Count> struct alignas(2 * sizeof(Count)) Ranked {
    Count before;
    unsigned mask;
};

template <typename Count> DEVICE Count rank_of(Ranked<Count> ranked, unsigned bit) {
    return ranked.before + bits_below(ranked.mask, bit);
}

using Top = Ranked<unsigned>;

constexpr __host__ __device__ unsigned tops_for(unsigned span) {
    return divide_up(span, WORD_BITS);
}

// Whether the bitmap should simply cover the span.
DEVICE bool counts_directly(const RowPlan &row) {
    constexpr unsigned MOST_SPAN_PER_WORD = 12;
    return row.span / MOST_SPAN_PER_WORD <= row.words;
}

DEVICE bool fills_directly(const RowPlan &row) {
    return row.span / 2 <= row.words + WARP;
}

template <typename T, typename Count> DEVICE void block_clear(T *array, Count count) {
    for (Count i = threadIdx.x; i < count; i += blockDim.x)
        array[i] = T{};
}

// Each warp's equal share of [0, count), in whole warps' worths.
DEVICE Extent<unsigned> warp_share(unsigned count) {
    unsigned share = divide_up(count, blockDim.x) * WARP,
             begin = min(count, share * uniform_warp_id());
    return {begin, min(share, count - begin)};
}

// Memory for the bitmaps: what spread leaves of shared memory or, if GENERAL, each block's part of
// `global`.
struct Pool {
    size_t bytes;
    char *global;

    template <bool GENERAL> DEVICE char *begin(unsigned spread_size) const {
        return GENERAL ? global + blockIdx.x * bytes : dynamic_shared() + spread_size;
    }
};

// Takes the global memory of `pool` for as many blocks as are worth it.
inline Grid general_grid(Task *task, int64_t rows, Pool &pool, uint64_t room, unsigned index_bytes,
                         unsigned value_bytes) {
    constexpr int THREADS = 512, RESIDENT = 2;
    constexpr size_t MOST_BYTES = 64 << 20;
    int64_t blocks = std::min<int64_t>(rows, task->stream->multiprocessors * RESIDENT);
    blocks = std::clamp<int64_t>(std::min(MOST_BYTES, room / 4) / pool.bytes, 1, blocks);
    pool.global = take_scratch<char>(task, blocks * pool.bytes);
    return {blocks, THREADS, spread_bytes(THREADS, index_bytes, value_bytes)};
}

} // namespace spgemm
