// Reading, summing and writing values of all six types.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "server/backend/cuda/dense/dense.h"
#include "server/backend/cuda/scalar.cuh"

namespace dense {

template <typename Call> void with_value_type(sp_type type, Call call) {
    if (type == SP_F16)
        call(__half{});
    else if (type == SP_BF16)
        call(__nv_bfloat16{});
    else
        with_scalar_type(type, call);
}

// The type in which values of type T are summed.
template <typename T> using Sum = std::conditional_t<sizeof(T) == 2, float, T>;

template <typename T> constexpr bool IS_COMPLEX = false;
template <typename Real> constexpr bool IS_COMPLEX<Complex<Real>> = true;

template <typename To, typename From> __host__ DEVICE To as(From value) {
    if constexpr (IS_COMPLEX<To>)
        return {decltype(To::re)(value.re), decltype(To::im)(value.im)};
    else if constexpr (std::is_same_v<From, Number>)
        return To(value.re);
    else
        return To(value);
}

template <typename S> DEVICE S conjugated_if(bool conjugate, S value) {
    if constexpr (IS_COMPLEX<S>)
        value.im = conjugate ? -value.im : value.im;
    return value;
}

template <typename S> DEVICE void add_product(S &sum, S a, S b) {
    if constexpr (IS_COMPLEX<S>)
        sum = {fma(a.re, b.re, fma(-a.im, b.im, sum.re)), fma(a.re, b.im, fma(a.im, b.re, sum.im))};
    else
        sum = fma(a, b, sum);
}

// The sum over those lanes of each `span` that lie a multiple of `step` apart.
template <typename S> DEVICE S sum_across(S value, unsigned step, unsigned span) {
    for (; step < span; step *= 2)
        value = value + from_lane(value, lane_id() ^ step);
    return value;
}

// Neighbouring values that move in as few instructions as their size allows.
template <typename T, unsigned N>
struct alignas(N * sizeof(T) < PACK_BYTES ? N * sizeof(T) : PACK_BYTES) Pack {
    T of[N];
};

template <typename T> constexpr unsigned PER_PACK = PACK_BYTES / sizeof(T);

template <size_t BYTES> struct Word { using Type = uint4; };
template <> struct Word<8> { using Type = uint2; };
template <> struct Word<4> { using Type = unsigned; };
template <> struct Word<2> { using Type = unsigned short; };
template <> struct Word<1> { using Type = unsigned char; };
template <typename T> using WordOf = typename Word<sizeof(T)>::Type;

template <typename T, typename Read> DEVICE T read_words(const T *from, Read read) {
    WordOf<T> words[sizeof(T) / sizeof(WordOf<T>)];
#pragma unroll
    for (unsigned i = 0; i < sizeof(T) / sizeof(WordOf<T>); i++)
        words[i] = read(reinterpret_cast<const WordOf<T> *>(from) + i);
    T value;
    memcpy(&value, words, sizeof value);
    return value;
}

template <typename T> DEVICE T load(const T *from) {
    return read_words(from, [](auto *word) { return __ldg(word); });
}

// Writes alpha times a sum, plus beta times the addend, to Y.
template <typename T> struct Result {
    T *y;
    const T *addend;
    int64_t rows, cols, row_stride, col_stride;
    Sum<T> alpha, beta;
    bool scales;

    Result(const Dense &to, const Scaling &scaling)
        : y(static_cast<T *>(to.values.data)), addend(static_cast<const T *>(scaling.addend.data)),
          rows(to.rows), cols(to.cols), row_stride(to.row_stride), col_stride(to.col_stride),
          alpha(as<Sum<T>>(scaling.alpha)), beta(as<Sum<T>>(scaling.beta)),
          scales(scaling.alpha.re != 1 || scaling.alpha.im != 0) {
    }

    // Elements at an aligned place. They bypass the caches, which the factors need more.
    template <unsigned N> DEVICE void put_pack(int64_t at, Pack<Sum<T>, N> sums) const {
        if (scales)
#pragma unroll
            for (unsigned i = 0; i < N; i++)
                sums.of[i] = alpha * sums.of[i];
        Pack<T, N> pack;
        if (addend) {
            pack = load(reinterpret_cast<const Pack<T, N> *>(addend + at));
#pragma unroll
            for (unsigned i = 0; i < N; i++)
                add_product(sums.of[i], beta, as<Sum<T>>(pack.of[i]));
        }
#pragma unroll
        for (unsigned i = 0; i < N; i++)
            pack.of[i] = as<T>(sums.of[i]);
        WordOf<Pack<T, N>> word;
        memcpy(&word, &pack, sizeof word);
        __stcs(reinterpret_cast<decltype(word) *>(y + at), word);
    }

    DEVICE void put(int64_t row, int64_t col, Sum<T> sum) const {
        put_pack<1>(row * row_stride + col * col_stride, {sum});
    }
};

// A dense factor.
template <typename T> struct Strided {
    const T *values;
    int64_t row_stride, col_stride;

    __host__ DEVICE explicit Strided(const Dense &dense)
        : values(static_cast<const T *>(dense.values.data)), row_stride(dense.row_stride),
          col_stride(dense.col_stride) {
    }

    DEVICE const T *at(int64_t row, int64_t col) const {
        return values + row * row_stride + col * col_stride;
    }
};

template <typename Counters> Counters *tally_as(Task *task) {
    static_assert(sizeof(Counters) <= sizeof(Mailbox::tally));
    return reinterpret_cast<Counters *>(task->stream->tally);
}

// The counters that kernels have left in the stream's tally; zeros after a failure.
template <typename Counters> Counters read_tally(Task *task) {
    cuda_post_tally(task);
    const void *tally = cuda_await_tally(task);
    return task->error->status ? Counters{} : *static_cast<const Counters *>(tally);
}

// Turns `count` counts, and one more place, into their offsets. Waits for their sum.
inline unsigned scan_to_total(Task *task, unsigned *counts, int64_t count) {
    if (!task->error->status)
        cuda_scan(task, {counts}, {counts}, count + 1);
    if (!task->error->status)
        cuda_check(task, cudaMemcpyAsync(task->stream->tally, counts + count, sizeof *counts,
                                         cudaMemcpyDeviceToDevice, task->stream->cuda));
    return read_tally<unsigned>(task);
}

// Lets a kernel be launched while the one before it still runs. A small grid is left alone, since
// its blocks would crowd onto the multiprocessors that happen to have room.
inline Grid overlapping(const Task *task, Grid grid) {
    constexpr int64_t MANY_BLOCKS = 16; // for each multiprocessor
    grid.overlaps = grid.blocks >= MANY_BLOCKS * task->stream->multiprocessors;
    return grid;
}

// Products pass over their matrices forwards and backwards in turn. When one follows another on the
// same matrix, it starts with what that one left in L2.
class Direction {
    bool backwards;

  public:
    Direction() = default;

    explicit Direction(Task *task) : backwards(task->stream->passes++ % 2) {
    }

    DEVICE unsigned nth(unsigned n, unsigned count) const {
        return backwards ? count - 1 - n : n;
    }

    DEVICE unsigned block() const {
        return nth(blockIdx.x, gridDim.x);
    }
};

// Opens a kernel that is launched to overlap the one before it. Its blocks then stand ready while
// that one ends, and go on once all that it wrote can be read.
DEVICE void follow_previous_kernel() {
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
    cudaTriggerProgrammaticLaunchCompletion();
#endif
}

} // namespace dense
