// Counting on the bitmap path: a block finds a row's words and saves them in order.
#pragma once

#include "server/backend/cuda/spgemm/bitmap.cuh"

namespace spgemm {

// Calls use(word) for every word of the rows of B, with its index counted from `first_word`.
template <typename Index, typename Use>
DEVICE void for_each_word(const Plan<Index> &plan, Extent<Index> a_row, unsigned first_word,
                          Use use) {
    spread(
        a_row, [&](Index k) { return plan.b_word_extent(a_row, k); },
        [](Index) { return NoScale{}; }, [&](Index at) { return plan.b_word(at); }, [](Word &) {},
        [&](Word word, NoScale) {
            use(Word{word.index - first_word, word.mask});
        });
}

template <typename Index> struct Found {
    unsigned words; // in all
    Index bits;     // this thread's share
};

template <typename Index>
DEVICE Found<Index> count_directly(const Plan<Index> &plan, Extent<Index> a_row, const RowPlan &row,
                                   unsigned *masks) {
    constexpr unsigned QUAD = 4; // masks that a lane reads at once
    uint4 *quads = reinterpret_cast<uint4 *>(masks);
    block_clear(quads, divide_up(row.span, QUAD));
    for_each_word(plan, a_row, row.first_word,
                  [&](Word word) { atomicOr(masks + word.index, word.mask); });

    auto in_use = [](uint4 quad) {
        return min(quad.x, 1u) + min(quad.y, 1u) + min(quad.z, 1u) + min(quad.w, 1u);
    };
    Extent<unsigned> share = warp_share(divide_up(row.span, QUAD));
    unsigned used = 0, bits = 0;
    for (unsigned i = lane_id(); i < share.length; i += WARP) {
        uint4 quad = quads[share.begin + i];
        used += in_use(quad);
        bits += __popc(quad.x) + __popc(quad.y) + __popc(quad.z) + __popc(quad.w);
    }
    Scan<unsigned> words = scan_across_warps(__reduce_add_sync(ALL_LANES, used));
    Word *saved = plan.saved + row.saved + words.before;
    for (unsigned i = lane_id(); i - lane_id() < share.length; i += WARP) {
        uint4 quad = i < share.length ? quads[share.begin + i] : uint4{};
        Scan<unsigned> places = warp_scan(in_use(quad));
        unsigned index = row.first_word + (share.begin + i) * QUAD,
                 own[] = {quad.x, quad.y, quad.z, quad.w};
#pragma unroll
        for (unsigned n = 0; n < QUAD; n++)
            if (own[n])
                saved[places.before++] = {index + n, own[n]};
        saved += places.total;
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

// `count` is read from the tally if it is 0: the host does not wait to learn how many were demoted.
template <typename Index, bool GENERAL>
__global__ void __maxnreg__(GENERAL ? 64 : 48)
    count_by_bitmap(const Plan<Index> plan, int bin, Index count, Pool pool) {
    Overlapping overlapping;
    char *memory = pool.begin<GENERAL>(spread_bytes(blockDim.x, sizeof(Index), 0));
    count = count ? count : Index(plan.tally->rows[bin]);
    for (Index item = blockIdx.x; item < count; item += gridDim.x) {
        Index row = plan.list(bin)[item];
        Extent<Index> a_row = plan.a_row(row);
        RowPlan row_plan = plan.row_plans[row];
        Found<Index> found;
        if (!GENERAL && counts_directly(row_plan) && row_plan.span <= pool.bytes / sizeof(unsigned))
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

} // namespace spgemm
