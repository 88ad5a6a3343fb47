// Filling on the bitmap path: a block ranks the row's saved words, and adds each product at its
// place.
#pragma once

#include "server/backend/cuda/spgemm/bitmap.cuh"

namespace spgemm {

// From a column to its place in the row.
template <typename Index> class PlaceMap {
    Top *tops;
    Ranked<Index> *slots;
    unsigned first_word;
    bool is_direct;

    static constexpr __host__ __device__ size_t aligned(size_t size) {
        return divide_up(size, 16) * 16;
    }

  public:
    static constexpr __host__ __device__ size_t bytes(unsigned span, unsigned words, bool direct) {
        return direct ? aligned(span * sizeof *slots)
                      : aligned(tops_for(span) * sizeof(Top)) + aligned(words * sizeof *slots);
    }

    static DEVICE size_t least_bytes(const RowPlan &row) {
        return min(bytes(row.span, 0, true), bytes(row.span, row.words, false));
    }

    DEVICE PlaceMap(char *memory, const RowPlan &row, bool direct)
        : tops(reinterpret_cast<Top *>(memory)),
          slots(
              reinterpret_cast<Ranked<Index> *>(memory + (direct ? 0 : bytes(row.span, 0, false)))),
          first_word(row.first_word), is_direct(direct) {
    }

    // Only the row's own words are ever looked up, so nothing else needs clearing. Writes C's
    // columns too.
    template <typename T>
    DEVICE void build(const Word *saved, unsigned words, const Operands<T> &operands, int64_t out) {
        constexpr unsigned IN_FLIGHT = 8;
        auto *staging =
            reinterpret_cast<ColumnStaging *>(dynamic_shared()) + warp_id(); // spread is idle
        Extent<unsigned> share = warp_share(words);
        auto word_at = [&](unsigned i) {
            return i < share.length ? saved[share.begin + i] : Word{};
        };
        Index bits = 0;
        unsigned last_top = share.length && share.begin
                                ? (saved[share.begin - 1].index - first_word) / WORD_BITS
                                : NONE;
        for (unsigned first = lane_id(); first - lane_id() < share.length;
             first += IN_FLIGHT * WARP) {
            Word loaded[IN_FLIGHT];
#pragma unroll
            for (unsigned i = 0; i < IN_FLIGHT; i++)
                loaded[i] = word_at(first + i * WARP);
#pragma unroll
            for (unsigned i = 0; i < IN_FLIGHT; i++) {
                bits += __popc(loaded[i].mask);
                if (is_direct)
                    continue;
                unsigned top = (loaded[i].index - first_word) / WORD_BITS,
                         on_left = from_lane(top, lane_id() - 1);
                if (loaded[i].mask && top != (lane_id() ? on_left : last_top))
                    tops[top] = {share.begin + first + i * WARP, 0};
                last_top = on_left; // in lane 0, the last lane's
            }
        }
        Word next = word_at(lane_id()), after_next = word_at(WARP + lane_id());
        Index placed = scan_across_warps(warp_scan(bits).total).before;
#pragma unroll 2
        for (unsigned i = lane_id(); i - lane_id() < share.length; i += WARP) {
            Word word = next;
            next = after_next;
            after_next = word_at(i + 2 * WARP);
            unsigned index = word.index - first_word;
            Scan<unsigned> places = warp_scan<unsigned>(__popc(word.mask));
            if (word.mask)
                slots[is_direct ? index : share.begin + i] = {placed + places.before, word.mask};
            if (word.mask && !is_direct)
                atomicOr(&tops[index / WORD_BITS].mask, 1u << index % WORD_BITS);
            operands.put_cols(out + placed, word, places, staging);
            placed += places.total;
        }
    }

    DEVICE Index place_of(Index col) const {
        unsigned index = unsigned(col / WORD_BITS) - first_word;
        return rank_of(slots[is_direct ? index : rank_of(tops[index / WORD_BITS], index)],
                       unsigned(col));
    }
};

// A whole row or a window of one in shared memory, or a whole row in global memory.
enum Residence { SHARED_ROW, SHARED_WINDOW, GLOBAL_ROW };

// What a block computes: some words of a row, and where their entries go.
template <typename Index> struct Stretch {
    Extent<Index> a_row;
    RowPlan row_plan;
    int64_t out;
    Index entries;

    DEVICE Stretch(const Plan<Index> &plan, Index row)
        : a_row(plan.a_row(row)), row_plan(plan.row_plans[row]), out(plan.starts[row]),
          entries(Index(plan.starts[row + 1] - out)) {
    }

    DEVICE static Stretch of_window(const Plan<Index> &plan, Window window) {
        Stretch stretch(plan, window.row);
        RowPlan &part = stretch.row_plan;
        part.saved += window.first_word;
        part.words = window.end_word - window.first_word;
        part.first_word = plan.saved[part.saved].index;
        part.span = plan.saved[part.saved + part.words - 1].index - part.first_word + 1;
        stretch.out += window.first_place;
        stretch.entries = window.end_place - window.first_place;
        return stretch;
    }
};

template <typename T, typename Index, Residence WHERE>
__global__ void __maxnreg__(WHERE != GLOBAL_ROW && sizeof(T) <= 8 ? 48 : 64)
    fill_by_bitmap(const Plan<Index> plan, const Operands<T> operands, int bin, Index count,
                   Pool pool, bool in_order) {
    struct Entry {
        Index col; // and then its place
        T value;
    };
    constexpr bool IS_SHARED = WHERE != GLOBAL_ROW;
    Overlapping overlapping;
    char *memory = pool.begin<!IS_SHARED>(spread_bytes(blockDim.x, sizeof(Index), sizeof(T)));
    for (Index item = blockIdx.x; item < count; item += gridDim.x) {
        const Stretch<Index> stretch = WHERE == SHARED_WINDOW
                                           ? Stretch<Index>::of_window(plan, plan.windows[item])
                                           : Stretch<Index>(plan, plan.list(bin)[item]);
        const auto &a_row = stretch.a_row;
        const RowPlan &row_plan = stretch.row_plan;
        const int64_t out = stretch.out;
        const Index entries = stretch.entries;
        auto list_of = [&](Index k) {
            return WHERE != SHARED_WINDOW
                       ? plan.b_entries(k)
                       : clip<Index>(plan.b_cols, plan.b_entries(k),
                                     row_plan.first_word * WORD_BITS,
                                     (row_plan.first_word + row_plan.span) * WORD_BITS);
        };

        size_t sum_bytes = IS_SHARED ? entries * sizeof(T) : 0;
        bool direct =
            IS_SHARED && PlaceMap<Index>::bytes(row_plan.span, 0, true) + sum_bytes <= pool.bytes;
        PlaceMap<Index> map(memory, row_plan, direct);
        T *sums =
            IS_SHARED
                ? reinterpret_cast<T *>(memory + map.bytes(row_plan.span, row_plan.words, direct))
                : operands.c_values + out;
        // These are on their way while the map is built.
        bool has_list = threadIdx.x < a_row.length;
        Index first_k = a_row.begin + threadIdx.x;
        Extent<Index> first_list = has_list ? list_of(first_k) : Extent<Index>{};
        T first_scale = has_list ? operands.a[first_k] : T{};
        map.build(plan.saved + row_plan.saved, row_plan.words, operands, out);
        block_clear(sums, entries);

        if (in_order)
            add_in_order(
                plan, operands, a_row, row_plan, [&](Index col) { return map.place_of(col); },
                [&](Index place, T term) {
                    if constexpr (IS_SHARED)
                        sums[place] = sums[place] + term;
                    else // this does not wait for memory
                        add_atomically(sums + place, term);
                });
        else
            spread(
                a_row, [&](Index k) { return k == first_k ? first_list : list_of(k); },
                [&](Index k) { return k == first_k ? first_scale : operands.a[k]; },
                [&](Index at) {
                    return Entry{__ldg(plan.b_cols + at), operands.b[at]};
                },
                [&](Entry &entry) { entry.col = map.place_of(entry.col); },
                [&](Entry entry, T scale) {
                    add_atomically(sums + entry.col, scale * entry.value);
                });
        if constexpr (IS_SHARED) {
            for (Index i = threadIdx.x; i < entries; i += blockDim.x)
                store_streaming(operands.c_values + out + i, sums[i]);
            return; // a block for each
        }
    }
}

} // namespace spgemm
