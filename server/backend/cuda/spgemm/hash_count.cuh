// Counting on the hash path: a warp gathers a row's distinct words, sorts them and saves them.
#pragma once

#include "server/backend/cuda/spgemm/hash.cuh"

namespace spgemm {

struct alignas(16) WordSet {
    static constexpr unsigned SLOT_BITS = 9, SLOTS = 1 << SLOT_BITS;
    unsigned indices[SLOTS], masks[SLOTS];
    unsigned keys[HASH_MAX_WORDS + WARP]; // of the slots in use

    DEVICE void clear() {
        for (unsigned i = lane_id(); i < SLOTS / 4; i += WARP) {
            reinterpret_cast<uint4 *>(indices)[i] = {NONE, NONE, NONE, NONE};
            reinterpret_cast<uint4 *>(masks)[i] = {};
        }
        __syncwarp();
    }

    // Gives the slot if the word is new, else NONE.
    DEVICE unsigned add(Word word) {
        unsigned slot = scramble(word.index) >> (32 - SLOT_BITS), before;
        while ((before = atomicCAS(indices + slot, NONE, word.index)) != NONE &&
               before != word.index)
            slot = (slot + 1) % SLOTS;
        atomicOr(masks + slot, word.mask);
        return before == NONE ? slot : NONE;
    }

    // Writes the words in order, and gives this lane's share of their bits.
    template <unsigned ITEMS>
    DEVICE unsigned save(unsigned count, unsigned first_word, Word *saved) const {
        unsigned sorted[ITEMS], bits = 0;
#pragma unroll
        for (unsigned i = 0; i < ITEMS; i++)
            sorted[i] = i * WARP + lane_id() < count ? keys[i * WARP + lane_id()] : NONE;
        warp_sort(sorted);
#pragma unroll
        for (unsigned i = 0; i < ITEMS; i++)
            if (sorted[i] != NONE) {
                Word word = {first_word + sorted[i] / HASH_PLACES, masks[sorted[i] % HASH_PLACES]};
                saved[lane_id() * ITEMS + i] = word;
                bits += __popc(word.mask);
            }
        return bits;
    }
};

// Gives the number of distinct words, and stops early once that passes HASH_MAX_WORDS.
DEVICE unsigned gather_words(const Plan<unsigned> &plan, Extent<unsigned> a_row,
                             unsigned first_word, WordSet &set) {
    constexpr unsigned IN_FLIGHT = 4;
    unsigned distinct = 0;
    for (unsigned k = lane_id(); k - lane_id() < a_row.length; k += WARP) {
        Extent<unsigned> own =
            k < a_row.length ? plan.b_word_extent(a_row, a_row.begin + k) : Extent<unsigned>{};
        Deal deal(own.length);
        for (unsigned first = 0; first < deal.total; first += IN_FLIGHT * WARP) {
            Word words[IN_FLIGHT];
#pragma unroll
            for (unsigned i = 0; i < IN_FLIGHT; i++) {
                unsigned item = first + i * WARP + lane_id();
                unsigned at =
                    item + from_lane(own.begin - deal.start, deal.owner(first + i * WARP));
                words[i] = item < deal.total ? plan.b_word(at) : Word{};
                if (first + (i + 1) * WARP >= deal.total)
                    break;
            }
#pragma unroll
            for (unsigned i = 0; i < IN_FLIGHT && first + i * WARP < deal.total; i++) {
                Word word = words[i];
                unsigned slot = word.mask ? set.add(word) : NONE,
                         news = __ballot_sync(ALL_LANES, slot != NONE);
                if (slot != NONE)
                    set.keys[distinct + bits_below(news, lane_id())] =
                        (word.index - first_word) * HASH_PLACES + slot;
                distinct += __popc(news);
                if (distinct > HASH_MAX_WORDS)
                    return distinct;
            }
        }
    }
    return distinct;
}

DEVICE void count_hashed_row(const Plan<unsigned> &plan, unsigned row, WordSet &set) {
    Extent<unsigned> a_row = plan.a_row(row);
    RowPlan &row_plan = plan.row_plans[row];
    unsigned first_word = row_plan.first_word;
    Word *saved = plan.saved + row_plan.saved;
    set.clear();
    unsigned words = gather_words(plan, a_row, first_word, set);
    __syncwarp();
    if (words > HASH_MAX_WORDS) {
        if (lane_id() == 0)
            plan.list(BIN_DEMOTED)[atomicAdd(&plan.tally->rows[BIN_DEMOTED], 1)] = row;
        return;
    }
    unsigned bits = words <= WARP       ? set.save<1>(words, first_word, saved)
                    : words <= 2 * WARP ? set.save<2>(words, first_word, saved)
                    : words <= 4 * WARP ? set.save<4>(words, first_word, saved)
                                        : set.save<HASH_MAX_WORDS / WARP>(words, first_word, saved);
    bits = __reduce_add_sync(ALL_LANES, bits);
    if (lane_id() == 0) {
        plan.counts[row] = bits;
        row_plan.words = words;
    }
}

static __global__ void __launch_bounds__(WarpRows::WARPS *WARP, 10)
    count_by_hashing(const Plan<unsigned> plan, const WarpRows rows) {
    Overlapping overlapping;
    __shared__ WordSet sets[WarpRows::WARPS];
    rows.for_each([&](unsigned row, unsigned warp) { count_hashed_row(plan, row, sets[warp]); });
}

} // namespace spgemm
