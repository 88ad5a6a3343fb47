// The bitmap path: a block keeps a row's pattern as bits, spreads the products evenly over its
// threads, and adds them atomically. Where the row's words fill much of its span, the bitmap covers
// the span. Otherwise an upper bitmap marks the words in use, and its running count of bits gives
// each a slot. This path alone is compiled for 64-bit indices, and takes any row.
#pragma once

#include <algorithm>

#include "server/backend/cuda/spgemm/plan.cuh"

namespace spgemm {

constexpr unsigned MAX_BLOCK_THREADS = 1024;

// 32 bits of a bitmap, and how many bits are set before them.
template <typename Count> struct alignas(2 * sizeof(Count)) Ranked {
    Count before;
    unsigned mask;
};

template <typename Count> DEVICE Count rank_of(Ranked<Count> ranked, unsigned bit) {
    return ranked.before + bits_below(ranked.mask, bit);
}

using Top = Ranked<unsigned>;

constexpr __host__ __device__ unsigned tops_for(unsigned span) {
    return divide_up(span, WORD_BITS);
}

// Whether the bitmap should simply cover the span.
DEVICE bool counts_directly(const RowPlan &row, const Limits &limits) {
    return row.span / limits.direct_count <= row.words;
}

DEVICE bool fills_directly(const RowPlan &row, const Limits &limits) {
    return row.span / limits.direct_fill <= row.words + 32;
}

// The shared memory that spread needs.
constexpr __host__ __device__ unsigned spread_bytes(unsigned threads, unsigned index_bytes,
                                                    unsigned value_bytes) {
    return threads * (2 * index_bytes + value_bytes);
}

struct NoScale {};

// Calls use(load(at), scale_of(k)) for each position `at` in extent_of(k), for each entry k of a
// row of A. The extents are laid end to end, and each warp takes an equal stretch.
template <typename Index, typename ExtentOf, typename ScaleOf, typename Load, typename Use>
DEVICE void spread(Extent<Index> a_row, ExtentOf extent_of, ScaleOf scale_of, Load load, Use use) {
    constexpr unsigned IN_FLIGHT = 4;
    using Scale = decltype(scale_of(0));
    constexpr bool HAS_SCALE = !std::is_same_v<Scale, NoScale>;
    struct alignas(2 * sizeof(Index)) Stretch {
        Index end, origin; // item i, below `end`, is at origin + i in B
    };
    auto *stretches = reinterpret_cast<Stretch *>(dynamic_shared());
    auto *scales = reinterpret_cast<Scale *>(stretches + blockDim.x);

    for (Index done = 0; done < a_row.length; done += blockDim.x) {
        unsigned lists = unsigned(min(Index(blockDim.x), a_row.length - done));
        Index k = a_row.begin + done + threadIdx.x;
        Extent<Index> own = threadIdx.x < lists ? extent_of(k) : Extent<Index>{};
        Scale own_scale = threadIdx.x < lists ? scale_of(k) : Scale{};
        Scan<Index> scan = block_scan(own.length);
        stretches[threadIdx.x] = {scan.before + own.length, own.begin - scan.before};
        if constexpr (HAS_SCALE)
            scales[threadIdx.x] = own_scale;
        __syncthreads();

        Index share = divide_up(scan.total, blockDim.x) * WARP,
              end = min(scan.total, share * (warp_id() + 1));
        unsigned list = NONE;
        Stretch stretch = {};
        Scale scale = {};
        for (Index first = share * warp_id() + lane_id(); first < end; first += IN_FLIGHT * WARP) {
            decltype(load(0)) loaded[IN_FLIGHT];
            Scale scaled_by[IN_FLIGHT];
#pragma unroll
            for (unsigned i = 0; i < IN_FLIGHT; i++) {
                Index item = first + i * WARP;
                if (item >= end)
                    continue;
                if (item >= stretch.end) {
                    // Mostly the item is in the next list; else search.
                    for (unsigned high = lists - 1, probe = ++list; list < high;
                         probe = (list + high) / 2)
                        if (stretches[probe].end <= item)
                            list = probe + 1;
                        else
                            high = probe;
                    stretch = stretches[list];
                    if constexpr (HAS_SCALE)
                        scale = scales[list];
                }
                loaded[i] = load(stretch.origin + item);
                scaled_by[i] = scale;
            }
#pragma unroll
            for (unsigned i = 0; i < IN_FLIGHT; i++)
                if (first + i * WARP < end)
                    use(loaded[i], scaled_by[i]);
        }
    }
    __syncthreads();
}

// Calls use(word) for every word of the rows of B, with its index counted from `first_word`.
template <typename Index, typename Use>
DEVICE void for_each_word(const Plan<Index> &plan, Extent<Index> a_row, unsigned first_word,
                          Use use) {
    spread(
        a_row, [&](Index k) { return plan.b_word_extent(k); }, [](Index) { return NoScale{}; },
        [&](Index at) { return plan.b_word(at); },
        [&](Word word, NoScale) {
            use(Word{word.index - first_word, word.mask});
        });
}

template <typename T, typename Count> DEVICE void block_clear(T *array, Count count) {
    for (Count i = threadIdx.x; i < count; i += blockDim.x)
        array[i] = T{};
}

// Each warp's equal share of [0, count), in whole warps' worths.
DEVICE Extent<unsigned> warp_share(unsigned count) {
    unsigned share = divide_up(count, blockDim.x) * WARP, begin = min(count, share * warp_id());
    return {begin, min(share, count - begin)};
}

template <typename Index> struct Found {
    unsigned words; // in all
    Index bits;     // this thread's share
};

template <typename Index>
DEVICE Found<Index> count_directly(const Plan<Index> &plan, Extent<Index> a_row, const RowPlan &row,
                                   unsigned *masks) {
    block_clear(masks, row.span);
    for_each_word(plan, a_row, row.first_word,
                  [&](Word word) { atomicOr(masks + word.index, word.mask); });

    Extent<unsigned> share = warp_share(row.span);
    unsigned used = 0, bits = 0;
    for (unsigned i = lane_id(); i < share.length; i += WARP) {
        used += masks[share.begin + i] != 0;
        bits += __popc(masks[share.begin + i]);
    }
    Scan<unsigned> words = scan_across_warps(__reduce_add_sync(ALL_LANES, used));
    Word *saved = plan.saved + row.saved + words.before;
    for (unsigned i = lane_id(); i - lane_id() < share.length; i += WARP) {
        unsigned mask = i < share.length ? masks[share.begin + i] : 0,
                 in_use = __ballot_sync(ALL_LANES, mask);
        if (mask)
            saved[bits_below(in_use, lane_id())] = {row.first_word + share.begin + i, mask};
        saved += __popc(in_use);
    }
    return {words.total, bits};
}

// Fills in each top's `before`, and gives the number of bits.
DEVICE unsigned rank_tops(Top *tops, unsigned count) {
    unsigned each = divide_up(count, blockDim.x) | 1; // an odd stride avoids bank conflicts
    unsigned begin = min(count, threadIdx.x * each), end = min(count, begin + each), bits = 0;
    for (unsigned i = begin; i < end; i++)
        bits += __popc(tops[i].mask);
    Scan<unsigned> scan = block_scan(bits);
    for (unsigned i = begin; i < end; i++) {
        tops[i].before = scan.before;
        scan.before += __popc(tops[i].mask);
    }
    return scan.total;
}

// `room` is how many words fit after the tops; if the row has more, they are gathered where they
// are to be saved.
template <typename Index>
DEVICE Found<Index> count_in_two_levels(const Plan<Index> &plan, Extent<Index> a_row,
                                        const RowPlan &row, Top *tops, unsigned room) {
    unsigned top_count = tops_for(row.span);
    block_clear(tops, top_count);
    for_each_word(plan, a_row, row.first_word, [&](Word word) {
        atomicOr(&tops[word.index / WORD_BITS].mask, 1u << word.index % WORD_BITS);
    });
    Found<Index> found = {rank_tops(tops, top_count), 0};

    Word *saved = plan.saved + row.saved;
    auto gather = [&](Word *slots) {
        block_clear(slots, found.words);
        for_each_word(plan, a_row, row.first_word, [&](Word word) {
            Word *slot = slots + rank_of(tops[word.index / WORD_BITS], word.index);
            if (atomicOr(&slot->mask, word.mask) == 0)
                slot->index = row.first_word + word.index;
        });
        for (unsigned i = threadIdx.x; i < found.words; i += blockDim.x) {
            Word word = slots[i];
            saved[i] = word;
            found.bits += __popc(word.mask);
        }
    };
    if (found.words <= room)
        gather(reinterpret_cast<Word *>(tops + top_count));
    else
        gather(saved);
    return found;
}

// Memory for the bitmaps: what spread leaves of shared memory or, if GENERAL, each block's part of
// `global`.
struct Pool {
    size_t bytes;
    char *global;

    template <bool GENERAL> DEVICE char *begin(unsigned spread_size) const {
        return GENERAL ? global + blockIdx.x * bytes : dynamic_shared() + spread_size;
    }
};

// Takes the global memory of `pool` for as many blocks as are worth it.
inline Grid general_grid(Task *task, int64_t rows, Pool &pool, unsigned index_bytes,
                         unsigned value_bytes) {
    constexpr int THREADS = 512, RESIDENT = 2;
    constexpr size_t MOST_BYTES = 64 << 20;
    int64_t blocks = std::min<int64_t>(rows, task->stream->multiprocessors * RESIDENT);
    blocks = std::clamp<int64_t>(MOST_BYTES / pool.bytes, 1, blocks);
    pool.global = take_scratch<char>(task, blocks * pool.bytes);
    return {blocks, THREADS, spread_bytes(THREADS, index_bytes, value_bytes)};
}

// `count` is read from the tally if it is 0: the host does not wait to learn how many were demoted.
template <typename Index, bool GENERAL>
__global__ void __launch_bounds__(MAX_BLOCK_THREADS)
    count_by_bitmap(const Plan<Index> plan, const Limits limits, int bin, Index count, Pool pool) {
    Overlapping overlapping;
    char *memory = pool.begin<GENERAL>(spread_bytes(blockDim.x, sizeof(Index), 0));
    count = count ? count : Index(plan.tally->rows[bin]);
    for (Index item = blockIdx.x; item < count; item += gridDim.x) {
        Index row = plan.list(bin)[item];
        Extent<Index> a_row = plan.a_row(row);
        RowPlan row_plan = plan.row_plans[row];
        Found<Index> found;
        if (!GENERAL && counts_directly(row_plan, limits) &&
            row_plan.span <= pool.bytes / sizeof(unsigned))
            found = count_directly(plan, a_row, row_plan, reinterpret_cast<unsigned *>(memory));
        else
            found =
                count_in_two_levels(plan, a_row, row_plan, reinterpret_cast<Top *>(memory),
                                    unsigned(pool.bytes / sizeof(Top) - tops_for(row_plan.span)));
        Index entries = block_scan(found.bits).total;
        if (threadIdx.x == 0) {
            plan.counts[row] = entries;
            plan.row_plans[row].words = found.words;
        }
    }
}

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
        Extent<unsigned> share = warp_share(words);
        Index bits = 0;
        for (unsigned i = share.begin + lane_id(); i < share.begin + share.length; i += WARP) {
            Word word = saved[i];
            unsigned top = (word.index - first_word) / WORD_BITS;
            bits += __popc(word.mask);
            if (!is_direct && (i == 0 || (saved[i - 1].index - first_word) / WORD_BITS != top))
                tops[top] = {i, 0};
        }
        Index placed = scan_across_warps(warp_scan(bits).total).before;
        for (unsigned i = lane_id(); i - lane_id() < share.length; i += WARP) {
            Word word = i < share.length ? saved[share.begin + i] : Word{};
            unsigned index = word.index - first_word;
            Deal deal(__popc(word.mask));
            if (word.mask)
                slots[is_direct ? index : share.begin + i] = {placed + deal.start, word.mask};
            if (word.mask && !is_direct)
                atomicOr(&tops[index / WORD_BITS].mask, 1u << index % WORD_BITS);
            operands.put_cols(out + placed, word, deal);
            placed += deal.total;
        }
    }

    DEVICE Index place_of(Index col) const {
        unsigned index = unsigned(col / WORD_BITS) - first_word;
        return rank_of(slots[is_direct ? index : rank_of(tops[index / WORD_BITS], index)],
                       unsigned(col));
    }
};

enum Residence { ALL_SHARED, SUMS_GLOBAL, ALL_GLOBAL };

template <typename T, typename Index, Residence WHERE>
__global__ void __launch_bounds__(MAX_BLOCK_THREADS)
    fill_by_bitmap(const Plan<Index> plan, const Operands<T> operands, int bin, Index count,
                   Pool pool) {
    struct Entry {
        Index col;
        T value;
    };
    Overlapping overlapping;
    char *memory =
        pool.begin<WHERE == ALL_GLOBAL>(spread_bytes(blockDim.x, sizeof(Index), sizeof(T)));
    for (Index item = blockIdx.x; item < count; item += gridDim.x) {
        Index row = plan.list(bin)[item];
        Extent<Index> a_row = plan.a_row(row);
        RowPlan row_plan = plan.row_plans[row];
        int64_t out = plan.starts[row];
        Index entries = Index(plan.starts[row + 1] - out);

        size_t sum_bytes = WHERE == ALL_SHARED ? entries * sizeof(T) : 0;
        bool direct = WHERE != ALL_GLOBAL &&
                      PlaceMap<Index>::bytes(row_plan.span, 0, true) + sum_bytes <= pool.bytes;
        PlaceMap<Index> map(memory, row_plan, direct);
        T *sums =
            WHERE == ALL_SHARED
                ? reinterpret_cast<T *>(memory + map.bytes(row_plan.span, row_plan.words, direct))
                : operands.c_values + out;
        map.build(plan.saved + row_plan.saved, row_plan.words, operands, out);
        block_clear(sums, entries);

        spread(
            a_row, [&](Index k) { return plan.b_entries(k); },
            [&](Index k) { return operands.a[k]; },
            [&](Index at) {
                return Entry{__ldg(plan.b_cols + at), operands.b[at]};
            },
            [&](Entry entry, T scale) {
                add_atomically(sums + map.place_of(entry.col), scale * entry.value);
            });
        if constexpr (WHERE == ALL_SHARED) {
            for (Index i = threadIdx.x; i < entries; i += blockDim.x)
                store_streaming(operands.c_values + out + i, sums[i]);
            return; // a block for each row
        }
    }
}

} // namespace spgemm
