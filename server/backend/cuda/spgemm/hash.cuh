// The hash path: a warp keeps a row's words in a hash table in shared memory, so its cost does not
// depend on how far apart they lie. Fill takes one row of B at a time: that row's columns differ,
// so the lanes add without atomics, and in a fixed order.
#pragma once

#include "server/backend/cuda/spgemm/plan.cuh"

namespace spgemm {

constexpr unsigned HASH_MAX_WORDS = 256;
// A word's distance from the row's first shares 32 bits with a slot, or with a place in the row.
constexpr unsigned HASH_PLACE_BITS = 11, HASH_PLACES = 1 << HASH_PLACE_BITS;
constexpr unsigned HASH_MAX_SPAN = 1 << (32 - HASH_PLACE_BITS), HASH_MAX_ENTRIES = HASH_PLACES - 1;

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
    DEVICE unsigned add(Word word, unsigned precheck) {
        unsigned slot = scramble(word.index) >> (32 - SLOT_BITS), before;
        if (precheck && static_cast<volatile unsigned *>(indices)[slot] == word.index) {
            if (precheck == 1 || word.mask & ~static_cast<volatile unsigned *>(masks)[slot])
                atomicOr(masks + slot, word.mask);
            return NONE;
        }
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
                             unsigned first_word, WordSet &set, unsigned precheck) {
    constexpr unsigned IN_FLIGHT = 4;
    unsigned distinct = 0;
    for (unsigned k = lane_id(); k - lane_id() < a_row.length; k += WARP) {
        Extent<unsigned> own =
            k < a_row.length ? plan.b_word_extent(a_row.begin + k) : Extent<unsigned>{};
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
                unsigned slot = word.mask ? set.add(word, precheck) : NONE,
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

DEVICE void count_hashed_row(const Plan<unsigned> &plan, unsigned row, WordSet &set,
                             unsigned precheck) {
    Extent<unsigned> a_row = plan.a_row(row);
    RowPlan &row_plan = plan.row_plans[row];
    unsigned first_word = row_plan.first_word;
    Word *saved = plan.saved + row_plan.saved;
    set.clear();
    unsigned words = gather_words(plan, a_row, first_word, set, precheck);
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
    count_by_hashing(const Plan<unsigned> plan, const WarpRows rows, unsigned precheck) {
    Overlapping overlapping;
    __shared__ WordSet sets[WarpRows::WARPS];
    rows.for_each(
        [&](unsigned row, unsigned warp) { count_hashed_row(plan, row, sets[warp], precheck); });
}

// Up to a warp's worth of one row of B, and the entry of A that scales it.
template <typename T> struct alignas(16) Segment {
    T scale;
    unsigned first, last;
};

constexpr __host__ __device__ unsigned segment_bytes(unsigned value_bytes) {
    return value_bytes <= 8 ? 16 : 32;
}

// The table's size is rounded up to a power of two.
DEVICE unsigned hash_fill_bytes(unsigned least_slots, unsigned entries, unsigned value_bytes) {
    unsigned slots = 1u << (32 - __clz(least_slots - 1));
    return WARP * segment_bytes(value_bytes) + slots * sizeof(Word) + entries * value_bytes;
}

// From a column to its place in the row. A slot's index holds the word's low bits above its first
// place; those bits are enough, since the span is short.
class PlaceTable {
    Word *slots;
    unsigned size, shift, multiplier;

    // Slots are named by their offsets in bytes. A word tries its home XOR 0, 8, 16 and so on.
    DEVICE unsigned home(unsigned index) const {
        return (index * multiplier >> shift) * unsigned(sizeof(Word));
    }

    DEVICE Word &slot(unsigned offset) const {
        return *reinterpret_cast<Word *>(reinterpret_cast<char *>(slots) + offset);
    }

  public:
    // A sparser table has fewer collisions, and one as large as the span has none.
    DEVICE PlaceTable(Word *memory, unsigned room, const RowPlan &row) : slots(memory) {
        constexpr unsigned SLOTS_PER_WORD = 16;
        shift = __clz(min(room, row.words * SLOTS_PER_WORD)) + 1;
        size = 1u << (32 - shift);
        multiplier = row.span <= size ? 1u << shift : GOLDEN_RATIO;
#pragma unroll 1
        for (unsigned i = lane_id(); i < size / 2; i += WARP)
            reinterpret_cast<uint4 *>(slots)[i] = {NONE, NONE, NONE, NONE};
    }

    DEVICE Word *end() const {
        return slots + size;
    }

    DEVICE void add(Word word, unsigned first_place) {
        unsigned start = home(word.index), step = 0;
        while (atomicCAS(&slot(start ^ step).index, NONE, word.index * HASH_PLACES + first_place) !=
               NONE)
            step += sizeof(Word);
        slot(start ^ step).mask = word.mask;
    }

    // Replaces columns of the row by their places. Mostly all are found at once.
    template <unsigned COUNT> DEVICE void find(unsigned (&cols)[COUNT]) const {
        Word words[COUNT]; // an index is a first place, or more than any if the slot is another's
        unsigned tried[COUNT], any = 0;
#pragma unroll
        for (unsigned i = 0; i < COUNT; i++) {
            tried[i] = home(cols[i] / WORD_BITS);
            words[i] = slot(tried[i]);
            any |= words[i].index -= cols[i] / WORD_BITS * HASH_PLACES;
        }
        for (unsigned step = 0; __any_sync(ALL_LANES, any >= HASH_PLACES); step += sizeof(Word)) {
            any = 0;
#pragma unroll
            for (unsigned i = 0; i < COUNT;
                 i++) { // reading every slot again is quicker than a branch
                tried[i] ^=
                    words[i].index >= HASH_PLACES ? step ^ (step + unsigned(sizeof(Word))) : 0;
                words[i] = slot(tried[i]);
                any |= words[i].index -= cols[i] / WORD_BITS * HASH_PLACES;
            }
        }
#pragma unroll
        for (unsigned i = 0; i < COUNT; i++)
            cols[i] = words[i].index + bits_below(words[i].mask, cols[i]);
    }
};

// Idle lanes repeat the last entry until it comes to adding, so that the warp never diverges.
template <unsigned IN_FLIGHT, typename T>
DEVICE void add_segments(const Plan<unsigned> &plan, const Operands<T> &operands,
                         const Segment<T> *segments, unsigned count, const PlaceTable &table,
                         T *sums) {
#pragma unroll 1
    for (const Segment<T> *end = segments + count; segments < end; segments += IN_FLIGHT) {
        unsigned places[IN_FLIGHT];
        T terms[IN_FLIGHT];
        bool is_busy[IN_FLIGHT];
#pragma unroll
        for (unsigned i = 0; i < IN_FLIGHT; i++) {
            Segment<T> segment = load_whole(segments + i);
            unsigned at = min(segment.first + lane_id(), segment.last);
            is_busy[i] = at == segment.first + lane_id();
            places[i] = __ldg(plan.b_cols + at);
            terms[i] = rounded_product(segment.scale, operands.b[at]);
        }
        table.find(places);
#pragma unroll
        for (unsigned i = 0; i < IN_FLIGHT; i++) {
            T *sum = sums + places[i];
            if (is_busy[i])
                *sum = *sum + terms[i];
            __syncwarp();
        }
    }
}

// The warp's shared memory holds its segments, its table, then its sums.
template <unsigned IN_FLIGHT, typename T>
DEVICE void fill_hashed_row(const Plan<unsigned> &plan, const Operands<T> &operands, unsigned row,
                            char *memory, unsigned warp_bytes) {
    static_assert(sizeof(Segment<T>) == segment_bytes(sizeof(T)) &&
                  WARP * sizeof(Segment<T>) >= sizeof(ColumnStaging));
    Extent<unsigned> a_row = plan.a_row(row);
    RowPlan row_plan = plan.row_plans[row];
    int64_t out = plan.starts[row];
    unsigned entries = unsigned(plan.starts[row + 1] - out);
    auto b_row_of = [&](unsigned k) {
        return k < a_row.length ? plan.b_entries(a_row.begin + k) : Extent<unsigned>{};
    };
    auto word_at = [&](unsigned i) {
        return i < row_plan.words ? plan.saved[row_plan.saved + i] : Word{};
    };
    Word next_word = word_at(lane_id());
    Extent<unsigned> next = b_row_of(lane_id()); // on its way while the table is built

    auto *segments = reinterpret_cast<Segment<T> *>(memory);
    PlaceTable table(reinterpret_cast<Word *>(segments + WARP),
                     (warp_bytes - WARP * sizeof *segments - entries * sizeof(T)) / sizeof(Word),
                     row_plan);
    T *sums = reinterpret_cast<T *>(table.end());
#pragma unroll 1
    for (unsigned i = lane_id(); i < entries; i += WARP)
        sums[i] = T{};
    __syncwarp();
    for (unsigned i = lane_id(), placed = 0; i - lane_id() < row_plan.words; i += WARP) {
        Word word = next_word;
        next_word = word_at(i + WARP);
        Scan<unsigned> places = warp_scan<unsigned>(__popc(word.mask));
        if (word.mask)
            table.add(word, placed + places.before);
        operands.put_cols(out + placed, word, places, reinterpret_cast<ColumnStaging *>(segments));
        placed += places.total;
    }

    for (unsigned k = lane_id(); k - lane_id() < a_row.length; k += WARP) {
        Segment<T> own = {k < a_row.length ? operands.a[a_row.begin + k] : T{}, next.begin,
                          next.begin + next.length - 1};
        unsigned some_entry = __reduce_min_sync(ALL_LANES, next.length ? next.begin : NONE);
        if (!next.length)
            own = {T{}, some_entry + 1, some_entry};
        unsigned own_count = divide_up(next.length, WARP),
                 count_here = min(a_row.length - (k - lane_id()), WARP);
        next = b_row_of(k + WARP);
        bool are_short = __reduce_max_sync(ALL_LANES, own_count) == 1;
        Deal deal = are_short ? Deal() : Deal(own_count);
        for (unsigned first = 0, total = are_short ? count_here : deal.total; first < total;
             first += WARP) {
            Segment<T> segment = own;
            if (!are_short) {
                unsigned owner = deal.owner(first);
                segment = {from_lane(own.scale, owner),
                           from_lane(own.first - deal.start * WARP, owner) +
                               (first + lane_id()) * WARP,
                           from_lane(own.last, owner)};
            }
            segments[lane_id()] = segment;
            __syncwarp();
            add_segments<IN_FLIGHT>(plan, operands, segments, min(total - first, WARP), table,
                                    sums);
        }
    }
#pragma unroll 1
    for (unsigned i = lane_id(); i < entries; i += WARP)
        store_streaming(operands.c_values + out + i, sums[i]);
}

template <typename T, unsigned IN_FLIGHT = sizeof(T) <= 8 ? 4 : 2, int RESIDENT = 8>
__global__ void __launch_bounds__(WarpRows::WARPS *WARP, RESIDENT)
    fill_by_hashing(const Plan<unsigned> plan, const Operands<T> operands, const WarpRows rows,
                    unsigned warp_bytes) {
    Overlapping overlapping;
    rows.for_each([&](unsigned row, unsigned warp) {
        fill_hashed_row<IN_FLIGHT>(plan, operands, row, dynamic_shared() + warp * warp_bytes,
                                   warp_bytes);
    });
}

} // namespace spgemm
