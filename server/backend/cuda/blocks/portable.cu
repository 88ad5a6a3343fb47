// The kernel that takes any block product, on any GPU. It walks along a block row DEPTH columns at
// a time, whatever the side, so small blocks share a step and only the row's end is padded. There
// both factors are zero: padding never meets a value of X. Surplus rows of a tile of A, and surplus
// columns of a tile of X, hold leftovers, which reach only sums that are not stored.
#include <cuda_pipeline_primitives.h>

#include <algorithm>
#include <climits>

#include "server/backend/cuda/blocks/mma.cuh"

namespace blocks {
namespace {

constexpr int WARPS = 4, THREADS = WARPS * WARP, STAGES = 3;
constexpr int DEPTH = 32, WARP_COLS = 32, TILE_COLS = WARPS * WARP_COLS;
constexpr int X_ROW_THREADS = THREADS / DEPTH;

// The extra 16 bytes in each row spread a fragment's rows over the banks.
template <int ROWS> struct alignas(16) Stage {
    Bits a[ROWS][DEPTH + CORE], x[DEPTH][TILE_COLS + CORE];
};

struct Tile {
    BlockRow blocks;
    int row_in_block, rows, cols; // the last two without the surplus
    int64_t top, left;

    DEVICE Tile(const Product &product, int64_t number, int most_rows) {
        int per_block = divide_up(product.side, most_rows);
        int64_t per_strip = product.block_rows * per_block, in_strip = number % per_strip;
        blocks = product.block_row(in_strip / per_block);
        row_in_block = int(in_strip % per_block) * most_rows;
        top = in_strip / per_block * product.side + row_in_block;
        left = number / per_strip * TILE_COLS;
        rows = int(min(product.rows - top, int64_t(min(most_rows, product.side - row_in_block))));
        cols = int(min(product.cols - left, int64_t(TILE_COLS)));
    }
};

// A column of a block row, which moves on by DEPTH at each step.
struct Cursor {
    unsigned slot, in_block;

    DEVICE Cursor(unsigned col, unsigned side) : slot(col / side), in_block(col % side) {
    }

    DEVICE void advance(Cursor step, unsigned side) {
        bool carries = in_block + step.in_block >= side;
        slot += step.slot + carries;
        in_block += step.in_block - (carries ? side : 0);
    }
};

// Copies WIDTH elements, or writes zeros without reading.
template <int WIDTH> DEVICE void copy_or_clear(Bits *to, const Bits *from, bool is_real) {
    if constexpr (WIDTH == 1)
        *to = is_real ? __ldg(from) : Bits(0);
    else
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(to)),
                     "l"(from), "r"(is_real ? 16 : 0)
                     : "memory");
}

// Fills stages, in order. A thread has one column of A's tile and one row of X's, and moves 16
// bytes at once from a factor whose rows are aligned.
template <int ROWS> class Loader {
    const Product &product;
    const Tile &tile;
    unsigned a_col, x_row;
    Cursor in_a, in_x, step;

    template <int WIDTH> DEVICE void load_a(Stage<ROWS> &stage) const {
        constexpr int ROW_THREADS = DEPTH / WIDTH;
        int64_t side = product.side, pitch = product.a_pitch;
        bool is_real = in_a.slot < unsigned(tile.blocks.count);
        const Bits *from = product.a + tile.blocks.first * side * side + tile.row_in_block * pitch +
                           in_a.slot * product.a_slot_stride + in_a.in_block;
#pragma unroll 4
        for (int row = threadIdx.x / ROW_THREADS; row < tile.rows; row += THREADS / ROW_THREADS)
            copy_or_clear<WIDTH>(&stage.a[row][a_col], is_real ? from + row * pitch : product.a,
                                 is_real);
    }

    template <int WIDTH> DEVICE void load_x(Stage<ROWS> &stage) const {
        int64_t row = product.inner;
        if (in_x.slot < unsigned(tile.blocks.count))
            row = int64_t(__ldg(product.indices + tile.blocks.first + in_x.slot)) * product.side +
                  in_x.in_block;
        bool is_real = row < product.inner;
        const Bits *from = product.x + (is_real ? row * product.cols : 0) + tile.left;
#pragma unroll
        for (int i = 0; i < TILE_COLS / WIDTH; i += X_ROW_THREADS)
            if (int col = (i + threadIdx.x % X_ROW_THREADS) * WIDTH; col < tile.cols)
                copy_or_clear<WIDTH>(&stage.x[x_row][col], from + col, is_real);
    }

  public:
    DEVICE Loader(const Product &whole, const Tile &own)
        : product(whole), tile(own), a_col(threadIdx.x * (whole.side % CORE ? 1 : CORE) % DEPTH),
          x_row(threadIdx.x / X_ROW_THREADS), in_a(a_col, whole.side), in_x(x_row, whole.side),
          step(DEPTH, whole.side) {
    }

    DEVICE void load(Stage<ROWS> &stage) {
        product.side % CORE ? load_a<1>(stage) : load_a<CORE>(stage);
        product.cols % CORE ? load_x<1>(stage) : load_x<CORE>(stage);
        in_a.advance(step, product.side);
        in_x.advance(step, product.side);
    }
};

// Writes Y[row][col] and its right neighbour, where they exist. `col` is even.
DEVICE void store_pair(const Product &product, unsigned pair, int64_t row, int64_t col) {
    if (col >= product.cols)
        return;
    Bits *to = product.y + row * product.cols + col;
    if (product.cols % 2 == 0) {
        __stcs(reinterpret_cast<unsigned *>(to), pair);
        return;
    }
    to[0] = Bits(pair);
    if (col + 1 < product.cols)
        to[1] = Bits(pair >> 16);
}

// Writes a fragment at Y[top][left], as far as it lies above row `end`.
DEVICE void store_above(const Product &product, const Fragment &fragment, int64_t top, int64_t left,
                        int64_t end) {
#pragma unroll
    for (int i = 0; i < 4; i++)
        if (int64_t row = top + i % 2 * CORE + lane_id() / 4; row < end)
            store_pair(product, fragment.cores[i], row, left + i / 2 * CORE + lane_id() % 4 * 2);
}

// A warp's columns of the tile.
template <typename T, int ROWS> struct WarpSums {
    static constexpr int DOWN = ROWS / MMA_ROWS, ACROSS = WARP_COLS / MMA_ROWS;
    Sums sums[DOWN][ACROSS] = {};

    DEVICE void add(const Stage<ROWS> &stage, int depth) {
        const Bits *x = &stage.x[depth + fragment_row()][warp_id() * WARP_COLS + fragment_col()];
        Fragment left, right[ACROSS];
#pragma unroll
        for (int j = 0; j < ACROSS; j++)
            load_right(right[j], shared_address(x + j * MMA_ROWS));
#pragma unroll
        for (int i = 0; i < DOWN; i++) {
            load_left(left, shared_address(
                                &stage.a[i * MMA_ROWS + fragment_row()][depth + fragment_col()]));
#pragma unroll
            for (int j = 0; j < ACROSS; j++)
                multiply_add<T>(sums[i][j], left, right[j]);
        }
    }

    DEVICE void store(const Product &product, const Tile &tile) {
#pragma unroll
        for (int i = 0; i < DOWN; i++) {
            int64_t top = tile.top + i * MMA_ROWS, left = tile.left + warp_id() * WARP_COLS;
            scale<T, ACROSS>(product, sums[i], top, left);
#pragma unroll
            for (int j = 0; j < ACROSS; j++)
                store_above(product, rounded<T>(sums[i][j]), top, left + j * MMA_ROWS,
                            tile.top + tile.rows);
        }
    }
};

template <typename T, int ROWS>
__global__ void __launch_bounds__(THREADS)
    multiply_tiles(const __grid_constant__ Product product, int64_t first_tile) {
    __shared__ Stage<ROWS> stages[STAGES];
    Tile tile(product, first_tile + blockIdx.x, ROWS);
    Loader<ROWS> loader(product, tile);
    WarpSums<T, ROWS> sums;
    int64_t steps = divide_up(int64_t(tile.blocks.count) * product.side, DEPTH);
    // The loads run STAGES - 1 steps ahead, into the stage that the last step has just left.
    unsigned loading = 0;
    for (int64_t step = 1 - STAGES; step < steps; step++) {
        __pipeline_wait_prior(STAGES - 2);
        __syncthreads();
        if (step + STAGES - 1 < steps)
            loader.load(stages[loading]);
        __pipeline_commit();
        loading = (loading + 1) % STAGES;
        if (step >= 0 && int(warp_id()) * WARP_COLS < tile.cols)
#pragma unroll
            for (int depth = 0; depth < DEPTH; depth += MMA_DEPTH)
                sums.add(stages[loading], depth);
    }
    sums.store(product, tile);
}

// Tiles go down one strip of Y before the next, so that X's strip stays in the cache.
template <typename T, int ROWS> void launch_tiles(Task *task, const Product &product) {
    int64_t tiles =
        product.block_rows * divide_up(product.side, ROWS) * divide_up(product.cols, TILE_COLS);
    for (int64_t first = 0; first < tiles; first += INT_MAX)
        launch(task, multiply_tiles<T, ROWS>, {std::min<int64_t>(tiles - first, INT_MAX), THREADS},
               product, first);
}

} // namespace

template <typename T> void multiply_portably(Task *task, const Product &product) {
    if (product.side <= 16)
        launch_tiles<T, 16>(task, product);
    else if (product.side <= 32)
        launch_tiles<T, 32>(task, product);
    else
        launch_tiles<T, 64>(task, product);
}

template void multiply_portably<__half>(Task *, const Product &);
template void multiply_portably<__nv_bfloat16>(Task *, const Product &);

} // namespace blocks
