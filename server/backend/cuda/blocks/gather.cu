// Hopper's kernel for any pattern. A tile of Y lies within one block row. One warp has the copy
// engine gather that row's blocks, and the rows of X that they name, into a ring of stages. Two
// warpgroups multiply each stage into their halves of the tile. They compute its transpose, since
// wgmma's result always has 64 rows but may have as few columns as a block has rows.
//
// Padding is never loaded, and X reads as zero below its last row. Thread blocks stay for tile
// after tile, so the next tile's stages fill while this one is stored.
#include <algorithm>

#include "server/backend/cuda/blocks/wgmma.cuh"

namespace blocks {
namespace gather { // named, or the compiler warns of what other GPUs leave unused

constexpr int GROUPS = 2, CONSUMING_WARPS = GROUPS * GROUP_WARPS;
constexpr int THREADS = (CONSUMING_WARPS + 1) * WARP;
constexpr int MOST_GROUP_BOXES = 4, MOST_GROUP_ROWS = 256; // the second fills the registers
constexpr int MOST_STAGE_ROWS = 256;                       // of X's boxes together
constexpr int MOST_STAGES = 32, OUTBOXES = 2, MOST_OUTBOX_ROWS = 64;

// For estimates: what L2 gives each multiprocessor while all ask, and roughly a stage's latency.
constexpr double BYTES_A_CLOCK = 36, LEAST_STAGE_CLOCKS = 250;

struct Maps {
    CUtensorMap a, x, y;
};

// A tile of Y, which the producer announces with its first stage.
struct Tile {
    enum { NO_MORE = -1 }; // as `steps`
    int top, left, steps;
};

// A tile has HEIGHT rows, and each warpgroup GROUP_BOXES boxes of its columns.
template <typename T, int HEIGHT, int GROUP_BOXES> struct Gather {
    static constexpr int ROWS = HEIGHT, BOXES = GROUPS * GROUP_BOXES, COLS = BOXES * BOX_COLS;
    static constexpr int DEPTH = std::min({ROWS, BOX_COLS, MOST_STAGE_ROWS / BOXES});
    static constexpr int OUT_ROWS = std::min(ROWS, MOST_OUTBOX_ROWS);
    static constexpr int OUT_TILES = OUT_ROWS / MMA_ROWS;

    struct Stage {
        Box<DEPTH, BOX_COLS> x[BOXES];
        Box<ROWS, DEPTH> a;
    };
    using Outbox = Box<OUT_ROWS, BOX_COLS>;
    static constexpr int STAGE_BYTES = sizeof(Stage::x) + sizeof(Stage::a);
    static constexpr int STAGES = std::min<int>(
        MOST_STAGES, (BOX_SPACE - OUTBOXES * GROUPS * sizeof(Outbox)) / sizeof(Stage));

    struct Boxes {
        Stage stages[STAGES];
        Outbox outboxes[GROUPS][OUTBOXES];
    };

    struct Control {
        Ring<STAGES> ring;
        Tile tiles[STAGES];
    };
    static_assert(sizeof(Control) <= STATIC_SHARED_BYTES);

    const Product &product;
    const Maps &maps;
    Boxes &boxes;
    Control &control;
    unsigned group, warp_in_group;
    Turn<STAGES> turn = {};
    unsigned outbox = 0;

    // A tile without steps still takes a stage, which stays empty.
    DEVICE void announce(Tile tile) {
        control.ring.await_released(turn);
        if (is_elected()) {
            control.tiles[turn.stage] = tile;
            if (tile.steps <= 0)
                control.ring.expect(turn, 0);
        }
        if (tile.steps <= 0)
            turn.advance();
    }

    DEVICE void load_stage(int a_top, int a_left, int x_top, int x_left) {
        Stage &stage = boxes.stages[turn.stage];
        control.ring.await_released(turn);
        if (is_elected()) {
            unsigned barrier = control.ring.expect(turn, STAGE_BYTES);
            load_box(&stage.a, maps.a, a_top, a_left, barrier);
#pragma unroll
            for (int i = 0; i < BOXES; i++)
                load_box(&stage.x[i], maps.x, x_top, x_left + i * BOX_COLS, barrier);
        }
        turn.advance();
    }

    DEVICE void load_tile(int top, int left) {
        int side = product.side;
        BlockRow blocks = product.block_row(top / side);
        int count = from_lane(blocks.count, 0);
        int indices = 0;
        // BSR's blocks lie one below the other, and those of Blocked-ELL side by side.
        int down = product.offsets ? side : 0, across = side - down;
        int a_top = from_lane(product.offsets ? int(blocks.first) * side + top % side : top, 0);
        announce({top, left, count * (side / DEPTH)});
        for (int slot = 0; slot < count; slot++) {
            if (slot % WARP == 0 && slot + int(lane_id()) < count)
                indices = __ldg(product.indices + blocks.first + slot + lane_id());
            int x_top = from_lane(indices, slot % WARP) * side;
#pragma unroll 1
            for (int depth = 0; depth < side; depth += DEPTH)
                load_stage(a_top + slot * down, slot * across + depth, x_top + depth, left);
        }
    }

    // Tiles go down one strip of Y before the next, so that X's strip stays in the cache. One
    // ticket is drawn after each tile, so the last draw leaves the counter at zero again.
    DEVICE void produce(unsigned tiles, unsigned *tickets) {
        unsigned per_strip = unsigned(divide_up(product.rows, ROWS));
        for (unsigned i = blockIdx.x; i < tiles;) {
            load_tile(i % per_strip * ROWS, i / per_strip * COLS);
            i = gridDim.x + from_lane(lane_id() == 0 ? atomicInc(tickets, tiles - 1) : 0, 0);
        }
        announce({0, 0, Tile::NO_MORE});
    }

    using GroupSums = Sums[GROUP_BOXES][ROWS / MMA_ROWS];

    DEVICE void add_stage(GroupSums &sums) {
        const Stage &stage = boxes.stages[turn.stage];
        control.ring.await_filled(turn);
        begin_multiplying(sums);
#pragma unroll
        for (int depth = 0; depth < DEPTH; depth += MMA_DEPTH)
#pragma unroll
            for (int i = 0; i < GROUP_BOXES; i++)
                start_multiply_add<T>(sums[i], factor_at(stage.a, 0, depth),
                                      factor_at(stage.x[group * GROUP_BOXES + i], depth, 0));
        finish_multiplying(sums);
        control.ring.release(turn);
    }

    DEVICE void sync_group() const {
        asm volatile("bar.sync %0, %1;" ::"r"(group + 1), "n"(GROUP) : "memory");
    }

    // The copy engine empties one of a group's outboxes while the group fills the other.
    DEVICE void store_box(Sums *tiles, int top, int left) {
        Outbox &box = boxes.outboxes[group][outbox++ % OUTBOXES];
        int own_col = warp_in_group * MMA_ROWS;
        scale<T, OUT_TILES, true>(product, tiles, top, left + own_col);
        if (warp_in_group == 0 && is_elected())
            asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(OUTBOXES - 1) : "memory");
        sync_group();
#pragma unroll
        for (int i = 0; i < OUT_TILES; i++)
            store_transposed(box, i * MMA_ROWS, own_col, rounded<T>(tiles[i]));
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
        sync_group();
        if (warp_in_group == 0 && is_elected())
            start_storing(&box, maps.y, top, left);
    }

    // Recursive because the compiler declines to unroll the loop, and then spills the sums.
    template <int BOX = 0, int ROW = 0> DEVICE void store(GroupSums &sums, Tile tile) {
        store_box(&sums[BOX][ROW / MMA_ROWS], tile.top + ROW,
                  tile.left + (group * GROUP_BOXES + BOX) * BOX_COLS);
        if constexpr (ROW + OUT_ROWS < ROWS)
            store<BOX, ROW + OUT_ROWS>(sums, tile);
        else if constexpr (BOX + 1 < GROUP_BOXES)
            store<BOX + 1>(sums, tile);
    }

    DEVICE void consume() {
        for (;;) {
            control.ring.await_filled(turn);
            Tile tile = control.tiles[turn.stage];
            int steps = from_lane(tile.steps, 0);
            if (steps == Tile::NO_MORE)
                break;
            if (steps == 0)
                control.ring.release(turn);
            GroupSums sums = {};
#pragma unroll 1
            for (int step = 0; step < steps; step++)
                add_stage(sums);
            store(sums, tile);
        }
        asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
    }
};

template <typename Gather>
__global__ void __launch_bounds__(THREADS, 1)
    multiply_gathered(const __grid_constant__ Product product, const __grid_constant__ Maps maps,
                      unsigned tiles, unsigned *tickets) {
    if constexpr (FOR_HOPPER) {
        __shared__ typename Gather::Control control;
        unsigned warp = uniform_warp_id();
        auto &boxes = shared_boxes<typename Gather::Boxes>();
        Gather gather = {product, maps, boxes, control, warp / GROUP_WARPS, warp % GROUP_WARPS};
        if (threadIdx.x == THREADS - 1) {
            prefetch(maps.a);
            prefetch(maps.x);
            prefetch(maps.y);
        }
        control.ring.open(CONSUMING_WARPS);
        if (warp < CONSUMING_WARPS)
            gather.consume();
        else
            gather.produce(tiles, tickets);
    }
}

template <typename Gather> int64_t count_tiles(const Product &product) {
    return divide_up(product.rows, Gather::ROWS) * divide_up(product.cols, Gather::COLS);
}

template <typename Gather> void launch_tiles(Task *task, const Product &product) {
    Shape a = {product.offsets ? product.blocks * product.side : product.rows, product.a_pitch};
    Maps maps = {
        map_matrix(task, product.a, a, {Gather::ROWS, Gather::DEPTH}),
        map_matrix(task, product.x, {product.inner, product.cols}, {Gather::DEPTH, BOX_COLS}),
        map_matrix(task, product.y, {product.rows, product.cols}, {Gather::OUT_ROWS, BOX_COLS})};
    int64_t tiles = count_tiles<Gather>(product);
    launch(task, multiply_gathered<Gather>,
           {std::min<int64_t>(tiles, task->stream->multiprocessors), THREADS,
            shared_bytes_for<typename Gather::Boxes>},
           product, maps, unsigned(tiles), reinterpret_cast<unsigned *>(task->stream->tally));
}

template <typename Gather> Offer offer_of(Task *task, const Product &product) {
    if (!has_body<multiply_gathered<Gather>>(task))
        return {};
    double stage_clocks = std::max(Gather::STAGE_BYTES / BYTES_A_CLOCK, LEAST_STAGE_CLOCKS);
    return {launch_tiles<Gather>, clocks_for_tiles(task, count_tiles<Gather>(product),
                                                   product.terms() / Gather::DEPTH * stage_clocks)};
}

// Wide tiles read A least often. Narrow ones serve where wide ones would leave half of the GPU
// idle.
template <typename T, int ROWS> Offer offer_with_rows(Task *task, const Product &product) {
    using Wide = Gather<T, ROWS, std::min(MOST_GROUP_BOXES, MOST_GROUP_ROWS / ROWS)>;
    bool is_narrow = 2 * product.cols <= Wide::COLS ||
                     2 * count_tiles<Wide>(product) <= task->stream->multiprocessors;
    return is_narrow ? offer_of<Gather<T, ROWS, 1>>(task, product) : offer_of<Wide>(task, product);
}

} // namespace gather

template <typename T> Offer gather_offer(Task *task, const Product &product) {
    using namespace gather;
    return !suits_hopper(product)    ? Offer{}
           : product.side % 128 == 0 ? offer_with_rows<T, 128>(task, product)
           : product.side % 64 == 0  ? offer_with_rows<T, 64>(task, product)
           : product.side % 32 == 0  ? offer_with_rows<T, 32>(task, product)
                                     : offer_with_rows<T, 16>(task, product);
}

template Offer gather_offer<__half>(Task *, const Product &);
template Offer gather_offer<__nv_bfloat16>(Task *, const Product &);

} // namespace blocks
