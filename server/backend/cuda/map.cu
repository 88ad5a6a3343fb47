// Runs the functions of maps.h with a thread for each item.
#include <algorithm>

#include "server/backend/cuda/launch.cuh"

namespace {

constexpr int THREADS = 256;
constexpr int64_t MAX_BLOCKS = 1 << 14; // past this, starting blocks costs more than looping

#define DEFINE_KERNEL(name)                                                                       \
    __global__ void __launch_bounds__(THREADS)                                                    \
        map_##name(int64_t count, const struct name arguments) {                                  \
        for (int64_t i = blockIdx.x * THREADS + threadIdx.x; i < count; i += gridDim.x * THREADS) \
            name(&arguments, i);                                                                  \
    }
MAPS(DEFINE_KERNEL)

} // namespace

void cuda_map(Task *task, Map map, int64_t count, const void *arguments) {
    Grid grid = {std::min(divide_up(count, THREADS), MAX_BLOCKS), THREADS};
    switch (map) {
#define LAUNCH_CASE(name) \
    case MAP_##name:      \
        return launch(task, map_##name, grid, count, *static_cast<const struct name *>(arguments));
        MAPS(LAUNCH_CASE)
    }
}
