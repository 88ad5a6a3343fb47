// Builds the layout of tiles.cuh: one pass finds what each tile needs, and a second fills it.
#include "server/backend/cuda/dense/tiles.cuh"

namespace dense {
namespace {

constexpr unsigned THREADS = 256, NO_ENTRY = ~0u;

struct Survey {
    unsigned long long tiles_with_highs, most_rows, has_split_rows;
};

struct Source {
    unsigned rows, slots;
    const unsigned *offsets, *indices;
    const unsigned *starts; // each row's first slot
};

__global__ void count_slots(Source a, unsigned *counts) {
    unsigned row = blockIdx.x * THREADS + threadIdx.x;
    if (row <= a.rows)
        counts[row] = row < a.rows ? max(a.offsets[row + 1] - a.offsets[row], 1u) : 0;
}

// The row in [low, high) that has a slot.
DEVICE unsigned row_of(const Source &a, unsigned slot, unsigned low, unsigned high) {
    while (high - low > 1) {
        unsigned middle = low + (high - low) / 2;
        (a.starts[middle] <= slot ? low : high) = middle;
    }
    return low;
}

__global__ void place_tiles(Source a, TileInfo *infos) {
    unsigned tile = blockIdx.x * THREADS + threadIdx.x;
    if (tile >= divide_up(a.slots, TILE))
        return;
    unsigned row = row_of(a, tile * TILE, 0, a.rows);
    bool ends_here = a.starts[row + 1] - tile * TILE <= TILE;
    infos[tile] = {row, ends_here ? tile - a.starts[row] / TILE : 0, NO_HIGHS};
}

// A lane's slots.
struct Run {
    unsigned entries[RUN], cols[RUN], row_ends = 0;

    DEVICE Run(const Source &a, unsigned tile, unsigned first_row) {
        unsigned slot = tile * TILE + lane_id() * RUN;
        unsigned row = row_of(a, slot, first_row, min(first_row + TILE, a.rows));
#pragma unroll
        for (unsigned j = 0; j < RUN; j++, slot++) {
            entries[j] = NO_ENTRY;
            if (slot >= a.slots)
                continue;
            unsigned entry = a.offsets[row] + (slot - a.starts[row]);
            if (entry < a.offsets[row + 1])
                entries[j] = entry;
            if (slot + 1 == a.starts[row + 1]) {
                row_ends |= 1 << j;
                row++;
            }
        }
#pragma unroll
        for (unsigned j = 0; j < RUN; j++)
            cols[j] = entries[j] == NO_ENTRY ? NO_COLUMN : a.indices[entries[j]];
    }

    // Gives the tile's pages to the lanes in turn, and the slots their 16 bits, if that can be
    // done.
    DEVICE bool find_pages(uint16_t &own_page, Halves &lows) const {
        constexpr unsigned NONE = NO_COLUMN / PAGE;
        own_page = 0;
#pragma unroll
        for (unsigned j = 0; j < RUN; j++)
            lows.of[j] = VACANT_PAGE * PAGE;
        for (unsigned number = 0, least = 0;; number++) {
            unsigned page = NONE;
#pragma unroll
            for (unsigned j = 0; j < RUN; j++)
                page = cols[j] / PAGE >= least ? min(page, cols[j] / PAGE) : page;
            page = __reduce_min_sync(ALL_LANES, page);
            if (page > UINT16_MAX || number == VACANT_PAGE)
                return page == NONE;
            own_page = lane_id() == number ? page : own_page;
#pragma unroll
            for (unsigned j = 0; j < RUN; j++)
                lows.of[j] = cols[j] / PAGE == page ? number * PAGE + cols[j] % PAGE : lows.of[j];
            least = page + 1;
        }
    }
};

DEVICE void raise_to(unsigned long long *most, unsigned value) {
    if (value > *static_cast<volatile unsigned long long *>(most))
        atomicMax(most, value);
}

__global__ void survey_tiles(Source a, TileInfo *infos, Survey *survey) {
    unsigned tile = blockIdx.x * (THREADS / WARP) + warp_id();
    if (tile >= divide_up(a.slots, TILE))
        return;
    Run run(a, tile, infos[tile].first_row);
    uint16_t page;
    Halves lows;
    bool has_pages = run.find_pages(page, lows);
    unsigned rows = __reduce_add_sync(ALL_LANES, __popc(run.row_ends));
    if (lane_id() != 0)
        return;
    if (!has_pages)
        infos[tile].highs = atomicAdd(&survey->tiles_with_highs, 1);
    raise_to(&survey->most_rows, rows);
    raise_to(&survey->has_split_rows, infos[tile].tiles_back != 0);
}

template <typename T, typename Held>
__global__ void fill_tiles(Source a, const T *values, Tiles tiles) {
    unsigned tile = blockIdx.x * (THREADS / WARP) + warp_id();
    if (tile >= tiles.count)
        return;
    TileInfo info = static_cast<const TileInfo *>(tiles.infos)[tile];
    Run run(a, tile, info.first_row);
    Head &head = static_cast<Head *>(tiles.heads)[tile];
    uint16_t page = 0;
    Halves lows, highs;
    if (info.highs == NO_HIGHS) {
        run.find_pages(page, lows);
    } else {
#pragma unroll
        for (unsigned j = 0; j < RUN; j++)
            lows.of[j] = run.cols[j], highs.of[j] = run.cols[j] >> 16;
        static_cast<Halves *>(tiles.highs)[info.highs * WARP + lane_id()] = highs;
    }
    head.pages[lane_id()] = page;
    head.row_ends[lane_id()] = run.row_ends;
    static_cast<Halves *>(tiles.lows)[tile * WARP + lane_id()] = lows;

    if constexpr (!IS_CONSTANT<Held>) {
        constexpr unsigned N = PER_PACK<Held>;
#pragma unroll
        for (unsigned i = 0; i < RUN / N; i++) {
            Pack<Held, N> pack = {};
#pragma unroll
            for (unsigned j = 0; j < N; j++)
                if (unsigned entry = run.entries[i * N + j]; entry != NO_ENTRY)
                    pack.of[j] = as<Held>(values[entry]);
            static_cast<Pack<Held, N> *>(tiles.values)[pack_place<Held>(tile, i)] = pack;
        }
    }
}

Source number_slots(Task *task, const Csr &a) {
    auto *starts = static_cast<unsigned *>(task->scratch(task, (a.rows + 1) * sizeof(unsigned)));
    Source source = {unsigned(a.rows), 0, static_cast<const unsigned *>(a.offsets.data),
                     static_cast<const unsigned *>(a.indices.data), starts};
    launch(task, count_slots, {divide_up(a.rows + 1, THREADS), THREADS}, source, starts);
    source.slots = scan_to_total(task, starts, a.rows);
    return source;
}

} // namespace
} // namespace dense

Tiles tiles_build(Task *task, const Csr *a, Holding holding) {
    using namespace dense;
    Source source = number_slots(task, *a);
    Tiles tiles = {divide_up(source.slots, TILE)};
    auto *infos = static_cast<TileInfo *>(task->keep(task, tiles.count * sizeof(TileInfo)));
    if (!infos)
        return {};
    auto *counters = tally_as<Survey>(task);
    Grid warp_a_tile = {divide_up(tiles.count, THREADS / WARP), THREADS};
    launch(task, place_tiles, {divide_up(tiles.count, THREADS), THREADS}, source, infos);
    launch(task, survey_tiles, warp_a_tile, source, infos, counters);
    Survey survey = read_tally<Survey>(task);

    tiles.infos = infos;
    tiles.most_rows = int(survey.most_rows);
    tiles.has_split_rows = survey.has_split_rows;
    tiles.holding = holding;
    tiles.heads = task->keep(task, tiles.count * sizeof(Head));
    tiles.lows = task->keep(task, tiles.count * WARP * sizeof(Halves));
    tiles.highs = task->keep(task, survey.tiles_with_highs * WARP * sizeof(Halves));
    with_held_type(a->values.type, tiles.holding, [&](auto zero, auto held) {
        using T = decltype(zero);
        if (tiles.holding != HOLDS_CONSTANT)
            tiles.values = task->keep(task, tiles.count * TILE * sizeof held);
        launch(task, fill_tiles<T, decltype(held)>, warp_a_tile, source,
               static_cast<const T *>(a->values.data), tiles);
    });
    return tiles;
}
