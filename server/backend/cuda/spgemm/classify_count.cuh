// The kernels that choose each row's path, and list the rows for count.
#pragma once

#include "server/backend/cuda/spgemm/bitmap.cuh"
#include "server/backend/cuda/spgemm/merge.cuh"
#include "server/backend/cuda/spgemm/pack.cuh"
#include "server/backend/cuda/spgemm/sort.cuh"
#include "server/backend/cuda/tally.cuh"

namespace spgemm {

constexpr unsigned MEASURE_RESIDENT = 5;

// A thread for each row looks at the lengths of B's rows alone. It counts a merged row on the spot.
static __global__ void __launch_bounds__(CLASSIFY_THREADS)
    triage(const Plan<unsigned> plan, const Limits limits) {
    unsigned row = blockIdx.x * CLASSIFY_THREADS + threadIdx.x;
    Extent<unsigned> a_row = row < plan.rows ? plan.a_row(row) : Extent<unsigned>{};
    unsigned products = 0, longest = 0;
    bool is_heavy = a_row.length > WARP;
    for (unsigned first = 0; first < a_row.length && !is_heavy; first += MERGE_MAX_LISTS) {
#pragma unroll
        for (unsigned k = first; k < first + MERGE_MAX_LISTS; k++) {
            unsigned length = k < a_row.length ? plan.b_entries(a_row.begin + k).length : 0;
            products += length;
            longest = max(longest, length);
        }
        is_heavy = products - longest > SORT_MAX_PRODUCTS || longest > SORT_MAX_LONG_ROW;
    }
    Path path =
        is_heavy ? BY_WORDS
        : !products || (a_row.length <= MERGE_MAX_LISTS && products <= limits.merge_products)
            ? MERGE
            : SORT;

    unsigned count =
        count_by_merging(plan, {a_row.begin, path == MERGE && products ? a_row.length : 0});
    if (row <= plan.rows) {
        plan.paths[row] = path;
        plan.counts[row] = count;
    }
    add_up(&plan.tally->entries, count);
    if (__syncthreads_or(path != MERGE)) {
        list_rows(plan,
                  path == SORT                     ? BIN_SORT
                  : !is_heavy                      ? NO_BIN
                  : a_row.length > limits.long_row ? BIN_LONG
                                                   : BIN_HEAVY,
                  row);
        add_up(&plan.tally->heavy_entries, is_heavy ? a_row.length : 0);
    }
}

template <typename Index> DEVICE Shape<Index> operator+(Shape<Index> x, Shape<Index> y) {
    return {x.products + y.products, x.words + y.words, min(x.first_word, y.first_word),
            max(x.last_word, y.last_word)};
}

template <unsigned WIDTH, typename Index>
DEVICE Shape<Index> measure_row(const Plan<Index> &plan, Extent<Index> a_row) {
    Shape<Index> sum = {0, 0, NONE, 0};
#pragma unroll 4
    for (Index k = lane_id() % WIDTH; k < a_row.length; k += WIDTH)
        sum = sum + plan.b_shape(a_row.begin + k);
#pragma unroll
    for (unsigned distance = WIDTH / 2; distance; distance /= 2) {
        auto theirs = [&](auto value) { return __shfl_xor_sync(ALL_LANES, value, distance); };
        sum = sum + Shape<Index>{theirs(sum.products), theirs(sum.words), theirs(sum.first_word),
                                 theirs(sum.last_word)};
    }
    return sum;
}

// The block's warps share the row. Thread 0 gets its shape, and the rest an empty one.
template <typename Index>
DEVICE Shape<Index> measure_long_row(const Plan<Index> &plan, Extent<Index> a_row) {
    constexpr unsigned WARPS = CLASSIFY_THREADS / WARP;
    __shared__ Shape<Index> parts[WARPS];
    Index share = divide_up(a_row.length, WARPS), skipped = min(a_row.length, share * warp_id());
    Shape<Index> part =
        measure_row<WARP>(plan, {a_row.begin + skipped, min(share, a_row.length - skipped)});
    if (lane_id() == 0)
        parts[warp_id()] = part;
    __syncthreads();
    for (unsigned warp = 1; warp < WARPS; warp++)
        part = part + parts[warp];
    return threadIdx.x == 0 ? part : Shape<Index>{};
}

// How many of a row's words are distinct is not known yet. If the rows of B are short, it is
// worth a guess that they fit a hash table.
DEVICE int count_bin(const Limits &limits, const RowPlan &row, unsigned lists) {
    unsigned most_words = min(row.words, row.span);
    if (suits_a_warp(limits, row, lists) &&
        (most_words <= HASH_MAX_WORDS || row.words / WARP <= lists))
        return BIN_HASH;
    size_t top_bytes = tops_for(row.span) * sizeof(Top);
    int bin = counts_directly(row) ? block_bin(limits, row.span * sizeof(unsigned), 0, row.words)
                                   : NO_BIN;
    if (bin == NO_BIN)
        bin = block_bin(limits, top_bytes + most_words * sizeof(Word), 0, row.words);
    if (bin == NO_BIN)
        bin = block_bin(limits, top_bytes, 0, NONE);
    return bin == NO_BIN ? BIN_GENERAL : bin;
}

// Each thread has a row, or else a shape without products.
template <typename Index>
DEVICE void list_for_count(const Plan<Index> &plan, const Limits &limits, Index row, Index lists,
                           Shape<Index> shape) {
    bool is_mine = shape.products;
    RowPlan row_plan = {0, shape.first_word, shape.last_word - shape.first_word + 1,
                        unsigned(min(shape.words, Index(NONE))),
                        unsigned(min(shape.products, Index(NONE)))};
    unsigned most_words = is_mine ? min(row_plan.words, row_plan.span) : 0;
    int bin = !is_mine           ? NO_BIN
              : is_wide<Index>() ? BIN_GENERAL
                                 : count_bin(limits, row_plan, unsigned(lists));
    row_plan.saved = reserve(&plan.tally->saved_words, Index(most_words));
    if (is_mine)
        plan.row_plans[row] = row_plan;
    if (bin == BIN_HASH && most_words > HASH_MAX_WORDS)
        plan.tally->guesses = 1;
    list_rows(plan, bin, row);
}

// Sums the shapes of B's rows for each heavy row; with 64-bit indices every row is one.
template <typename Index>
__global__ void __launch_bounds__(CLASSIFY_THREADS, MEASURE_RESIDENT)
    measure(Plan<Index> plan, const Limits limits, const Post post) {
    Index count = is_wide<Index>() ? plan.rows : Index(plan.tally->rows[BIN_HEAVY]);
    if (!is_worth_packing(plan, plan.tally->heavy_entries))
        plan.b_words = nullptr;
    unsigned long long products = 0, words = 0;
    auto finish = [&](Index row, Index lists, Shape<Index> shape) {
        list_for_count(plan, limits, row, lists, shape);
        products += shape.products;
        words += shape.words;
    };
    // These go to the last blocks, which have the least else to do.
    for (Index item = gridDim.x - 1 - blockIdx.x, end = Index(plan.tally->rows[BIN_LONG]);
         item < end; item += gridDim.x) {
        Index row = plan.list(BIN_LONG)[item];
        Extent<Index> a_row = plan.a_row(row);
        finish(row, a_row.length, measure_long_row(plan, a_row));
    }

    // With rows to spare, each group measures several before the block stops to list them.
    unsigned turns = unsigned(min(Index(GROUP), count / (gridDim.x * GROUPS_PER_BLOCK) + 1));
    unsigned own_turn = threadIdx.x % GROUP, per_block = turns * GROUPS_PER_BLOCK;
    for (Index first = blockIdx.x * per_block; first < count; first += gridDim.x * per_block) {
        Index item = first + threadIdx.x / GROUP * turns + own_turn;
        bool has_row = own_turn < turns && item < count;
        Index row = is_wide<Index>() || !has_row ? item : plan.list(BIN_HEAVY)[item];
        Extent<Index> a_row = has_row ? plan.a_row(row) : Extent<Index>{};
        Shape<Index> shape = {};
        for (unsigned turn = 0; turn < turns; turn++) {
            Shape<Index> measured = visit_rows(
                from_lane(a_row, lane_id() - own_turn + turn),
                [&](auto width, auto part) { return measure_row<width.value>(plan, part); });
            shape = turn == own_turn ? measured : shape;
        }
        finish(row, a_row.length, shape);
    }
    if (__syncthreads_or(products != 0)) {
        add_up(&plan.tally->products, products);
        add_up(&plan.tally->words, words);
    }
    post.send();
}

} // namespace spgemm
