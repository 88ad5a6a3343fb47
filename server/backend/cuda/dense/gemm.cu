// Dense times dense, for what cuBLAS cannot take. Each element of Y is summed by one thread, or by
// a whole block where the elements are few and their sums long.
#include "server/backend/cuda/dense/numbers.cuh"

namespace dense {
namespace {

constexpr unsigned THREADS = WARP * WARP;
constexpr int64_t MOST_BLOCKS = 1 << 20, FEW_ELEMENTS = 1 << 15;

template <typename S> DEVICE S block_sum(S value) {
    __shared__ S of_warp[WARP];
    value = sum_across(value, 1, WARP);
    __syncthreads();
    if (lane_id() == 0)
        of_warp[warp_id()] = value;
    __syncthreads();
    return sum_across(of_warp[lane_id()], 1, WARP);
}

template <typename T>
__global__ __launch_bounds__(THREADS) void multiply(Strided<T> a, Strided<T> b, Result<T> y,
                                                    int64_t inner, unsigned team) {
    for (int64_t element = (int64_t(blockIdx.x) * THREADS + threadIdx.x) / team;
         element < y.rows * y.cols; element += int64_t(gridDim.x) * THREADS / team) {
        int64_t row = y.col_stride == 1 ? element / y.cols : element % y.rows,
                col = y.col_stride == 1 ? element % y.cols : element / y.rows;
        Sum<T> sum = {};
#pragma unroll 4
        for (int64_t k = threadIdx.x % team; k < inner; k += team)
            add_product(sum, as<Sum<T>>(load(a.at(row, k))), as<Sum<T>>(load(b.at(k, col))));
        if (team > 1)
            sum = block_sum(sum);
        if (threadIdx.x % team == 0)
            y.put(row, col, sum);
    }
}

template <typename T> __global__ void finish(const Sum<T> *sums, Result<T> y) {
    if (int64_t at = int64_t(blockIdx.x) * THREADS + threadIdx.x; at < y.rows * y.cols)
        y.template put_pack<1>(at, {sums[at]});
}

} // namespace
} // namespace dense

void gemm_multiply(Task *task, const Gemm *product) {
    using namespace dense;
    int64_t elements = product->y.rows * product->y.cols, inner = product->a.cols;
    unsigned team = elements <= FEW_ELEMENTS && inner >= THREADS ? THREADS : 1;
    with_value_type(product->y.values.type, [&](auto zero) {
        using T = decltype(zero);
        launch(task, multiply<T>, {min(divide_up(elements * team, THREADS), MOST_BLOCKS), THREADS},
               Strided<T>(product->a), Strided<T>(product->b),
               Result<T>(product->y, product->scaling), inner, team);
    });
}

void gemm_finish(Task *task, const Gemm *product, const void *sums) {
    using namespace dense;
    with_value_type(product->y.values.type, [&](auto zero) {
        using T = decltype(zero);
        launch(task, finish<T>, {divide_up(product->y.rows * product->y.cols, THREADS), THREADS},
               static_cast<const Sum<T> *>(sums), Result<T>(product->y, product->scaling));
    });
}
