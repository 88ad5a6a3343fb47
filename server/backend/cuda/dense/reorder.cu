// Copies a dense matrix to row order, with rows that start at whole packs.
#include "server/backend/cuda/dense/numbers.cuh"

namespace dense {
namespace {

constexpr unsigned THREADS = 256, PER_THREAD = 8, PATCH = THREADS * PER_THREAD;

// From column order, through a patch in shared memory so that both sides move whole lines. A patch
// is 1 << shift columns wide, and as high as that leaves it.
template <typename W>
__global__ __launch_bounds__(THREADS) void reorder(Dense to, Dense from, unsigned shift,
                                                   unsigned across) {
    __shared__ W patch[PATCH + WARP];
    follow_previous_kernel();
    unsigned width = 1 << shift, height = PATCH >> shift, pitch = height + (WARP >> shift);
    unsigned height_shift = __ffs(height) - 1;
    int64_t first_row = int64_t(blockIdx.x / across) * height,
            first_col = int64_t(blockIdx.x % across) * width;
    unsigned rows = min(to.rows - first_row, int64_t(height)),
             cols = min(to.cols - first_col, int64_t(width));

    const W *source = Strided<W>(from).at(first_row, first_col);
    W words[PER_THREAD] = {};
#pragma unroll
    for (unsigned i = 0, at = threadIdx.x; i < PER_THREAD; i++, at += THREADS)
        if (unsigned row = at & (height - 1), col = at >> height_shift; row < rows && col < cols)
            words[i] = __ldcs(source + row + col * from.col_stride);
#pragma unroll
    for (unsigned i = 0, at = threadIdx.x; i < PER_THREAD; i++, at += THREADS)
        patch[(at >> height_shift) * pitch + (at & (height - 1))] = words[i];
    __syncthreads();

    W *target = static_cast<W *>(to.values.data) + first_row * to.row_stride + first_col;
#pragma unroll
    for (unsigned i = 0, at = threadIdx.x; i < PER_THREAD; i++, at += THREADS)
        if (unsigned row = at >> shift, col = at & (width - 1); row < rows && col < cols)
            target[row * to.row_stride + col] = patch[col * pitch + row];
}

// From row order, a pack for each thread.
template <typename W> __global__ void pad_rows(Dense to, Dense from) {
    constexpr unsigned N = PER_PACK<W>;
    follow_previous_kernel();
    int64_t pack = int64_t(blockIdx.x) * THREADS + threadIdx.x, across = to.row_stride / N;
    int64_t row = pack / across, col = pack % across * N;
    if (row >= to.rows)
        return;
    Pack<W, N> words = {};
#pragma unroll
    for (unsigned i = 0; i < N; i++)
        if (col + i < to.cols)
            words.of[i] = __ldg(Strided<W>(from).at(row, col + i));
    static_cast<Pack<W, N> *>(to.values.data)[pack] = words;
}

} // namespace
} // namespace dense

void dense_reorder(Task *task, const Dense *to, const Dense *from) {
    using namespace dense;
    unsigned shift = 0;
    while (1u << shift < min(to->cols, int64_t(WARP)))
        shift++;
    int64_t across = divide_up(to->cols, 1 << shift);
    with_value_type(to->values.type, [&](auto zero) {
        using W = WordOf<decltype(zero)>;
        if (from->col_stride == 1)
            launch(task, pad_rows<W>,
                   overlapping(task, {divide_up(to->rows * to->row_stride, THREADS * PER_PACK<W>),
                                      THREADS}),
                   *to, *from);
        else
            launch(task, reorder<W>,
                   overlapping(task, {across * divide_up(to->rows, PATCH >> shift), THREADS}), *to,
                   *from, shift, unsigned(across));
    });
}
