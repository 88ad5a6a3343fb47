// Hopper's tensor cores as a warpgroup drives them, with both factors in shared memory.
#pragma once

#include "server/backend/cuda/blocks/hopper.cuh"

namespace blocks {

// Describes a factor that starts at a place in a box, whose row is a multiple of CORE.
template <int ROWS, int COLS>
DEVICE uint64_t factor_at(const Box<ROWS, COLS> &box, int row, int col) {
    constexpr uint64_t ROW_BYTES = Box<ROWS, COLS>::ROW_BYTES, CORE_STRIDE = CORE * ROW_BYTES / 16;
    constexpr uint64_t SWIZZLE = ROW_BYTES == 128 ? 1 : ROW_BYTES == 64 ? 2 : 3;
    constexpr unsigned ADDRESS_MASK = (1 << 18) - 1;
    unsigned start = (shared_address(&box) & ADDRESS_MASK) / 16 + (row * COLS + col) / CORE;
    return SWIZZLE << 62 | CORE_STRIDE << 32 | CORE_STRIDE << 16 | start;
}

#define PLACES_16 "%2, %3, %4, %5, %6, %7, %8, %9"
#define PLACES_32 PLACES_16 ", %10, %11, %12, %13, %14, %15, %16, %17"
#define PLACES_64 \
    PLACES_32 ", %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33"
#define PLACES_128                                                                               \
    PLACES_64 ", %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49" \
              ", %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63, %64, %65"
#define PAIR(i, core) "+f"(tiles[i].cores[core].x), "+f"(tiles[i].cores[core].y)
#define SUMS_16(i) PAIR(i, 0), PAIR(i, 1), PAIR(i, 2), PAIR(i, 3)
#define SUMS_32(i) SUMS_16(i), SUMS_16(i + 1)
#define SUMS_64(i) SUMS_32(i), SUMS_32(i + 2)
#define SUMS_128(i) SUMS_64(i), SUMS_64(i + 4)
#define WGMMA(n, type)                                                                           \
    asm volatile("wgmma.mma_async.sync.aligned.m64n" #n "k16.f32." type "." type " {" PLACES_##n \
                 "}, %0, %1, 1, 1, 1, 1, 0;"                                                     \
                 : "+l"(x), "+l"(a), SUMS_##n(0)::"memory")
#define WGMMA_IF_COUNT_IS(n)               \
    if constexpr (COUNT * MMA_ROWS == n) { \
        if constexpr (IS_F16<T>)           \
            WGMMA(n, "f16");               \
        else                               \
            WGMMA(n, "bf16");              \
    }

// Starts adding the transpose of A X, for COUNT * MMA_ROWS rows of A and MMA_DEPTH x BOX_COLS of X.
// Each warp has the sums for MMA_ROWS columns of X.
template <typename T, int COUNT>
DEVICE void start_multiply_add(Sums (&tiles)[COUNT], uint64_t a, uint64_t x) {
    WGMMA_IF_COUNT_IS(16)
    WGMMA_IF_COUNT_IS(32)
    WGMMA_IF_COUNT_IS(64)
    WGMMA_IF_COUNT_IS(128)
}

// Keeps the compiler from moving uses of the sums across this point.
template <int ACROSS, int COUNT> DEVICE void pin(Sums (&sums)[ACROSS][COUNT]) {
#pragma unroll
    for (int i = 0; i < ACROSS * COUNT; i++) {
        Sums *tiles = sums[i / COUNT];
        asm volatile("" : SUMS_16(i % COUNT)::"memory");
    }
}

// The sums belong to the tensor cores between these two calls.
template <typename AllSums> DEVICE void begin_multiplying(AllSums &sums) {
    pin(sums);
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

template <typename AllSums> DEVICE void finish_multiplying(AllSums &sums) {
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
    pin(sums);
}

} // namespace blocks
