// Once every row is counted: lists the rows for fill, and finds where each starts in C.
#pragma once

#include "server/backend/cuda/spgemm/hash_fill.cuh"
#include "server/backend/cuda/spgemm/windows.cuh"
#include "server/backend/cuda/tally.cuh"

namespace spgemm {

DEVICE int fill_bin(const Limits &limits, const RowPlan &row, unsigned lists, unsigned entries,
                    unsigned value_bytes) {
    if (suits_a_warp(limits, row, lists) && entries <= HASH_MAX_ENTRIES &&
        row.words <= HASH_MAX_WORDS) {
        // A sparse table is worth more memory, short of the class that leaves room for fewer warps.
        constexpr unsigned SPARSE_SLOTS = 5, LEAST_SLOTS = 2; // for each word
        unsigned wanted =
            hash_fill_bytes(row.words * SPARSE_SLOTS, entries, value_bytes, limits.hash_depth);
        unsigned least =
            hash_fill_bytes(row.words * LEAST_SLOTS, entries, value_bytes, limits.hash_depth);
#pragma unroll
        for (int size = 0; size < HASH_CLASSES; size++)
            if (limits.hash_classes >> size & 1 &&
                (size == 0 ? wanted : least) <= limits.hash_bytes[size])
                return BIN_HASH + size;
    }
    unsigned windows = window_count(limits, row, lists, entries, value_bytes);
    size_t sum_bytes = size_t(entries) * value_bytes;
    int bin = block_bin(
        limits, PlaceMap<unsigned>::bytes(row.span, row.words, fills_directly(row)) + sum_bytes,
        value_bytes, row.products);
    if (bin == NO_BIN)
        bin = block_bin(limits, PlaceMap<unsigned>::least_bytes(row) + sum_bytes, value_bytes,
                        row.products);
    if (windows && (bin == NO_BIN || row.products / limits.window_products > 1))
        return BIN_SPLIT;
    return bin == NO_BIN ? BIN_GENERAL : bin;
}

template <typename Index>
DEVICE int choose_for_fill(const Plan<Index> &plan, const Limits &limits, Index row, Index entries,
                           unsigned value_bytes) {
    RowPlan row_plan = plan.row_plans[row];
    unsigned lists = unsigned(plan.a_row(row).length);
    int bin = is_wide<Index>() ? BIN_GENERAL
                               : fill_bin(limits, row_plan, lists, unsigned(entries), value_bytes);
    if (bin == BIN_SPLIT)
        atomicAdd(&plan.tally->windows,
                  window_count(limits, row_plan, lists, unsigned(entries), value_bytes));
    if (bin == BIN_GENERAL)
        atomicMax(&plan.tally->most_bytes,
                  PlaceMap<Index>::bytes(row_plan.span, row_plan.words, false));
    return bin;
}

constexpr unsigned MOST_RUNS = 4 * CLASSIFY_THREADS;

// The rows, and one past the last, in runs of whole tiles. The two kernels below give each run a
// block.
template <typename Index> struct Runs {
    Index length;

    DEVICE Index begin() const {
        return blockIdx.x * length;
    }

    DEVICE Index end(const Plan<Index> &plan) const {
        return min(begin() + length, plan.rows + 1);
    }
};

// Without a mailbox, all rows are merged and need no list.
template <typename Index>
__global__ void __launch_bounds__(CLASSIFY_THREADS)
    classify_for_fill(const Plan<Index> plan, const Limits limits, unsigned value_bytes,
                      const Runs<Index> runs, const Post post) {
    unsigned long long sum = 0;
    for (Index row = runs.begin() + threadIdx.x; row - threadIdx.x < runs.end(plan);
         row += CLASSIFY_THREADS) {
        Index entries = row < plan.rows ? plan.counts[row] : 0;
        sum += entries;
        if (!post.mailbox)
            continue;
        bool by_words = row < plan.rows && (is_wide<Index>() || plan.paths[row] == BY_WORDS);
        if (__syncthreads_or(by_words))
            list_rows(plan,
                      by_words && entries ? choose_for_fill(plan, limits, row, entries, value_bytes)
                                          : NO_BIN,
                      row);
    }
    sum = block_scan(sum).total;
    if (threadIdx.x == 0) {
        plan.run_entries[blockIdx.x] = sum;
        if (post.mailbox)
            atomicAdd(&plan.tally->entries, sum);
    }
    post.send();
}

template <typename Index>
__global__ void __launch_bounds__(CLASSIFY_THREADS)
    find_starts(const Plan<Index> plan, const Runs<Index> runs) {
    auto entries_of = [&](Index row) { return row < plan.rows ? plan.counts[row] : 0; };
    Index next = entries_of(runs.begin() + threadIdx.x);
    unsigned long long start = 0;
    for (unsigned run = threadIdx.x; run < blockIdx.x; run += CLASSIFY_THREADS)
        start += plan.run_entries[run];
    start = block_scan(start).total;
    for (Index row = runs.begin() + threadIdx.x; row - threadIdx.x < runs.end(plan);
         row += CLASSIFY_THREADS) {
        unsigned long long entries = next;
        next = entries_of(row + CLASSIFY_THREADS);
        Scan<unsigned long long> scan = block_scan(entries);
        if (row <= plan.rows)
            plan.starts[row] = int64_t(start + scan.before);
        start += scan.total;
    }
}

} // namespace spgemm
