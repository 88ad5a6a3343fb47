// Y = A X, row by row, straight from CSR or from bands of rows.
//
// A block takes a run of rows and a tile of X's columns. A group of lanes spans the tile. A team of
// one or more groups takes a short row; neighbouring teams take neighbouring rows, which tend to
// meet the same rows of X at the same time. A longer row takes a whole warp. The longest are cut
// into pieces, which the first blocks sum; the warp that ends last adds them up, in their order.
#pragma once

#include "server/backend/cuda/dense/lane.cuh"

namespace dense {

template <typename F>
DEVICE void sum_piece(const ProductOf<F> &p, Lane<F> &lane, unsigned number, unsigned tile) {
    if (number >= *p.long_rows.count)
        return;
    const Piece &piece = p.long_rows.pieces[number];
    bool writes = lane_id() < p.shape.group;
    lane.sum(piece.begin, piece.end, WARP);
    if (writes)
        lane.for_each_pack(
            [&](unsigned, unsigned place, auto sums) { lane.partial(number)[place] = sums; });

    // The last to arrive wraps the counter back to zero.
    unsigned last = piece.count - 1, *arrivals = p.arrivals + size_t(piece.first) * p.tiles + tile;
    __threadfence();
    __syncwarp();
    if (from_lane(lane_id() ? 0 : atomicInc(arrivals, last), 0) != last)
        return;
    __threadfence();
    lane.sum_partials(piece.first, piece.first + piece.count);
    if (writes)
        lane.for_each_pack(
            [&](unsigned, unsigned place, auto sums) { lane.write(piece.row, place, sums); });
}

// Starts a block's entries on their way to L2, so that only its first rows wait for memory.
template <typename T> DEVICE void prefetch(const T *begin, const T *end) {
#if __CUDA_ARCH__ >= 900
    constexpr uintptr_t MOST_BYTES = 64 << 10;
    uintptr_t from = uintptr_t(begin) / PACK_BYTES * PACK_BYTES;
    if (unsigned bytes = min(uintptr_t(end) - from, MOST_BYTES) / PACK_BYTES * PACK_BYTES)
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(from), "r"(bytes));
#endif
}

// A block's shared memory. A result in column order passes through the stage, whose odd pitch
// spreads both its rows and its columns over the banks.
template <typename F> struct Shared {
    using Sums = typename Lane<F>::Sums;
    unsigned pitch, stage_packs;

    __host__ DEVICE explicit Shared(const ProductOf<F> &p)
        : pitch(p.shape.group * F::PACKS | 1),
          stage_packs(p.stages ? p.shape.block_rows * F::HEIGHT * pitch : 0) {
    }

    size_t bytes(const RowShape &shape) const {
        return stage_packs * sizeof(Sums) + (shape.block_rows + 1) * sizeof(typename F::Index);
    }

    DEVICE Sums &stage(unsigned row, unsigned place) const {
        return reinterpret_cast<Sums *>(dynamic_shared())[row * pitch + place];
    }

    DEVICE typename F::Index *offsets() const {
        return reinterpret_cast<typename F::Index *>(&stage(0, stage_packs));
    }
};

template <typename F> DEVICE bool is_long(const ProductOf<F> &p, typename F::Index length) {
    return F::HEIGHT == 1 && length > typename F::Index(p.long_rows.length);
}

template <typename F>
DEVICE void write_stage(const ProductOf<F> &p, const Lane<F> &lane, int64_t first_row) {
    Shared<F> shared(p);
    unsigned height = p.shape.block_rows * F::HEIGHT,
             rows = min(p.y.rows - first_row, int64_t(height));
    unsigned places =
        min(divide_up(p.y.cols - lane.first_col, F::N), int64_t(p.shape.group * F::PACKS));
    unsigned span = min(height, unsigned(ROWS_THREADS)), shift = __ffs(span) - 1;
    for (unsigned row = threadIdx.x & (span - 1); row < rows; row += span)
        if (F::HEIGHT > 1 || !is_long<F>(p, shared.offsets()[row + 1] - shared.offsets()[row]))
#pragma unroll 1
            for (unsigned place = threadIdx.x >> shift; place < places;
                 place += ROWS_THREADS >> shift)
                lane.write(first_row + row, place, shared.stage(row, place));
}

// A row here is a band, if the form has them. Each warp takes the next batch when it is free.
template <typename F>
DEVICE void sum_rows(const ProductOf<F> &p, Lane<F> &lane, int64_t first_row) {
    using Index = typename F::Index;
    const RowShape &shape = p.shape;
    Shared<F> shared(p);
    Index *offsets = shared.offsets();
    unsigned rows = min(divide_up(p.y.rows, F::HEIGHT) - first_row, int64_t(shape.block_rows));
    unsigned team_shift = __ffs(shape.team) - 1, batch = WARP >> team_shift;

    __shared__ unsigned next_row;
#pragma unroll 1
    for (unsigned i = threadIdx.x; i <= rows; i += ROWS_THREADS)
        offsets[i] = load(p.offsets + first_row + i);
    if (threadIdx.x == 0)
        next_row = ROWS_THREADS >> team_shift;
    __syncthreads();
    if (shape.prefetches && threadIdx.x == 0) {
        prefetch(p.indices + offsets[0], p.indices + offsets[rows]);
        prefetch(p.values + size_t(offsets[0]) * F::HEIGHT,
                 p.values + size_t(offsets[rows]) * F::HEIGHT);
    }

    for (unsigned first = warp_id() * batch; first < rows;) {
        unsigned row = first + (lane_id() >> team_shift), team = shape.team;
        Index begin = offsets[min(row, rows)], end = offsets[min(row + 1, rows)];
        unsigned next = lane_id() ? 0 : atomicAdd(&next_row, batch);
        bool is_own = row < rows && !is_long<F>(p, end - begin);
        bool is_short = is_own && end - begin <= Index(shape.short_length);
        unsigned for_warp =
            __ballot_sync(ALL_LANES, is_own && !is_short && !(lane_id() & (team - 1)));
        bool writes = is_short && (lane_id() & (team - 1)) < shape.group;
        end = is_short ? end : begin;
        while (true) {
            lane.sum(begin, end, team);
            if (writes)
                lane.for_each_pack([&](unsigned down, unsigned place, const auto &sums) {
                    int64_t y_row = (first_row + row) * F::HEIGHT + down;
                    if (p.stages)
                        shared.stage(row * F::HEIGHT + down, place) = sums;
                    else if (down == 0 || y_row < p.y.rows)
                        lane.write(y_row, place, sums);
                });
            if (!for_warp)
                break;
            row = first + ((__ffs(for_warp) - 1) >> team_shift);
            for_warp &= for_warp - 1;
            begin = offsets[row], end = offsets[row + 1];
            team = WARP;
            writes = lane_id() < shape.group;
        }
        first = from_lane(next, 0);
    }

    if (p.stages) {
        __syncthreads();
        write_stage(p, lane, first_row * F::HEIGHT);
    }
}

template <typename F>
__global__ __maxnreg__(F::REGISTERS) void multiply_rows(const __grid_constant__ ProductOf<F> p) {
    follow_previous_kernel();
    // All rows pass over a wide tile, so that it stays in L2. Narrow ones rather share A there.
    bool tile_by_tile = p.shape.group > 1;
    unsigned inner = tile_by_tile ? p.blocks : p.tiles;
    unsigned quotient = blockIdx.x / inner, remainder = blockIdx.x % inner;
    unsigned block = tile_by_tile ? remainder : quotient;
    unsigned tile = tile_by_tile ? p.direction.nth(quotient, p.tiles) : remainder;
    Lane<F> lane(p, tile);
    if (F::HEIGHT == 1 && block < p.piece_blocks)
        sum_piece(p, lane, block * (ROWS_THREADS / WARP) + warp_id(), tile);
    else
        sum_rows(p, lane,
                 int64_t(p.direction.nth(block - p.piece_blocks, p.blocks - p.piece_blocks)) *
                     p.shape.block_rows);
}

// The stream's own if they are enough, and else scratch.
inline unsigned *zeroed_counters(Task *task, int64_t count) {
    if (unsigned *own = count <= STREAM_COUNTERS ? stream_counters(task->stream) : nullptr)
        return own;
    void *scratch = task->scratch(task, count * sizeof(unsigned));
    if (scratch)
        cuda_check(task, cudaMemsetAsync(scratch, 0, count * sizeof(unsigned), task->stream->cuda));
    return static_cast<unsigned *>(scratch);
}

template <typename F>
void launch_rows(Task *task, const Spmm &given, const RowShape &shape, const LongRows &long_rows) {
    using T = typename F::T;
    using Index = typename F::Index;
    const Dense &y = given.y;
    ProductOf<F> p = {static_cast<const Index *>(given.a.offsets.data),
                      static_cast<const Index *>(given.a.indices.data),
                      static_cast<const T *>(given.a.values.data),
                      given.conjugate_a,
                      Strided<T>(given.x),
                      Result<T>(y, given.scaling),
                      shape,
                      LongList(long_rows),
                      given.x.row_stride * sizeof(T)};
    int64_t pitch = divide_up(y.cols, F::N) * F::N;
    p.piece_blocks = divide_up(long_rows.most_pieces, ROWS_THREADS / WARP);
    p.blocks = p.piece_blocks + divide_up(y.rows, shape.block_rows * F::HEIGHT);
    p.tiles = divide_up(y.cols, shape.group * F::N * F::PACKS);
    p.direction = Direction(task);
    p.stages = y.col_stride != 1 && shape.group > 1;
    p.y_takes_packs = y.col_stride == 1 && y.cols == pitch;
    if (long_rows.most_pieces) {
        p.partials = static_cast<Sum<T> *>(
            task->scratch(task, long_rows.most_pieces * pitch * sizeof(Sum<T>)));
        p.arrivals = zeroed_counters(task, long_rows.most_pieces * p.tiles);
    }
    launch(
        task, multiply_rows<F>,
        overlapping(task, {int64_t(p.blocks) * p.tiles, ROWS_THREADS, Shared<F>(p).bytes(shape)}),
        p);
    task->drop(task, p.arrivals);
    task->drop(task, p.partials);
}

} // namespace dense
