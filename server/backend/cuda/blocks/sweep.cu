// Hopper's kernel for small blocks that are not too sparse. Gathering reads a row of X from L2 once
// for every block that names it. Here a whole strip of X sweeps once through a ring of stages, past
// many block rows, and the thread blocks of a cluster each read a part of it for them all. Each
// warp has one block row: it waits for the stage that its next block names, and multiplies the two.
//
// A warp touches only the rows that its blocks name, and X reads as zero below its last row.
#include <cuda_pipeline_primitives.h>

#include <algorithm>

#include "server/backend/cuda/blocks/hopper.cuh"

namespace blocks {
namespace sweep { // named, or the compiler warns of what other GPUs leave unused

constexpr int WARPS = 16, THREADS = WARPS * WARP + GROUP; // one warp of the last group produces
constexpr int CLUSTER = 2;
constexpr int WARP_SUMS = 2048, DEPTH = 128; // the second is a stage's rows of X
constexpr int PIECES = 2, PIECE_COLS = 32;   // of A, that a warp holds
constexpr int CONSUMER_REGISTERS = 112, PRODUCER_REGISTERS = 32;

// Fitted to timings: how fast the stages pass, and what each term of a tile's sums adds to that.
constexpr double BYTES_A_CLOCK = 80, TERM_CLOCKS = 36;

// Hides how an address was computed, or the compiler would compute it again for each block.
DEVICE unsigned kept(unsigned address) {
    return from_lane(address, lane_id());
}

template <typename T, int SIDE> struct Sweep {
    static constexpr int ROWS = WARPS * SIDE, COLS = WARP_SUMS / SIDE, BOXES = COLS / BOX_COLS;
    static constexpr int SHARE_ROWS = DEPTH * BOXES / CLUSTER; // that one thread block reads
    static constexpr int PIECE_BLOCKS = PIECE_COLS / SIDE;

    using XBox = Box<DEPTH, BOX_COLS>;
    using Stage = XBox[BOXES];
    using Piece = Box<SIDE, PIECE_COLS>;
    using Outbox = Box<MMA_ROWS, BOX_COLS>;
    union Own {
        Piece pieces[PIECES];
        Outbox outbox;
    };
    static constexpr int STAGES = (BOX_SPACE - WARPS * sizeof(Own)) / sizeof(Stage);
    using Control = Ring<STAGES, CLUSTER>;

    struct Boxes {
        Stage stages[STAGES];
        Own of_warp[WARPS];
    };

    // Brings a warp's block row into shared memory, a piece at a time and PIECES - 1 ahead.
    class Feed {
        static constexpr int ROW_LANES = PIECE_COLS / CORE, ROWS_AT_ONCE = WARP / ROW_LANES;
        const Product &product;
        const Bits *from;
        unsigned first_to, first_fragment;
        int blocks_left;
        unsigned place = 0;

        DEVICE void load() {
            unsigned to = first_to + place * sizeof(Piece);
            static_assert(ROWS_AT_ONCE % CORE == 0);
            if (blocks_left > 0)
#pragma unroll
                for (int row = 0; row < SIDE; row += ROWS_AT_ONCE)
                    asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16;" ::"r"(
                                     to + row * Piece::ROW_BYTES),
                                 "l"(from + row * product.a_pitch)
                                 : "memory");
            __pipeline_commit();
            from += PIECE_BLOCKS * product.a_slot_stride;
            blocks_left -= PIECE_BLOCKS;
            place = place + 1 == PIECES ? 0 : place + 1;
        }

      public:
        DEVICE Feed(const Product &whole, Own &own, BlockRow blocks) : product(whole) {
            int col = lane_id() % ROW_LANES * CORE;
            first_to = kept(own.pieces[0].address(lane_id() / ROW_LANES, col));
            first_fragment = kept(own.pieces[0].address(fragment_row(), fragment_col()));
            from = product.a + blocks.first * SIDE * SIDE + col / SIDE * product.a_slot_stride +
                   lane_id() / ROW_LANES * product.a_pitch + col % SIDE;
            blocks_left = blocks.count - col / SIDE;
#pragma unroll
            for (int i = 1; i < PIECES; i++)
                load();
        }

        DEVICE void advance() {
            __syncwarp();
            load();
            __pipeline_wait_prior(PIECES - 1);
            __syncwarp();
        }

        // This lane's address for the first fragment of a block in the current piece.
        DEVICE unsigned fragment(unsigned block) const {
            return (first_fragment ^ block * SIDE * sizeof(Bits)) + place * sizeof(Piece);
        }
    };

    const Product &product;
    Boxes &boxes;
    Control &ring;
    Turn<STAGES> turn = {};

    // Those of a cluster lie one below the other, so a strip may end with one that is empty.
    static __host__ DEVICE unsigned tiles_per_strip(const Product &product) {
        return unsigned(divide_up(product.rows, ROWS * CLUSTER)) * CLUSTER;
    }

    static __host__ DEVICE unsigned count_tiles(const Product &product) {
        return tiles_per_strip(product) * unsigned(divide_up(product.cols, COLS));
    }

    // Gives the first block row and column of each of this thread block's tiles.
    template <typename Visit> DEVICE void for_each_tile(Visit visit) const {
        unsigned per_strip = tiles_per_strip(product), tiles = count_tiles(product);
        for (unsigned i = blockIdx.x; i < tiles; i += gridDim.x)
            visit(i % per_strip * WARPS, i / per_strip * COLS);
    }

    DEVICE void produce(const CUtensorMap &x) {
        unsigned rank = blockIdx.x % CLUSTER, box = rank % BOXES, row = rank / BOXES * SHARE_ROWS;
        for_each_tile([&](int, int left) {
#pragma unroll 1
            for (int top = 0; top < product.inner; top += DEPTH, turn.advance()) {
                ring.await_released(turn);
                if (is_elected())
                    broadcast_box<CLUSTER>(&boxes.stages[turn.stage][box].elements[row * BOX_COLS],
                                           x, top + row, left + box * BOX_COLS,
                                           ring.expect(turn, sizeof(Stage)));
            }
        });
    }

    static constexpr int DOWN = SIDE / MMA_ROWS, ACROSS = BOX_COLS / MMA_ROWS;
    using WarpSums = Sums[DOWN][BOXES][ACROSS];

    // `a` and `x` are this lane's addresses for the first fragments. In a swizzled box, a step to
    // the right is an exclusive or.
    static DEVICE void add_block(WarpSums &sums, unsigned a, unsigned x) {
#pragma unroll
        for (int depth = 0; depth < SIDE; depth += MMA_DEPTH) {
            Fragment left[DOWN], right;
#pragma unroll
            for (int i = 0; i < DOWN; i++)
                load_left(left[i], (a ^ depth * sizeof(Bits)) + i * MMA_ROWS * Piece::ROW_BYTES);
#pragma unroll
            for (int j = 0; j < ACROSS; j++)
#pragma unroll
                for (int box = 0; box < BOXES; box++) {
                    load_right(right, (x ^ j * MMA_ROWS * sizeof(Bits)) + box * sizeof(XBox) +
                                          depth * XBox::ROW_BYTES);
#pragma unroll
                    for (int i = 0; i < DOWN; i++)
                        multiply_add<T>(sums[i][box][j], left[i], right);
                }
        }
    }

    DEVICE void add_block_row(WarpSums &sums, Own &own, int block_row) {
        BlockRow blocks =
            block_row < product.block_rows ? product.block_row(block_row) : BlockRow{};
        const int *indices = product.indices + blocks.first;
        int count = from_lane(blocks.count, 0), next = count ? __ldg(indices) : 0;
        Feed feed(product, own, blocks);
        unsigned x = kept(boxes.stages[0][0].address(fragment_row(), fragment_col()));
        int stage_end = DEPTH;
        auto pass_stages_before = [&](int row) {
#pragma unroll 1
            for (; stage_end <= row; stage_end += DEPTH) {
                ring.release(turn);
                ring.await_filled(turn);
            }
        };
        ring.await_filled(turn);
        for (int slot = 0; slot < count; slot++) {
            int x_top = from_lane(next, 0) * SIDE;
            next = __ldg(indices + min(slot + 1, count - 1));
            pass_stages_before(x_top);
            if (slot % PIECE_BLOCKS == 0)
                feed.advance();
            add_block(sums, feed.fragment(unsigned(slot) % PIECE_BLOCKS),
                      x + turn.stage * sizeof(Stage) + unsigned(x_top) % DEPTH * XBox::ROW_BYTES);
        }
        pass_stages_before(int(product.inner) - 1);
        ring.release(turn);
    }

    // Goes through shared memory, so that Y is written in whole cache lines.
    DEVICE void store_box(Sums (&tiles)[ACROSS], Outbox &outbox, int top, int left) const {
        constexpr int ROW_LANES = BOX_COLS / CORE;
        scale<T, ACROSS>(product, tiles, top, left);
#pragma unroll
        for (int j = 0; j < ACROSS; j++)
            store_fragment(outbox, 0, j * MMA_ROWS, rounded<T>(tiles[j]));
        __syncwarp();
#pragma unroll
        for (int i = 0; i < MMA_ROWS; i += WARP / ROW_LANES) {
            int row = i + lane_id() / ROW_LANES, col = lane_id() % ROW_LANES * CORE;
            const Bits *from = outbox.elements + Outbox::offset(row, col) / sizeof(Bits);
            if (top + row < product.rows && left + col < product.cols)
                __stcs(
                    reinterpret_cast<uint4 *>(product.y + (top + row) * product.cols + left + col),
                    *reinterpret_cast<const uint4 *>(from));
        }
        __syncwarp();
    }

    DEVICE void consume(unsigned warp) {
        Own &own = boxes.of_warp[warp];
        for_each_tile([&](int first_block_row, int left) {
            WarpSums sums = {};
            int block_row = first_block_row + warp;
            add_block_row(sums, own, block_row);
#pragma unroll
            for (int i = 0; i < DOWN; i++)
#pragma unroll
                for (int box = 0; box < BOXES; box++)
                    store_box(sums[i][box], own.outbox, block_row * SIDE + i * MMA_ROWS,
                              left + box * BOX_COLS);
        });
    }
};

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 900
#define IN_CLUSTERS
#else
#define IN_CLUSTERS __cluster_dims__(CLUSTER)
#endif

template <typename Sweep>
__global__ void __launch_bounds__(THREADS, 1) IN_CLUSTERS
    multiply_swept(const __grid_constant__ Product product, const __grid_constant__ CUtensorMap x) {
    if constexpr (FOR_HOPPER) {
        __shared__ typename Sweep::Control ring;
        Sweep sweep = {product, shared_boxes<typename Sweep::Boxes>(), ring};
        if (threadIdx.x == THREADS - 1)
            prefetch(x);
        ring.open(WARPS);
        // The branches must not meet again, since their warps have different registers.
        if (unsigned warp = uniform_warp_id(); warp < WARPS) {
            asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(CONSUMER_REGISTERS));
            sweep.consume(warp);
            ring.close();
        } else {
            asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(PRODUCER_REGISTERS));
            if (warp == WARPS)
                sweep.produce(x);
            ring.close();
        }
    }
}

template <typename Sweep> void launch_tiles(Task *task, const Product &product) {
    CUtensorMap x =
        map_matrix(task, product.x, {product.inner, product.cols}, {Sweep::SHARE_ROWS, BOX_COLS});
    unsigned resident = task->stream->multiprocessors / CLUSTER * CLUSTER;
    launch(task, multiply_swept<Sweep>,
           {std::min(Sweep::count_tiles(product), resident), THREADS,
            shared_bytes_for<typename Sweep::Boxes>},
           product, x);
}

template <typename Sweep> Offer offer_of(Task *task, const Product &product) {
    if (!has_body<multiply_swept<Sweep>>(task))
        return {};
    double strip_bytes = double(product.inner) * Sweep::COLS * sizeof(Bits);
    return {launch_tiles<Sweep>,
            clocks_for_tiles(task, Sweep::count_tiles(product),
                             strip_bytes / BYTES_A_CLOCK + product.terms() * TERM_CLOCKS)};
}

} // namespace sweep

template <typename T> Offer sweep_offer(Task *task, const Product &product) {
    using namespace sweep;
    return !suits_hopper(product) ? Offer{}
           : product.side == 16   ? offer_of<Sweep<T, 16>>(task, product)
           : product.side == 32   ? offer_of<Sweep<T, 32>>(task, product)
                                  : Offer{};
}

template Offer sweep_offer<__half>(Task *, const Product &);
template Offer sweep_offer<__nv_bfloat16>(Task *, const Product &);

} // namespace blocks
