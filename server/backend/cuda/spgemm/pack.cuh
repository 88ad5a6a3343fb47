// Rewrites B's rows as words, so that count has fewer items to handle, and finds its twin rows.
#pragma once

#include "server/backend/cuda/spgemm/listing.cuh"

namespace spgemm {

// Packing B pays only if its rows will be read as words often enough.
template <typename Index>
__host__ __device__ bool is_worth_packing(const Plan<Index> &plan,
                                          unsigned long long heavy_entries) {
    return heavy_entries >= plan.b_rows;
}

// The bits of a word differ, so its mask is the difference of two running sums of bits.
template <unsigned WIDTH>
DEVICE unsigned pack_row(const Plan<unsigned> &plan, Extent<unsigned> row) {
    constexpr unsigned STEPS = WIDTH == WARP ? 8 : 4; // whose loads are in flight together
    unsigned lane = lane_id() % WIDTH, first_lane = lane_id() - lane, words = 0, carried = 0;
    for (unsigned first = lane; __any_sync(ALL_LANES, first < row.length); first += STEPS * WIDTH) {
        unsigned cols[STEPS + 1];
#pragma unroll
        for (unsigned step = 0, i = first; step <= STEPS; step++, i += WIDTH)
            cols[step] = i < row.length ? __ldg(plan.b_cols + row.begin + i) : NONE;
#pragma unroll
        for (unsigned step = 0; step < STEPS && __any_sync(ALL_LANES, cols[step] != NONE); step++) {
            Word word = word_of(cols[step]);
            unsigned next =
                from_lane(lane ? cols[step] : cols[step + 1], first_lane + (lane + 1) % WIDTH);
            bool is_last = word_of(next).index != word.index;
            unsigned lasts =
                __ballot_sync(ALL_LANES, is_last) >> first_lane & ALL_LANES >> (WARP - WIDTH);
            unsigned earlier = lasts & ~(ALL_LANES << lane),
                     sum = carried + running_sum<WIDTH>(word.mask);
            unsigned sum_before = from_lane(sum, first_lane + 31 - __clz(earlier));
            word.mask = earlier ? sum - sum_before : sum;
            if (is_last)
                plan.b_words[row.begin + words + __popc(earlier)] = word;
            carried = from_lane(is_last ? 0 : word.mask, first_lane + WIDTH - 1);
            words += __popc(lasts);
        }
    }
    return words;
}

// The row before is as long as this one.
template <unsigned WIDTH>
DEVICE bool differs_from_row_before(const Plan<unsigned> &plan, Extent<unsigned> row) {
    bool differs = false;
#pragma unroll 4
    for (unsigned at = row.begin + lane_id() % WIDTH; at < row.begin + row.length; at += WIDTH)
        differs |= __ldg(plan.b_cols + at) != __ldg(plan.b_cols + (at - row.length));
    return __ballot_sync(ALL_LANES, differs) >> lane_id() / WIDTH * WIDTH &
           ALL_LANES >> (WARP - WIDTH);
}

DEVICE bool is_twin(const Plan<unsigned> &plan, unsigned row, Extent<unsigned> entries) {
    bool may_be = row && entries.length &&
                  plan.b_offsets[row - 1] + entries.length == entries.begin &&
                  plan.b_cols[entries.begin] == plan.b_cols[entries.begin - entries.length];
    if (!__any_sync(ALL_LANES, may_be))
        return false;
    bool differs = visit_rows(may_be ? entries : Extent<unsigned>{}, [&](auto width, auto part) {
        return differs_from_row_before<width.value>(plan, part);
    });
    return may_be && !differs;
}

// A warp's groups take rows from different parts of B, since long rows often come together.
static __global__ void __launch_bounds__(CLASSIFY_THREADS) pack_b(const Plan<unsigned> plan) {
    constexpr unsigned WARPS = CLASSIFY_THREADS / WARP, PARTS = WARP / GROUP;
    if (!is_worth_packing(plan, plan.tally->heavy_entries))
        return;
    unsigned part_rows = divide_up(plan.b_rows, PARTS), twin_entries = 0;
    for (unsigned i = blockIdx.x * WARPS + warp_id(); i < part_rows; i += gridDim.x * WARPS) {
        unsigned row = lane_id() / GROUP * part_rows + i;
        Extent<unsigned> entries =
            row < plan.b_rows ? extent_at(plan.b_offsets, row) : Extent<unsigned>{};
        unsigned words = visit_rows(entries, [&](auto width, Extent<unsigned> part) {
            return pack_row<width.value>(plan, part);
        });
        bool twin = is_twin(plan, row, entries);
        if (row < plan.b_rows && threadIdx.x % GROUP == 0) {
            plan.b_word_extents[row] = {entries.begin, words};
            plan.b_shapes[row] = plan.shape_of(entries, words);
            plan.b_twins[row] = twin;
            twin_entries += twin ? entries.length : 0;
        }
    }
    add_up(&plan.tally->twin_entries, twin_entries);
}

} // namespace spgemm
