// The host code that the Hopper kernels share.
#include <algorithm>

#include "server/backend/cuda/blocks/hopper.cuh"

namespace blocks {
namespace {

using Encoder = decltype(&cuTensorMapEncodeTiled);
constexpr unsigned ENCODER_VERSION = 12000;
constexpr int64_t LONGEST_SIDE = 1 << 30; // coordinates have 32 bits, and tiles overhang
constexpr double TILE_START_CLOCKS = 2000;

bool is_aligned(const Bits *values) {
    return reinterpret_cast<uintptr_t>(values) % (CORE * sizeof(Bits)) == 0;
}

// The server does not link the driver, so that it can start without one.
Encoder find_encoder() {
    void *found = nullptr;
    cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &found, ENCODER_VERSION,
                                     cudaEnableDefault);
    return reinterpret_cast<Encoder>(found);
}

CUtensorMapSwizzle swizzle_for(size_t row_bytes) {
    return row_bytes == 32   ? CU_TENSOR_MAP_SWIZZLE_32B
           : row_bytes == 64 ? CU_TENSOR_MAP_SWIZZLE_64B
                             : CU_TENSOR_MAP_SWIZZLE_128B;
}

} // namespace

bool suits_hopper(const Product &product) {
    return product.blocks > 0 && product.side % MMA_DEPTH == 0 && product.cols % CORE == 0 &&
           is_aligned(product.a) && is_aligned(product.x) && is_aligned(product.y) &&
           std::max({product.rows, product.inner, product.cols, product.blocks * product.side}) <=
               LONGEST_SIDE;
}

double clocks_for_tiles(const Task *task, int64_t tiles, double clocks_each) {
    return divide_up(tiles, task->stream->multiprocessors) * (TILE_START_CLOCKS + clocks_each);
}

CUtensorMap map_matrix(Task *task, const Bits *values, Shape whole, Shape box) {
    static const Encoder encode = find_encoder();
    const cuuint64_t sizes[] = {cuuint64_t(whole.cols), cuuint64_t(whole.rows)};
    const cuuint64_t pitch = whole.cols * sizeof(Bits);
    const cuuint32_t box_sizes[] = {cuuint32_t(box.cols), cuuint32_t(box.rows)}, steps[] = {1, 1};
    CUtensorMap map = {};
    CUresult status =
        encode ? encode(&map, CU_TENSOR_MAP_DATA_TYPE_UINT16, 2, const_cast<Bits *>(values), sizes,
                        &pitch, box_sizes, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
                        swizzle_for(box.cols * sizeof(Bits)), CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                        CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE)
               : CUDA_ERROR_NOT_FOUND;
    if (status != CUDA_SUCCESS)
        error_set(task->error, SP_ERROR_DEVICE,
                  "the GPU's driver could not describe a matrix to the copy engine (error %d)",
                  int(status));
    return map;
}

} // namespace blocks
