// Launching kernels, and letting independent ones run side by side on one stream.
#pragma once

#include <cuda_runtime.h>

#include "server/backend/cuda/cuda.h"

#define DEVICE __device__ __forceinline__

constexpr size_t DEFAULT_SHARED_BYTES = 48 << 10; // a kernel must opt in to more
constexpr int STATIC_SHARED_BYTES = 1 << 10;      // no kernel that opts in declares more

struct Grid {
    int64_t blocks;
    int threads;
    size_t shared_bytes = 0;
    bool overlaps = false; // may start before the kernel ahead of it ends; see Overlapping
};

template <typename Int> constexpr __host__ __device__ Int divide_up(Int count, unsigned size) {
    return count / size + (count % size != 0);
}

template <typename... Parameters, typename... Arguments>
void launch(Task *task, void (*kernel)(Parameters...), Grid grid, Arguments... arguments) {
    if (task->error->status || grid.blocks == 0)
        return;
    const Stream *stream = task->stream;
    if (grid.shared_bytes + STATIC_SHARED_BYTES > DEFAULT_SHARED_BYTES)
        cuda_check(task, cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                              stream->shared_per_block - STATIC_SHARED_BYTES));
    cudaLaunchAttribute overlap = {};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    cudaLaunchConfig_t config = {};
    config.gridDim = dim3(unsigned(grid.blocks));
    config.blockDim = dim3(grid.threads);
    config.dynamicSmemBytes = grid.shared_bytes;
    config.stream = stream->cuda;
    config.attrs = &overlap;
    config.numAttrs = grid.overlaps && stream->overlaps_kernels;
    cuda_check(task, cudaLaunchKernelEx(&config, kernel, arguments...));
}

// Launches kernels that do not depend on one another, so that each fills the multiprocessors that
// the ones before it leave idle as they end. Each must begin with an Overlapping.
class SideBySide {
    Task *task;
    bool any = false;

  public:
    explicit SideBySide(Task *owner) : task(owner) {
    }

    template <typename Kernel, typename... Arguments>
    void operator()(Kernel kernel, Grid grid, Arguments... arguments) {
        grid.overlaps = any;
        any |= grid.blocks != 0;
        launch(task, kernel, grid, arguments...);
    }
};

// Lets the next kernel start once every block of this one has. One thread then outlasts the kernel
// before, so that whatever waits for the last kernel has waited for them all.
struct Overlapping {
#if __CUDA_ARCH__ >= 900
    DEVICE Overlapping() {
        cudaTriggerProgrammaticLaunchCompletion();
    }
    DEVICE ~Overlapping() {
        if (blockIdx.x == gridDim.x - 1 && threadIdx.x == 0)
            cudaGridDependencySynchronize();
    }
#else
    DEVICE ~Overlapping() {
    }
#endif
};

DEVICE char *dynamic_shared() {
    extern __shared__ __align__(16) char shared_bytes[];
    return shared_bytes;
}
