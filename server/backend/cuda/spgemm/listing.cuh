// What the kernels that classify rows share: lists, sums, and the choice of a class of block.
#pragma once

#include "server/backend/cuda/spgemm/hash.cuh"
#include "server/backend/cuda/spgemm/spread.cuh"

namespace spgemm {

constexpr unsigned CLASSIFY_THREADS = 256;
constexpr unsigned GROUP = 8, GROUPS_PER_BLOCK = CLASSIFY_THREADS / GROUP; // lanes for a short row

// Adds each thread's row to its bin's list, keeping the block's rows together and nearly in order.
template <typename Index> DEVICE void list_rows(const Plan<Index> &plan, int bin, Index row) {
    __shared__ unsigned counts[BIN_COUNT];
    __shared__ Index firsts[BIN_COUNT];
    if (threadIdx.x < BIN_COUNT)
        counts[threadIdx.x] = 0;
    __syncthreads();
    unsigned peers = __match_any_sync(ALL_LANES, bin), leader = __ffs(peers) - 1, place = 0;
    if (bin != NO_BIN && lane_id() == leader)
        place = atomicAdd(counts + bin, __popc(peers));
    place = from_lane(place, leader) + bits_below(peers, lane_id());
    __syncthreads();
    if (threadIdx.x < BIN_COUNT && counts[threadIdx.x])
        firsts[threadIdx.x] = Index(atomicAdd(plan.tally->rows + threadIdx.x, counts[threadIdx.x]));
    __syncthreads();
    if (bin != NO_BIN)
        plan.list(bin)[firsts[bin] + place] = row;
}

// Adds the block's amounts to a counter, and gives what it held before this thread's.
template <typename Amount>
DEVICE unsigned long long reserve(unsigned long long *counter, Amount amount) {
    __shared__ unsigned long long first;
    Scan<Amount> scan = block_scan(amount);
    if (threadIdx.x == 0)
        first = scan.total ? atomicAdd(counter, scan.total) : 0;
    __syncthreads();
    return first + scan.before;
}

// The same, for a caller that needs no answer and so need not wait for one.
template <typename Amount> DEVICE void add_up(unsigned long long *counter, Amount amount) {
    Amount total = block_scan(amount).total;
    if (threadIdx.x == 0 && total)
        atomicAdd(counter, total);
}

// Each group of lanes has a row. Calls visit(width, row) with groups for the short ones, and then
// with the whole warp for each long one, and gives each group the result for its own.
template <typename Index, typename Visit> DEVICE auto visit_rows(Extent<Index> row, Visit visit) {
    constexpr unsigned LONG_ROW = 16 * GROUP;
    bool is_long = row.length > LONG_ROW;
    auto result = visit(std::integral_constant<unsigned, GROUP>(),
                        Extent<Index>{row.begin, is_long ? 0 : row.length});
    for (unsigned leaders = __ballot_sync(ALL_LANES, is_long && lane_id() % GROUP == 0); leaders;
         leaders &= leaders - 1) {
        unsigned leader = __ffs(leaders) - 1;
        auto theirs =
            visit(std::integral_constant<unsigned, WARP>(),
                  Extent<Index>{from_lane(row.begin, leader), from_lane(row.length, leader)});
        if (lane_id() / GROUP == leader / GROUP)
            result = theirs;
    }
    return result;
}

// The smallest class of block that has the memory, and threads enough for the work; else NO_BIN.
DEVICE int block_bin(const Limits &limits, size_t bytes, unsigned value_bytes, unsigned work) {
    int bin = NO_BIN;
#pragma unroll
    for (int size = BLOCK_CLASSES - 1; size >= 0; size--) {
        BlockClass block = limits.block[size];
        if (limits.block_classes >> size & 1 &&
            bytes + spread_bytes(block.threads, sizeof(unsigned), value_bytes) <=
                block.shared_bytes &&
            (bin == NO_BIN || work <= block.threads * limits.work_per_thread))
            bin = BIN_BLOCK + size;
    }
    return bin;
}

DEVICE bool suits_a_warp(const Limits &limits, const RowPlan &row, unsigned lists) {
    return row.span < HASH_MAX_SPAN && lists + row.products / WARP <= limits.warp_steps;
}

} // namespace spgemm
