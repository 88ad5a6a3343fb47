// A row that is too large for one block's memory, or too much work for one block, is cut between
// its words into windows of nearly equal bytes. A block then fills each as if it were a row.
#pragma once

#include "server/backend/cuda/spgemm/bitmap_fill.cuh"
#include "server/backend/cuda/spgemm/listing.cuh"

namespace spgemm {

// For the slots and the sums.
DEVICE uint64_t window_bytes(unsigned words, unsigned entries, unsigned value_bytes) {
    return uint64_t(words) * sizeof(Ranked<unsigned>) + uint64_t(entries) * value_bytes;
}

// Gives 0 if windows do not suit the row.
DEVICE unsigned window_count(const Limits &limits, const RowPlan &row, unsigned lists,
                             unsigned entries, unsigned value_bytes) {
    constexpr unsigned LEAST_BYTES = 2048; // twice what one word can take, and more
    constexpr unsigned MOST_SEARCHES_PER_PRODUCT = 4;
    BlockClass block = limits.block[BLOCK_CLASSES - 1];
    size_t fixed_bytes = spread_bytes(block.threads, sizeof(unsigned), value_bytes) +
                         PlaceMap<unsigned>::bytes(row.span, 0, false) + LEAST_BYTES / 2;
    if (fixed_bytes > block.shared_bytes / 4 * 3)
        return 0;
    size_t room = block.shared_bytes - fixed_bytes;
    uint64_t bytes = window_bytes(row.words, entries, value_bytes);
    uint64_t affordable = uint64_t(row.products) * MOST_SEARCHES_PER_PRODUCT / lists;
    uint64_t needed = divide_up(bytes, unsigned(room)),
             wanted = min(row.products / limits.window_products, unsigned(bytes / LEAST_BYTES));
    return needed > affordable ? 0 : unsigned(max(needed, min(wanted, affordable)));
}

// A block for each row. A window ends with the word that takes the row's bytes up to a multiple of
// the share. The tally counts the windows that are taken, and is left zero.
static __global__ void __launch_bounds__(CLASSIFY_THREADS)
    cut_windows(const Plan<unsigned> plan, const Limits limits, unsigned value_bytes,
                unsigned long long total_windows) {
    __shared__ Window *windows;
    unsigned row = plan.list(BIN_SPLIT)[blockIdx.x], entries = plan.counts[row];
    RowPlan row_plan = plan.row_plans[row];
    unsigned count = window_count(limits, row_plan, plan.a_row(row).length, entries, value_bytes);
    if (threadIdx.x == 0) {
        unsigned long long first = atomicAdd(&plan.tally->windows, count);
        if (first + count == total_windows)
            plan.tally->windows = 0;
        windows = plan.windows + first;
        windows->first_word = windows->first_place = 0;
    }
    Extent<unsigned> share = warp_share(row_plan.words);
    const Word *saved = plan.saved + row_plan.saved + share.begin;
    auto bits_at = [&](unsigned i) {
        return i < share.length ? unsigned(__popc(saved[i].mask)) : 0;
    };
    unsigned bits = 0;
#pragma unroll 8
    for (unsigned i = lane_id(); i < share.length; i += WARP)
        bits += bits_at(i);
    unsigned placed = scan_across_warps(__reduce_add_sync(ALL_LANES, bits)).before;

    uint64_t bytes = window_bytes(row_plan.words, entries, value_bytes);
    unsigned window = unsigned(window_bytes(share.begin, placed, value_bytes) * count / bytes);
#pragma unroll 4
    for (unsigned i = lane_id(); i - lane_id() < share.length; i += WARP) {
        unsigned end_word = share.begin + i + 1, end_place = placed + running_sum(bits_at(i));
        uint64_t reached =
            i < share.length ? window_bytes(end_word, end_place, value_bytes) * count : 0;
        for (unsigned past; (past = __ballot_sync(ALL_LANES, reached >= (window + 1) * bytes));
             window++)
            if (lane_id() == unsigned(__ffs(past) - 1)) {
                windows[window].row = row;
                windows[window].end_word = end_word;
                windows[window].end_place = end_place;
                if (window + 1 < count) {
                    windows[window + 1].first_word = end_word;
                    windows[window + 1].first_place = end_place;
                }
            }
        placed = from_lane(end_place, WARP - 1);
    }
}

} // namespace spgemm
