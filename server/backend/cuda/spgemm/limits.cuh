// Where one path or class ends and the next begins. A share is what each multiprocessor would have
// if the work were divided evenly: no one row should take long beside that. The constants come from
// sweeps on an H100.
#pragma once

#include "server/backend/cuda/spgemm/plan.cuh"

namespace spgemm {

constexpr unsigned LEAST_WARP_STEPS = 96, MOST_WARP_STEPS = 1024;

// A small product is ruled by its launches, so it uses fewer classes.
constexpr unsigned ALL_CLASSES = ~0u, FEW_TO_COUNT = 0b101010, FEW_TO_FILL = 0b110100,
                   FEW_TO_HASH = 0b110;

inline Limits limits_for(const Stream *stream, const Csr &a) {
    // For each block, beside its dynamic memory.
    constexpr int RESERVED_BYTES = 1024 + STATIC_SHARED_BYTES / 2;
    constexpr struct {
        unsigned threads, resident;
    } CLASSES[BLOCK_CLASSES] = {{64, 20}, {128, 10}, {256, 5}, {384, 3}, {640, 2}, {1024, 1}};
    Limits limits = {{}, {3584, 7040, 11776}};
    for (int size = 0; size < BLOCK_CLASSES; size++) {
        int bytes = std::min<int>(stream->shared_per_multiprocessor / CLASSES[size].resident -
                                      RESERVED_BYTES,
                                  stream->shared_per_block - STATIC_SHARED_BYTES);
        limits.block[size] = {CLASSES[size].threads, unsigned(bytes) / 128 * 128};
    }
    constexpr int64_t SMALL_SHARE = 8192, TINY_SHARE = 2048; // of A's entries
    int64_t share = a.nnz / stream->multiprocessors;
    limits.warp_steps =
        unsigned(std::clamp<int64_t>(share / 16, LEAST_WARP_STEPS, MOST_WARP_STEPS));
    limits.long_row = unsigned(std::clamp<int64_t>(share / 64, 4 * WARP, INT32_MAX));
    limits.merge_products = share < SMALL_SHARE ? 24 : 48;
    limits.work_per_thread = share < SMALL_SHARE ? 24 : 64;
    limits.hash_depth = 1;
    limits.block_classes = share < TINY_SHARE ? FEW_TO_COUNT : ALL_CLASSES;
    return limits;
}

// By now the products are known too.
inline void adapt_for_fill(Limits &limits, const Stream *stream, uint64_t products) {
    constexpr uint64_t SMALL_SHARE = 1 << 16, LEAST_WINDOW = 1 << 14;
    uint64_t share = products / stream->multiprocessors;
    limits.warp_steps =
        unsigned(std::clamp<uint64_t>(share / (16 * WARP), limits.warp_steps, MOST_WARP_STEPS));
    limits.window_products = unsigned(std::clamp<uint64_t>(share / 4, LEAST_WINDOW, INT32_MAX));
    limits.block_classes = share < SMALL_SHARE ? FEW_TO_FILL : ALL_CLASSES;
    limits.hash_classes = share < SMALL_SHARE ? FEW_TO_HASH : ALL_CLASSES;
}

} // namespace spgemm
