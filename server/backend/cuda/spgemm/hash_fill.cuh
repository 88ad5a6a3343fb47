// Filling on the hash path. A warp takes one row of B at a time: that row's columns differ, so the
// lanes add without atomics, and in a fixed order. Twin rows share one look-up and one addition.
#pragma once

#include "server/backend/cuda/spgemm/hash.cuh"

namespace spgemm {

constexpr unsigned TWIN_DEPTH = 3;

// How many twin rows are taken at once, and how long each is.
template <unsigned DEPTH> struct Twins { unsigned count, stride; };
template <> struct Twins<1> { static constexpr unsigned count = 1, stride = 0; };

// Up to a warp's worth of one row of B and of its twins, and the entries of A that scale them.
template <typename T, unsigned DEPTH> struct alignas(16) Segment : Twins<DEPTH> {
    T scales[DEPTH];
    unsigned first, last;
};

constexpr __host__ __device__ unsigned segment_bytes(unsigned value_bytes, unsigned depth) {
    return (divide_up(depth * value_bytes + 2 * unsigned(sizeof(unsigned)), 16) + (depth > 1)) * 16;
}

// The table's size is rounded up to a power of two.
DEVICE unsigned hash_fill_bytes(unsigned least_slots, unsigned entries, unsigned value_bytes,
                                unsigned depth) {
    unsigned slots = 1u << (32 - __clz(least_slots - 1));
    return WARP * segment_bytes(value_bytes, depth) + slots * sizeof(Word) + entries * value_bytes;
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
template <typename T, unsigned DEPTH>
DEVICE void add_segments(const Plan<unsigned> &plan, const Operands<T> &operands,
                         const Segment<T, DEPTH> *segments, unsigned count, const PlaceTable &table,
                         T *sums) {
    constexpr unsigned IN_FLIGHT = (sizeof(T) <= 8 ? 4 : 2) / (DEPTH > 1 ? 2 : 1);
#pragma unroll 1
    for (const auto *end = segments + count; segments < end; segments += IN_FLIGHT) {
        unsigned places[IN_FLIGHT], term_counts[IN_FLIGHT];
        T terms[IN_FLIGHT][DEPTH];
#pragma unroll
        for (unsigned i = 0; i < IN_FLIGHT; i++) {
            Segment<T, DEPTH> segment = load_whole(segments + i);
            unsigned at = min(segment.first + lane_id(), segment.last);
            term_counts[i] = at == segment.first + lane_id() ? segment.count : 0;
            places[i] = __ldg(plan.b_cols + at);
#pragma unroll
            for (unsigned twin = 0; twin < DEPTH; twin++)
                terms[i][twin] = rounded_product(
                    segment.scales[twin],
                    operands.b[at + (twin < segment.count ? twin : 0) * segment.stride]);
        }
        table.find(places);
#pragma unroll
        for (unsigned i = 0; i < IN_FLIGHT; i++) {
            if (term_counts[i]) {
                T sum = sums[places[i]] + terms[i][0];
#pragma unroll
                for (unsigned twin = 1; twin < DEPTH; twin++)
                    sum = twin < term_counts[i] ? sum + terms[i][twin] : sum;
                sums[places[i]] = sum;
            }
            __syncwarp();
        }
    }
}

// Each lane has an entry of A. In a run of twins, every DEPTH-th lane takes the rows of the next
// ones too. Gives how many rows this lane takes.
template <unsigned DEPTH> DEVICE unsigned rows_taken(bool follows_twin) {
    unsigned starts = ~__ballot_sync(ALL_LANES, follows_twin) | 1;
    unsigned before = __clz(starts << (WARP - 1 - lane_id()));
    unsigned later_starts = starts >> lane_id() >> 1;
    unsigned left = later_starts ? __ffs(later_starts) : WARP - lane_id();
    return before % DEPTH ? 0 : min(left, DEPTH);
}

// Adds the products of the first warp's worth of entries in `a_row`.
template <typename T, unsigned DEPTH>
DEVICE void add_rows(const Plan<unsigned> &plan, const Operands<T> &operands,
                     Extent<unsigned> a_row, Extent<unsigned> b_row, Segment<T, DEPTH> *segments,
                     const PlaceTable &table, T *sums) {
    unsigned k = a_row.begin + lane_id(), count_here = min(a_row.length, WARP);
    bool has_entry = lane_id() < count_here;
    T scale = has_entry ? operands.a[k] : T{};
    unsigned taken = 1;
    if constexpr (DEPTH > 1)
        taken = rows_taken<DEPTH>(has_entry && plan.follows_twin(a_row, k));
    unsigned own_count = taken ? divide_up(b_row.length, WARP) : 0;
    unsigned some_entry = __reduce_min_sync(ALL_LANES, b_row.length ? b_row.begin : NONE);
    unsigned own_first = b_row.length ? b_row.begin : some_entry + 1,
             own_last = b_row.length ? b_row.begin + b_row.length - 1 : some_entry;
    bool are_short = DEPTH == 1 && __reduce_max_sync(ALL_LANES, own_count) == 1;
    Deal deal = are_short ? Deal() : Deal(own_count);
    for (unsigned first = 0, total = are_short ? count_here : deal.total; first < total;
         first += WARP) {
        Segment<T, DEPTH> segment = {{}, {scale}, own_first, own_last};
        if (!are_short) {
            unsigned owner = deal.owner(first);
#pragma unroll
            for (unsigned twin = 0; twin < DEPTH; twin++)
                segment.scales[twin] = from_lane(scale, owner + twin);
            segment.first =
                from_lane(own_first - deal.start * WARP, owner) + (first + lane_id()) * WARP;
            segment.last = from_lane(own_last, owner);
            if constexpr (DEPTH > 1) {
                segment.count = from_lane(taken, owner);
                segment.stride = segment.last + 1 - from_lane(own_first, owner);
            }
        }
        segments[lane_id()] = segment;
        __syncwarp();
        add_segments(plan, operands, segments, min(total - first, WARP), table, sums);
    }
}

// The warp's shared memory holds its segments, its table, then its sums.
template <unsigned DEPTH, typename T>
DEVICE void fill_hashed_row(const Plan<unsigned> &plan, const Operands<T> &operands, unsigned row,
                            char *memory, unsigned warp_bytes) {
    static_assert(sizeof(Segment<T, DEPTH>) <= segment_bytes(sizeof(T), DEPTH) &&
                  WARP * sizeof(Segment<T, DEPTH>) >= sizeof(ColumnStaging));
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

    auto *segments = reinterpret_cast<Segment<T, DEPTH> *>(memory);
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

    while (a_row.length) {
        Extent<unsigned> own = next;
        next = b_row_of(WARP + lane_id());
        add_rows(plan, operands, a_row, own, segments, table, sums);
        a_row = {a_row.begin + WARP, a_row.length - min(a_row.length, WARP)};
    }
#pragma unroll 1
    for (unsigned i = lane_id(); i < entries; i += WARP)
        store_streaming(operands.c_values + out + i, sums[i]);
}

template <typename T, unsigned DEPTH>
__global__ void __launch_bounds__(WarpRows::WARPS *WARP, 8)
    fill_by_hashing(const Plan<unsigned> plan, const Operands<T> operands, const WarpRows rows,
                    unsigned warp_bytes) {
    Overlapping overlapping;
    rows.for_each([&](unsigned row, unsigned warp) {
        fill_hashed_row<DEPTH>(plan, operands, row, dynamic_shared() + warp * warp_bytes,
                               warp_bytes);
    });
}

} // namespace spgemm
