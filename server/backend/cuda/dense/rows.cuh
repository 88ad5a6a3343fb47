// Y = A X straight from CSR, row by row.
//
// A block takes a run of rows and a tile of X's columns. A group of lanes spans the tile, and reads
// a row's entries in aligned fours, so four rows of X are in flight for two loads of A. A team of
// one or more groups takes a short row; neighbouring teams take neighbouring rows, which tend to
// meet the same rows of X at the same time. A longer row takes a whole warp. The longest are cut
// into pieces, which the first blocks sum and a second kernel adds up.
#pragma once

#include "server/backend/cuda/dense/long_rows.cuh"

namespace dense {

constexpr unsigned QUAD = 4, ROWS_MOST_THREADS = 512, CACHE_LINE = 128;

template <typename T, typename Index> struct RowProduct {
    const Index *offsets, *indices;
    const T *values;
    bool conjugate;
    Strided<T> x;
    Result<T> y;
    RowShape shape;
    LongList long_rows;
    Sum<T> *partials;                     // a row of Y for each piece
    unsigned piece_blocks, blocks, tiles; // `blocks` counts those of one tile, of both kinds
    bool stages;                          // Y turns to column order in shared memory
    bool y_takes_packs;
};

// One lane's share of a tile: PACKS packs of N columns, a group's width apart.
template <typename T, typename Index, unsigned N, unsigned PACKS> class Lane {
    using S = Sum<T>;
    const RowProduct<T, Index> &p;
    const T *x;
    unsigned packs; // those that start inside the matrix

    DEVICE void add_quad(Index first, Index begin, Index end) {
        auto cols = load(reinterpret_cast<const Pack<Index, QUAD> *>(p.indices + first));
        auto values = load(reinterpret_cast<const Pack<T, QUAD> *>(p.values + first));
        Pack<T, N> xs[QUAD][PACKS] = {};
#pragma unroll
        for (unsigned j = 0; j < QUAD; j++) {
            bool inside = first + j - begin < end - begin;
            const T *row = x + cols.of[j] * p.x.row_stride;
            values.of[j] = inside ? values.of[j] : T{};
#pragma unroll
            for (unsigned i = 0; i < PACKS; i++)
                if (inside && (i == 0 || i < packs))
                    xs[j][i] = load(
                        reinterpret_cast<const Pack<T, N> *>(row + i * step() * p.x.col_stride));
        }
#pragma unroll
        for (unsigned j = 0; j < QUAD; j++) {
            S a = conjugated_if(p.conjugate, as<S>(values.of[j]));
#pragma unroll
            for (unsigned i = 0; i < PACKS * N; i++)
                add_product(sums[i / N].of[i % N], a, as<S>(xs[j][i / N].of[i % N]));
        }
    }

  public:
    int64_t first_col; // of the tile
    Pack<S, N> sums[PACKS];

    DEVICE unsigned step() const {
        return p.shape.group * N;
    }

    DEVICE unsigned own_col() const {
        return (threadIdx.x & (p.shape.group - 1)) * N;
    }

    // A lane beyond the last column reads the tile's first, and writes nothing.
    DEVICE Lane(const RowProduct<T, Index> &product, unsigned tile) : p(product) {
        first_col = int64_t(tile) * step() * PACKS;
        packs = 0;
#pragma unroll
        for (unsigned i = 0; i < PACKS; i++)
            packs += first_col + own_col() + i * step() < p.y.cols;
        x = p.x.at(0, first_col + (packs ? own_col() : 0));
    }

    // The whole warp calls this. Each team's first group is left with the sums of its entries.
    DEVICE void sum(Index begin, Index end, unsigned team) {
        unsigned shift = __ffs(p.shape.group) - 1;
#pragma unroll
        for (unsigned i = 0; i < PACKS; i++)
            sums[i] = {};
        if (begin < end)
#pragma unroll 1
            for (Index first = (begin / QUAD + ((threadIdx.x & (team - 1)) >> shift)) * QUAD;
                 first < end; first += (team >> shift) * QUAD)
                add_quad(first, begin, end);
#pragma unroll 1
        for (unsigned distance = p.shape.group; distance < team; distance *= 2)
#pragma unroll
            for (unsigned i = 0; i < PACKS * N; i++) {
                S &own = sums[i / N].of[i % N];
                own = own + from_lane(own, lane_id() ^ distance);
            }
    }

    // Calls put(column in the tile, sum) for each column inside the matrix.
    template <typename Put> DEVICE void for_each_sum(Put put) const {
        unsigned width = min(p.y.cols - first_col, int64_t(step() * PACKS));
#pragma unroll
        for (unsigned i = 0; i < PACKS * N; i++)
            if (unsigned col = own_col() + i / N * step() + i % N; col < width)
                put(col, sums[i / N].of[i % N]);
    }

    DEVICE void write(int64_t row) const {
        if (N == 1 || p.y_takes_packs) {
#pragma unroll
            for (unsigned i = 0; i < PACKS; i++)
                if (i < packs)
                    p.y.put_pack(row * p.y.row_stride +
                                     (first_col + own_col() + i * step()) * p.y.col_stride,
                                 sums[i]);
        } else {
            for_each_sum([&](unsigned col, S sum) { p.y.put(row, first_col + col, sum); });
        }
    }
};

template <typename T, typename Index, typename Lane>
DEVICE void sum_piece(const RowProduct<T, Index> &p, Lane &lane, unsigned number) {
    if (number >= p.long_rows.counts->pieces)
        return;
    Piece piece = p.long_rows.pieces[number];
    lane.sum(piece.begin, piece.end, WARP);
    Sum<T> *partial = p.partials + number * p.y.cols + lane.first_col;
    if (lane_id() < p.shape.group)
        lane.for_each_sum([&](unsigned col, Sum<T> sum) { partial[col] = sum; });
}

// Brings a line for each thread into L2, so that only a block's first rows wait for memory.
template <typename T, typename Index> DEVICE void prefetch(const T *array, Index begin, Index end) {
    if (Index at = begin + threadIdx.x * (CACHE_LINE / sizeof(T)); at < end)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(array + at));
}

// Shared memory holds the stage, if there is one, and then the offsets. An odd pitch spreads both
// the stage's rows and its columns over the banks.
constexpr __host__ __device__ unsigned stage_pitch(unsigned tile_width) {
    return tile_width | 1;
}

template <unsigned WIDTH, typename T, typename Index, typename Lane>
DEVICE void sum_rows(const RowProduct<T, Index> &p, Lane &lane, int64_t first_row) {
    const RowShape &shape = p.shape;
    unsigned rows = min(p.y.rows - first_row, int64_t(shape.block_rows));
    unsigned pitch = stage_pitch(shape.group * WIDTH);
    Sum<T> *stage = reinterpret_cast<Sum<T> *>(dynamic_shared());
    Index *offsets = reinterpret_cast<Index *>(stage + (p.stages ? shape.block_rows * pitch : 0));
    unsigned team_shift = __ffs(shape.team) - 1, batch = WARP >> team_shift;

    __shared__ unsigned next_row;
    for (unsigned i = threadIdx.x; i <= rows; i += blockDim.x)
        offsets[i] = load(p.offsets + first_row + i);
    if (threadIdx.x == 0)
        next_row = blockDim.x >> team_shift;
    __syncthreads();
    if (shape.prefetches) {
        prefetch(p.indices, offsets[0], offsets[rows]);
        prefetch(p.values, offsets[0], offsets[rows]);
    }

    for (unsigned first = warp_id() * batch; first < rows;) {
        unsigned row = first + (lane_id() >> team_shift), team = shape.team;
        Index begin = offsets[min(row, rows)], end = offsets[min(row + 1, rows)];
        bool is_long = end - begin > Index(p.long_rows.length);
        bool is_short = !is_long && end - begin <= Index(shape.short_length);
        unsigned for_warp =
            __ballot_sync(ALL_LANES, !is_short && !is_long && !(lane_id() & (team - 1)));
        bool writes = is_short && row < rows && (lane_id() & (team - 1)) < shape.group;
        end = is_short ? end : begin;
        while (true) {
            lane.sum(begin, end, team);
            if (writes && p.stages)
                lane.for_each_sum(
                    [&](unsigned col, Sum<T> sum) { stage[row * pitch + col] = sum; });
            else if (writes)
                lane.write(first_row + row);
            if (!for_warp)
                break;
            row = first + ((__ffs(for_warp) - 1) >> team_shift);
            for_warp &= for_warp - 1;
            begin = offsets[row], end = offsets[row + 1];
            team = WARP;
            writes = lane_id() < shape.group;
        }
        first = from_lane(lane_id() ? 0 : atomicAdd(&next_row, batch), 0);
    }

    if (!p.stages)
        return;
    __syncthreads();
    unsigned width = min(p.y.cols - lane.first_col, int64_t(shape.group * WIDTH));
    unsigned span = min(unsigned(shape.block_rows), blockDim.x), shift = __ffs(span) - 1;
    for (unsigned row = threadIdx.x & (span - 1); row < rows; row += span)
        if (offsets[row + 1] - offsets[row] <= Index(p.long_rows.length))
            for (unsigned col = threadIdx.x >> shift; col < width; col += blockDim.x >> shift)
                p.y.put(first_row + row, lane.first_col + col, stage[row * pitch + col]);
}

// Blocks of the largest size that should fit a multiprocessor, which bounds the registers.
template <typename T, unsigned WIDTH> constexpr unsigned resident_blocks() {
    size_t bytes = WIDTH * sizeof(Sum<T>);
    return bytes <= 16 && sizeof(T) <= 4 ? 3 : bytes <= 32 && sizeof(T) <= 8 ? 2 : 1;
}

template <typename T, typename Index, unsigned N, unsigned PACKS>
__global__ __launch_bounds__(ROWS_MOST_THREADS, resident_blocks<T, N * PACKS>()) void multiply_rows(
    const __grid_constant__ RowProduct<T, Index> p) {
    let_next_kernel_start();
    unsigned inner = p.shape.tiles_outside ? p.blocks : p.tiles;
    unsigned quotient = blockIdx.x / inner, remainder = blockIdx.x % inner;
    unsigned block = p.shape.tiles_outside ? remainder : quotient;
    Lane<T, Index, N, PACKS> lane(p, p.shape.tiles_outside ? quotient : remainder);
    if (block < p.piece_blocks)
        sum_piece(p, lane, block * (blockDim.x / WARP) + warp_id());
    else
        sum_rows<N * PACKS>(p, lane, int64_t(block - p.piece_blocks) * p.shape.block_rows);
}

// A warp adds up one long row's pieces, for `group` columns.
template <typename T>
__global__ void add_pieces(LongList list, const Sum<T> *partials, Result<T> y, unsigned group) {
    await_previous_kernel();
    int64_t warp = (int64_t(blockIdx.x) * blockDim.x + threadIdx.x) / WARP;
    int64_t tiles = divide_up(y.cols, group), col = warp % tiles * group + lane_id() % group;
    if (warp / tiles >= list.counts->rows)
        return;
    LongRow row = list.rows[warp / tiles];
    Sum<T> sum = {};
    if (col < y.cols)
#pragma unroll 8
        for (unsigned i = lane_id() / group; i < row.pieces; i += WARP / group)
            sum = sum + partials[(row.first_piece + i) * y.cols + col];
    sum = sum_across(sum, group, WARP);
    if (lane_id() < group && col < y.cols)
        y.put(row.row, col, sum);
}

template <typename T, typename Index, unsigned N, unsigned PACKS>
void launch_rows(Task *task, const Spmm &given, const RowShape &shape, const LongRows &long_rows) {
    constexpr unsigned ADD_THREADS = 128, ADD_GROUP = 8;
    const Dense &y = given.y;
    RowProduct<T, Index> p = {static_cast<const Index *>(given.a.offsets.data),
                              static_cast<const Index *>(given.a.indices.data),
                              static_cast<const T *>(given.a.values.data),
                              given.conjugate_a,
                              Strided<T>(given.x),
                              Result<T>(y, given.scaling),
                              shape,
                              LongList(long_rows)};
    if (long_rows.most_pieces)
        p.partials = static_cast<Sum<T> *>(
            task->scratch(task, long_rows.most_pieces * y.cols * sizeof(Sum<T>)));
    unsigned tile_width = shape.group * N * PACKS;
    p.piece_blocks = divide_up(long_rows.most_pieces, shape.threads / WARP);
    p.blocks = p.piece_blocks + divide_up(y.rows, shape.block_rows);
    p.tiles = divide_up(y.cols, tile_width);
    p.stages = y.col_stride != 1 && shape.group > 1;
    p.y_takes_packs = y.col_stride == 1 && y.cols % N == 0;
    size_t shared_bytes =
        (shape.block_rows + 1) * sizeof(Index) +
        (p.stages ? shape.block_rows * stage_pitch(tile_width) * sizeof(Sum<T>) : 0);
    launch(task, multiply_rows<T, Index, N, PACKS>,
           {int64_t(p.blocks) * p.tiles, shape.threads, shared_bytes}, p);

    unsigned group = y.cols == 1 ? 1 : ADD_GROUP;
    int64_t warps = long_rows.most_rows * divide_up(y.cols, group);
    launch(task, add_pieces<T>, {divide_up(warps, ADD_THREADS / WARP), ADD_THREADS, 0, true},
           p.long_rows, p.partials, p.y, group);
}

} // namespace dense
