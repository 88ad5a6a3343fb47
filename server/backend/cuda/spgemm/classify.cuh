// The kernels that choose each row's path, and list the rows by bin.
#pragma once

#include "server/backend/cuda/spgemm/bitmap_count.cuh"
#include "server/backend/cuda/spgemm/bitmap_fill.cuh"
#include "server/backend/cuda/spgemm/hash.cuh"
#include "server/backend/cuda/spgemm/merge.cuh"
#include "server/backend/cuda/spgemm/sort.cuh"

namespace spgemm {

constexpr unsigned CLASSIFY_THREADS = 256, MEASURE_RESIDENT = 5;
constexpr unsigned GROUP = 8, GROUPS_PER_BLOCK = CLASSIFY_THREADS / GROUP; // lanes for a short row

enum Sum { SUM_ENTRIES, SUM_SAVED_WORDS };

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
    add_up(plan.tally->sum + SUM_ENTRIES, count);
    if (__syncthreads_or(path != MERGE)) {
        list_rows(plan, path == SORT ? BIN_SORT : is_heavy ? BIN_HEAVY : NO_BIN, row);
        add_up(&plan.tally->heavy_entries, is_heavy ? a_row.length : 0);
    }
}

// Packing B pays only if its rows will be read as words often enough.
template <typename Index>
__host__ __device__ bool is_worth_packing(const Plan<Index> &plan,
                                          unsigned long long heavy_entries) {
    return heavy_entries >= plan.b_rows;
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

// The bits of a word differ, so its mask is the difference of two running sums of bits.
template <unsigned WIDTH>
DEVICE unsigned pack_row(const Plan<unsigned> &plan, Extent<unsigned> row) {
    unsigned lane = lane_id() % WIDTH, first_lane = lane_id() - lane, words = 0, carried = 0;
    auto word_at = [&](unsigned i) {
        return i < row.length ? word_of(__ldg(plan.b_cols + row.begin + i)) : Word{NONE, 0};
    };
    constexpr unsigned AHEAD = WIDTH == WARP ? 6 : 2;
    Word coming[AHEAD];
#pragma unroll
    for (unsigned step = 0; step < AHEAD; step++)
        coming[step] = word_at(lane + step * WIDTH);
#pragma unroll AHEAD
    for (unsigned i = lane; __any_sync(ALL_LANES, i < row.length); i += WIDTH) {
        Word word = coming[0];
#pragma unroll
        for (unsigned step = 1; step < AHEAD; step++)
            coming[step - 1] = coming[step];
        coming[AHEAD - 1] = word_at(i + AHEAD * WIDTH);
        bool is_last = from_lane(lane ? word.index : coming[0].index,
                                 first_lane + (lane + 1) % WIDTH) != word.index;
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
    return words;
}

static __global__ void __launch_bounds__(CLASSIFY_THREADS) pack_b(const Plan<unsigned> plan) {
    if (!is_worth_packing(plan, plan.tally->heavy_entries))
        return;
    for (unsigned first = blockIdx.x * GROUPS_PER_BLOCK; first < plan.b_rows;
         first += gridDim.x * GROUPS_PER_BLOCK) {
        unsigned row = first + threadIdx.x / GROUP;
        Extent<unsigned> entries = {};
        if (row < plan.b_rows)
            entries = {plan.b_offsets[row], plan.b_offsets[row + 1] - plan.b_offsets[row]};
        unsigned words = visit_rows(entries, [&](auto width, Extent<unsigned> part) {
            return pack_row<width.value>(plan, part);
        });
        if (row < plan.b_rows && threadIdx.x % GROUP == 0) {
            plan.b_word_extents[row] = {entries.begin, words};
            plan.b_shapes[row] = plan.shape_of(entries, words);
        }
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

// Each group of lanes has a row. The longest rows are shared among the warps of the block.
template <typename Index>
DEVICE Shape<Index> measure_rows(const Plan<Index> &plan, Extent<Index> a_row) {
    constexpr unsigned WARPS = CLASSIFY_THREADS / WARP, LONGEST_FOR_A_WARP = 8 * WARP;
    __shared__ Extent<Index> long_rows[GROUPS_PER_BLOCK];
    __shared__ Shape<Index> parts[GROUPS_PER_BLOCK][WARPS];
    bool is_long = a_row.length > LONGEST_FOR_A_WARP;
    Shape<Index> shape =
        visit_rows(is_long ? Extent<Index>{} : a_row, [&](auto width, Extent<Index> part) {
            return measure_row<width.value>(plan, part);
        });
    if (threadIdx.x % GROUP == 0)
        long_rows[threadIdx.x / GROUP] = is_long ? a_row : Extent<Index>{};
    if (!__syncthreads_or(is_long))
        return shape;
    for (unsigned groups = __ballot_sync(ALL_LANES, long_rows[lane_id()].length != 0); groups;
         groups &= groups - 1) {
        Extent<Index> row = long_rows[__ffs(groups) - 1];
        Index share = divide_up(row.length, WARPS), skipped = min(row.length, share * warp_id());
        Shape<Index> part =
            measure_row<WARP>(plan, {row.begin + skipped, min(share, row.length - skipped)});
        if (lane_id() == 0)
            parts[__ffs(groups) - 1][warp_id()] = part;
    }
    __syncthreads();
    for (unsigned warp = 0; warp < WARPS && is_long; warp++)
        shape = shape + parts[threadIdx.x / GROUP][warp];
    return shape;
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

// How many of a row's words are distinct is not known yet. If a bitmap would be mostly empty, it is
// worth a guess that they fit a hash table.
DEVICE int count_bin(const Limits &limits, const RowPlan &row, unsigned lists) {
    unsigned most_words = min(row.words, row.span);
    bool direct = counts_directly(row, limits);
    if (suits_a_warp(limits, row, lists) &&
        (most_words <= HASH_MAX_WORDS || ((!direct || limits.guess) && row.words / WARP <= lists)))
        return BIN_HASH;
    size_t top_bytes = tops_for(row.span) * sizeof(Top);
    int bin = direct ? block_bin(limits, row.span * sizeof(unsigned), 0, row.words) : NO_BIN;
    if (bin == NO_BIN)
        bin = block_bin(limits, top_bytes + most_words * sizeof(Word), 0, row.words);
    if (bin == NO_BIN)
        bin = block_bin(limits, top_bytes, 0, NONE);
    return bin == NO_BIN ? BIN_GENERAL : bin;
}

// Sums the shapes of B's rows for each heavy row; with 64-bit indices every row is one.
template <typename Index>
__global__ void __launch_bounds__(CLASSIFY_THREADS, MEASURE_RESIDENT)
    measure(Plan<Index> plan, const Limits limits) {
    constexpr bool IS_WIDE = sizeof(Index) > sizeof(unsigned);
    Index count = IS_WIDE ? plan.rows : Index(plan.tally->rows[BIN_HEAVY]);
    if (!is_worth_packing(plan, plan.tally->heavy_entries))
        plan.b_words = nullptr;
    unsigned long long products = 0, words = 0;
    // With rows to spare, each group measures several before the block stops to list them.
    unsigned turns = unsigned(min(Index(GROUP), count / (gridDim.x * GROUPS_PER_BLOCK) + 1));
    unsigned own_turn = threadIdx.x % GROUP, per_block = turns * GROUPS_PER_BLOCK;
    for (Index first = blockIdx.x * per_block; first < count; first += gridDim.x * per_block) {
        Index item = first + threadIdx.x / GROUP * turns + own_turn;
        bool has_row = own_turn < turns && item < count;
        Index row = IS_WIDE || !has_row ? item : plan.list(BIN_HEAVY)[item];
        Extent<Index> a_row = has_row ? plan.a_row(row) : Extent<Index>{};
        Shape<Index> shape = {};
        for (unsigned turn = 0; turn < turns; turn++) {
            Shape<Index> measured =
                measure_rows(plan, from_lane(a_row, lane_id() - own_turn + turn));
            shape = turn == own_turn ? measured : shape;
        }

        bool is_mine = shape.products;
        RowPlan row_plan = {0, shape.first_word, shape.last_word - shape.first_word + 1,
                            unsigned(min(shape.words, Index(NONE))),
                            unsigned(min(shape.products, Index(NONE)))};
        unsigned most_words = is_mine ? min(row_plan.words, row_plan.span) : 0;
        int bin = !is_mine  ? NO_BIN
                  : IS_WIDE ? BIN_GENERAL
                            : count_bin(limits, row_plan, unsigned(a_row.length));
        row_plan.saved = reserve(plan.tally->sum + SUM_SAVED_WORDS, Index(most_words));
        if (is_mine)
            plan.row_plans[row] = row_plan;
        if (bin == BIN_HASH && most_words > HASH_MAX_WORDS)
            plan.tally->guesses = 1;
        list_rows(plan, bin, row);
        products += is_mine ? shape.products : 0;
        words += is_mine ? shape.words : 0;
    }
    if (plan.b_words) {
        add_up(&plan.tally->products, products);
        add_up(&plan.tally->words, words);
    }
}

DEVICE int fill_bin(const Limits &limits, const RowPlan &row, unsigned lists, unsigned entries,
                    unsigned value_bytes) {
    if (suits_a_warp(limits, row, lists) && entries <= HASH_MAX_ENTRIES &&
        row.words <= HASH_MAX_WORDS) {
        // A sparse table is worth more memory, short of the class that leaves room for fewer warps.
        constexpr unsigned SPARSE_SLOTS = 5, LEAST_SLOTS = 2; // for each word
        unsigned wanted = hash_fill_bytes(row.words * SPARSE_SLOTS, entries, value_bytes);
        unsigned least = hash_fill_bytes(row.words * LEAST_SLOTS, entries, value_bytes);
#pragma unroll
        for (int size = 0; size < HASH_CLASSES; size++)
            if (limits.hash_classes >> size & 1 &&
                (size == 0 ? wanted : least) <= limits.hash_bytes[size])
                return BIN_HASH + size;
    }
    size_t map_bytes = PlaceMap<unsigned>::bytes(row.span, row.words, fills_directly(row, limits));
    size_t least_bytes = PlaceMap<unsigned>::least_bytes(row);
    size_t sum_bytes = size_t(entries) * value_bytes;
    int bin = block_bin(limits, map_bytes + sum_bytes, value_bytes, row.products);
    if (bin == NO_BIN)
        bin = block_bin(limits, least_bytes + sum_bytes, value_bytes, row.products);
    if (bin != NO_BIN && entries < limits.spill_from)
        return bin;
    return block_bin(limits, least_bytes, value_bytes, NONE) != NO_BIN ? BIN_SPILL : BIN_GENERAL;
}

// Once every row is counted: adds up the entries, and lists rows by the memory that they now need.
template <typename Index>
__global__ void __launch_bounds__(CLASSIFY_THREADS)
    classify_for_fill(const Plan<Index> plan, const Limits limits, unsigned value_bytes) {
    constexpr bool IS_WIDE = sizeof(Index) > sizeof(unsigned);
    Index row = Index(blockIdx.x) * CLASSIFY_THREADS + threadIdx.x;
    Path path = row >= plan.rows ? MERGE : IS_WIDE ? BY_WORDS : plan.paths[row];
    if (!__syncthreads_or(path != MERGE))
        return;
    Index entries = path == MERGE ? 0 : plan.counts[row];
    int bin = NO_BIN;
    if (path == BY_WORDS && entries) {
        RowPlan row_plan = plan.row_plans[row];
        bin = IS_WIDE ? BIN_GENERAL
                      : fill_bin(limits, row_plan, unsigned(plan.a_row(row).length),
                                 unsigned(entries), value_bytes);
        if (bin >= BIN_SPILL)
            atomicMax(plan.tally->most_bytes + (bin - BIN_SPILL),
                      bin == BIN_SPILL
                          ? PlaceMap<Index>::least_bytes(row_plan)
                          : PlaceMap<Index>::bytes(row_plan.span, row_plan.words, false));
    }
    add_up(plan.tally->sum + SUM_ENTRIES, (unsigned long long)entries);
    list_rows(plan, bin, row);
}

} // namespace spgemm
