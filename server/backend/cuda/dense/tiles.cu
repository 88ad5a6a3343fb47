// y = A x over the layout of tiles.cuh. A warp takes a tile. Each lane sums its run up to every row
// end, and a scan over the lanes completes the rows that span several runs. A second kernel
// completes those that span several tiles.
#include "server/backend/cuda/dense/tiles.cuh"

namespace dense {
namespace {

constexpr unsigned THREADS = 128, WARPS = THREADS / WARP;
constexpr unsigned FEW_TILES = 4; // one thread adds up a row that spans no more

// A tile's parts of the rows that it shares: up to its first row end, and after its last.
template <typename S> struct Edges { S head, tail; };

// The sum of `tail` over this lane and those before it, back to the nearest in which a row ends.
template <typename S> DEVICE S sum_since_row_end(S tail, bool has_end) {
    unsigned behind =
        min(__clz(__ballot_sync(ALL_LANES, has_end) << (WARP - 1 - lane_id())), lane_id());
#pragma unroll
    for (unsigned distance = 1; distance < WARP; distance *= 2)
        if (S before = from_lane(tail, lane_id() - distance); distance <= behind)
            tail = tail + before;
    return tail;
}

// Enough to have all of a run's loads in flight at once.
template <typename T, typename Held> constexpr unsigned registers() {
    return 24 + RUN * (sizeof(Sum<T>) + sizeof(Held) / 2 * 2) / sizeof(int) / 8 * 8;
}

template <typename T, typename Held>
__global__
__maxnreg__((registers<T, Held>())) void multiply_tiles(Tiles tiles, const T *first_value,
                                                        bool conjugate, const T *x, Result<T> y,
                                                        Edges<Sum<T>> *edges, Direction direction) {
    using S = Sum<T>;
    follow_previous_kernel();
    unsigned tile = direction.block() * WARPS + warp_id(), lane = lane_id();
    if (tile >= tiles.count)
        return;
    Streaming stream(tiles.count * TILE * (sizeof(Held) + sizeof(uint16_t)));
    TileInfo info = load(static_cast<const TileInfo *>(tiles.infos) + tile);
    const Head *head = static_cast<const Head *>(tiles.heads) + tile;
    unsigned page = __ldg(head->pages + lane) * PAGE, row_ends = __ldg(head->row_ends + lane);
    Halves lows = stream.pack<Halves>(tiles.lows, tile * WARP + lane);

    constexpr unsigned N = IS_CONSTANT<Held> ? RUN : PER_PACK<Held>;
    Pack<Held, N> values[RUN / N] = {};
    if constexpr (!IS_CONSTANT<Held>)
#pragma unroll
        for (unsigned i = 0; i < RUN / N; i++)
            values[i] = stream.pack<Pack<Held, N>>(tiles.values, pack_place<Held>(tile, i));

    __syncwarp(); // the loads above must start before anything waits for `info`

    int cols[RUN]; // negative in a vacant slot
    page = lane == VACANT_PAGE ? NO_COLUMN : page;
#pragma unroll
    for (unsigned j = 0; j < RUN; j++)
        cols[j] = from_lane(page, lows.of[j] / PAGE) | lows.of[j] % PAGE;
    if (info.highs != NO_HIGHS) {
        Halves highs = stream.pack<Halves>(tiles.highs, info.highs * WARP + lane);
#pragma unroll
        for (unsigned j = 0; j < RUN; j++)
            cols[j] = unsigned(highs.of[j]) << 16 | lows.of[j];
    }
    T xs[RUN];
#pragma unroll
    for (unsigned j = 0; j < RUN; j++)
        xs[j] = load(x + unsigned(max(cols[j], 0)));

    S *sums = reinterpret_cast<S *>(dynamic_shared()) + warp_id() * tiles.most_rows;
    Scan<unsigned> rows = warp_scan(unsigned(__popc(row_ends)));
    S sum = {}, *next = sums + rows.before;
#pragma unroll
    for (unsigned j = 0; j < RUN; j++) {
        S a = held_value(values[j / N].of[j % N], first_value);
        add_product(sum, conjugated_if(conjugate, a), cols[j] < 0 ? S{} : as<S>(xs[j]));
        if (row_ends >> j & 1) {
            *next++ = sum;
            sum = {};
        }
    }
    sum = sum_since_row_end(sum, row_ends);
    if (S carried = from_lane(sum, lane - 1); row_ends && lane > 0)
        sums[rows.before] = sums[rows.before] + carried;
    __syncwarp();

    if (edges && lane == WARP - 1)
        edges[tile] = {info.tiles_back ? sums[0] : S{}, sum};
    for (unsigned i = lane + (info.tiles_back != 0); i < rows.total; i += WARP)
        y.template put_pack<1>(info.first_row + i, {sums[i]});
}

// A thread for each tile finishes the row that began before it and ends in it.
template <typename T>
__global__ void join_tiles(Tiles tiles, const Edges<Sum<T>> *edges, Result<T> y) {
    using S = Sum<T>;
    unsigned tile = blockIdx.x * THREADS + threadIdx.x;
    TileInfo info =
        tile < tiles.count ? load(static_cast<const TileInfo *>(tiles.infos) + tile) : TileInfo{};
    follow_previous_kernel(); // the layout is older than that
    S sum = info.tiles_back ? edges[tile].head : S{};
#pragma unroll
    for (unsigned back = 1; back <= FEW_TILES; back++)
        if (back <= info.tiles_back)
            sum = sum + edges[tile - back].tail;
    for (unsigned lanes = __ballot_sync(ALL_LANES, info.tiles_back > FEW_TILES); lanes;
         lanes &= lanes - 1) {
        unsigned owner = __ffs(lanes) - 1, last = from_lane(tile, owner),
                 farthest = from_lane(info.tiles_back, owner);
        S rest = {};
#pragma unroll 4
        for (unsigned back = FEW_TILES + 1 + lane_id(); back <= farthest; back += WARP)
            rest = rest + edges[last - back].tail;
        rest = sum_across(rest, 1, WARP);
        if (lane_id() == owner)
            sum = sum + rest;
    }
    if (info.tiles_back)
        y.template put_pack<1>(info.first_row, {sum});
}

} // namespace
} // namespace dense

void tiles_multiply(Task *task, const Spmm *product, const Tiles *tiles) {
    using namespace dense;
    with_held_type(product->y.values.type, tiles->holding, [&](auto zero, auto held) {
        using T = decltype(zero);
        Result<T> y(product->y, product->scaling);
        Edges<Sum<T>> *edges = nullptr;
        if (tiles->has_split_rows)
            edges = static_cast<decltype(edges)>(task->scratch(task, tiles->count * sizeof *edges));
        const T *x = static_cast<const T *>(product->x.values.data);
        launch(task, multiply_tiles<T, decltype(held)>,
               overlapping(task, {divide_up(tiles->count, WARPS), THREADS,
                                  WARPS * tiles->most_rows * sizeof(Sum<T>)}),
               *tiles, static_cast<const T *>(product->a.values.data), product->conjugate_a, x, y,
               edges, Direction(task));
        if (edges)
            launch(task, join_tiles<T>, {divide_up(tiles->count, THREADS), THREADS, 0, true},
                   *tiles, edges, y);
        task->drop(task, edges);
    });
}
