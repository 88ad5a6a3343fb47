// Each row's largest entries. Each warp draws a few consecutive rows at a time.
//
// In a short row, each entry counts those that beat it. A long row streams past a list of
// candidates in shared memory: an entry joins if it beats the threshold, and a full list is cut
// back to the best, which raises the threshold. The warps of a block share a very long row, and
// merge their lists. A top too large for a list is cut from the row itself.
#include <algorithm>

#include "server/backend/cuda/warp.cuh"

namespace {

constexpr unsigned WARPS = 8, RESIDENT_BLOCKS = 4, LIST_SIZE = 512, SHORT_ROW = 40,
                   VERY_LONG_ROW = 16384;
constexpr unsigned LIST_MAX_TOP = 200, FEW_IN_FLIGHT = 3, SPARE_CANDIDATES = 3 * WARP;

using Rank = unsigned long long; // 0 for an entry that is out already

struct Span {
    int64_t begin, length;
};

DEVICE Span entries_of(const Csr &c, int64_t row) {
    if (row >= c.rows)
        return {};
    int64_t begin = index_get(c.offsets, row);
    return {begin, index_get(c.offsets, row + 1) - begin};
}

// TYPE is the values' if that is a common one, so that their loads need no branch.
template <sp_type TYPE> struct Rows {
    Csr c;
    int64_t top;
    uint8_t *verdicts;
    unsigned per_warp, short_row;

    // Apart from its rank, so that several loads can start before any is awaited.
    struct Entry {
        double score;
        uint8_t verdict;

        DEVICE Rank rank() const {
            return rank_of_score(score) & -Rank(verdict);
        }
    };

    DEVICE Entry operator[](int64_t k) const {
        return {value_score({c.values.data, TYPE ? TYPE : c.values.type}, k), verdicts[k]};
    }

    DEVICE bool can_stream(int64_t length) const {
        return top <= LIST_MAX_TOP && length <= INT32_MAX;
    }

    DEVICE bool is_shared(int64_t length) const {
        return length > VERY_LONG_ROW && can_stream(length);
    }
};

struct Candidates {
    Rank ranks[LIST_SIZE];
    unsigned places[LIST_SIZE]; // in the row, ascending
};

// The best are those above `rank`, and the first `ties` of those at it.
struct Cut {
    Rank rank;
    int64_t ties;

    // The lanes have consecutive entries.
    DEVICE bool keeps(Rank own) {
        unsigned tied = __ballot_sync(ALL_LANES, own == rank);
        bool is_kept = own > rank || (own == rank && bits_below(tied, lane_id()) < ties);
        ties -= __popc(tied);
        return is_kept && own;
    }
};

DEVICE unsigned warp_sum(unsigned own) {
    return __reduce_add_sync(ALL_LANES, own);
}

DEVICE int64_t warp_sum(int64_t own) {
    return warp_scan(own).total;
}

// Selects as quickselect does, with one of the entries that are still in question as the pivot.
template <typename Count, typename RankAt>
DEVICE Cut find_cut(RankAt rank_at, Count count, Count top) {
    Rank low = 0, high = ~Rank(0); // the cut lies strictly between
    for (Rank pivot = rank_at(count / 2);;) {
        Count above = 0, ties = 0;
        Rank next_up = 0, next_down = 0;
        for (Count i = lane_id(); i < count; i += WARP) {
            Rank own = rank_at(i);
            above += own > pivot;
            ties += own == pivot;
            next_up = own > pivot && own < high ? own : next_up;
            next_down = own < pivot && own > low ? own : next_down;
        }
        above = warp_sum(above);
        ties = warp_sum(ties);
        if (above <= top && top <= above + ties)
            return {pivot, int64_t(top - above)};
        (above > top ? low : high) = pivot;
        Rank next = above > top ? next_up : next_down;
        // A lane from the middle of those that offer one, so that sorted rows are halved too.
        unsigned offers = __ballot_sync(ALL_LANES, next != 0);
        if (!offers)
            return {0, 0}; // too few are left for any to lose
        pivot = from_lane(next, nth_bit(offers, __popc(offers) / 2));
    }
}

// Each lane counts those that beat its own. There are more than `top`.
DEVICE Cut find_cut_among_few(const Rank *ranks, unsigned count, unsigned top) {
    Rank own = lane_id() < count ? ranks[lane_id()] : 0;
    unsigned above = 0;
    for (unsigned i = 0; i < count; i++)
        above += ranks[i] > own;
    unsigned last = __reduce_max_sync(ALL_LANES, above < top ? above * WARP + lane_id() : 0);
    return {from_lane(own, last % WARP), top - last / WARP};
}

template <typename Rows>
DEVICE void keep_in_short_rows(const Rows &rows, int64_t begin, unsigned length, Rank *ranks) {
    constexpr unsigned IN_FLIGHT = 4;
    Deal deal(length), again = deal;
    for (unsigned first = 0; first < deal.total; first += IN_FLIGHT * WARP) {
        typename Rows::Entry entries[IN_FLIGHT];
#pragma unroll
        for (unsigned i = 0; i < IN_FLIGHT; i++) {
            unsigned item = first + i * WARP + lane_id();
            int64_t k = item + from_lane(begin - deal.start, deal.owner(first + i * WARP));
            entries[i] = rows[item < deal.total ? k : 0];
        }
#pragma unroll
        for (unsigned i = 0; i < IN_FLIGHT; i++)
            ranks[first + i * WARP + lane_id()] = entries[i].rank();
    }
    __syncwarp();
    for (unsigned first = 0; first < deal.total; first += WARP) {
        unsigned item = first + lane_id(), owner = again.owner(first), beaten_by = 0;
        unsigned start = from_lane(deal.start, owner), end = start + from_lane(length, owner);
        int64_t k = item - start + from_lane(begin, owner);
        if (item >= deal.total)
            continue;
        Rank own = ranks[item];
        for (unsigned i = start; i < end; i++)
            beaten_by += ranks[i] > own - (i < item);
        if (beaten_by >= rows.top)
            rows.verdicts[k] = 0;
    }
    __syncwarp();
}

// Leaves the best `top` of the candidates, and gives the rank that a newcomer must beat.
DEVICE Rank cut_back(Candidates &list, unsigned &count, unsigned top) {
    __syncwarp();
    Cut cut = count <= WARP ? find_cut_among_few(list.ranks, count, top)
                            : find_cut([&](unsigned i) { return list.ranks[i]; }, count, top);
    unsigned kept = 0;
    for (unsigned i = lane_id(); i - lane_id() < count; i += WARP) {
        Rank own = i < count ? list.ranks[i] : 0;
        unsigned place = i < count ? list.places[i] : 0;
        bool is_kept = cut.keeps(own);
        unsigned keepers = __ballot_sync(ALL_LANES, is_kept),
                 to = kept + bits_below(keepers, lane_id());
        __syncwarp();
        if (is_kept) {
            list.ranks[to] = own;
            list.places[to] = place;
        }
        kept += __popc(keepers);
    }
    count = kept;
    return cut.rank;
}

// A rank that at least `top` entries beat, or 0, from the high half of each lane's best.
DEVICE Rank beaten_by_lanes(unsigned best, unsigned top) {
    unsigned bound = 0;
    for (unsigned i = 0; i < top; i++)
        bound = __reduce_max_sync(ALL_LANES, i == 0 || best < bound ? best : 0);
    return bound ? (Rank(bound) << 32) - 1 : 0;
}

// Clears the verdicts of some entries of a row, and lists the best. Gives how many those are.
template <typename Rows>
DEVICE unsigned list_best(const Rows &rows, int64_t row_begin, unsigned skipped, unsigned length,
                          Candidates &list) {
    constexpr unsigned IN_FLIGHT = 8;
    unsigned top = unsigned(rows.top), count = 0, best = 0,
             full = min(2 * top + SPARE_CANDIDATES, LIST_SIZE - IN_FLIGHT * WARP);
    int64_t begin = row_begin + skipped;
    Rank threshold = 0;
    for (unsigned first = 0; first < length; first += IN_FLIGHT * WARP) {
        typename Rows::Entry entries[IN_FLIGHT] = {};
        Rank ranks[IN_FLIGHT];
        auto load = [&](unsigned from, unsigned to) {
#pragma unroll
            for (unsigned i = from; i < to; i++)
                entries[i] = rows[begin + min(first + i * WARP + lane_id(), length - 1)];
        };
        load(0, FEW_IN_FLIGHT);
        if (first + FEW_IN_FLIGHT * WARP < length)
            load(FEW_IN_FLIGHT, IN_FLIGHT);
#pragma unroll
        for (unsigned i = 0; i < IN_FLIGHT; i++) {
            ranks[i] = first + i * WARP + lane_id() < length ? entries[i].rank() : 0;
            best = max(best, unsigned(ranks[i] >> 32));
        }
        bool has_doubled = (first & (first - 1)) == 0;
        if (top <= WARP && has_doubled)
            threshold = max(threshold, beaten_by_lanes(best, top));
#pragma unroll
        for (unsigned i = 0; i < IN_FLIGHT && first + i * WARP < length; i++) {
            unsigned place = first + i * WARP + lane_id();
            if (ranks[i])
                rows.verdicts[begin + place] = 0;
            unsigned joiners = __ballot_sync(ALL_LANES, ranks[i] > threshold),
                     to = count + bits_below(joiners, lane_id());
            if (ranks[i] > threshold) {
                list.ranks[to] = ranks[i];
                list.places[to] = skipped + place;
            }
            count += __popc(joiners);
        }
        if (count > full)
            threshold = max(threshold, cut_back(list, count, top));
    }
    if (count > top)
        cut_back(list, count, top);
    __syncwarp();
    return count;
}

DEVICE void keep_listed(uint8_t *verdicts, const Candidates &list, unsigned count) {
    for (unsigned i = lane_id(); i < count; i += WARP)
        verdicts[list.places[i]] = 1;
    __syncwarp();
}

// The whole block calls this.
template <typename Rows>
DEVICE void keep_together(const Rows &rows, int64_t begin, unsigned length, Candidates *lists) {
    __shared__ unsigned counts[WARPS];
    unsigned warp = uniform_warp_id(), share = divide_up(length, WARPS);
    unsigned count =
        list_best(rows, begin, warp * share, min(share, length - warp * share), lists[warp]);
    for (unsigned distance = 1; distance < WARPS; distance *= 2) {
        if (warp % (2 * distance) == distance && lane_id() == 0)
            counts[warp] = count;
        __syncthreads();
        if (warp % (2 * distance))
            continue;
        for (unsigned i = lane_id(); i < counts[warp + distance]; i += WARP) {
            lists[warp].ranks[count + i] = lists[warp + distance].ranks[i];
            lists[warp].places[count + i] = lists[warp + distance].places[i];
        }
        count += counts[warp + distance];
        if (count > rows.top)
            cut_back(lists[warp], count, unsigned(rows.top));
        __syncwarp();
    }
    if (warp == 0)
        keep_listed(rows.verdicts + begin, lists[0], count);
    __syncthreads();
}

template <typename Rows>
DEVICE void keep_in_place(const Rows &rows, int64_t begin, int64_t length) {
    Cut cut = find_cut([&](int64_t i) { return rows[begin + i].rank(); }, length, rows.top);
    __syncwarp();
    for (int64_t i = lane_id(); i - lane_id() < length; i += WARP) {
        bool is_kept = cut.keeps(i < length ? rows[begin + i].rank() : 0);
        if (i < length)
            rows.verdicts[begin + i] = is_kept;
    }
}

// Very long rows often come together, so a block looks for them in rows that lie far apart.
template <typename Rows> DEVICE void keep_in_very_long_rows(const Rows &rows, Candidates *lists) {
    __shared__ unsigned found[WARPS]; // a mask of lanes
    for (int64_t first = blockIdx.x; first < rows.c.rows; first += gridDim.x * blockDim.x) {
        auto row_of = [&](unsigned thread) {
            return entries_of(rows.c, first + int64_t(thread) * gridDim.x);
        };
        unsigned own = __ballot_sync(ALL_LANES, rows.is_shared(row_of(threadIdx.x).length));
        if (lane_id() == 0)
            found[warp_id()] = own;
        if (!__syncthreads_or(own != 0))
            continue;
        for (unsigned warp = 0; warp < WARPS; warp++)
            for (unsigned lanes = found[warp]; lanes; lanes &= lanes - 1) {
                Span row = row_of(warp * WARP + __ffs(lanes) - 1);
                keep_together(rows, row.begin, unsigned(row.length), lists);
            }
        __syncthreads();
    }
}

// Each lane has a row.
template <typename Rows>
DEVICE void keep_in_other_rows(const Rows &rows, Span own, Candidates &list) {
    own.length = own.length <= rows.top || rows.is_shared(own.length) ? 0 : own.length;
    bool is_short = own.length <= rows.short_row;
    keep_in_short_rows(rows, own.begin, is_short ? unsigned(own.length) : 0, list.ranks);
    for (unsigned owners = __ballot_sync(ALL_LANES, !is_short); owners; owners &= owners - 1) {
        unsigned owner = __ffs(owners) - 1;
        int64_t begin = from_lane(own.begin, owner), length = from_lane(own.length, owner);
        if (rows.can_stream(length))
            keep_listed(rows.verdicts + begin, list,
                        list_best(rows, begin, 0, unsigned(length), list));
        else
            keep_in_place(rows, begin, length);
    }
}

// `drawn` counts the rows that warps have taken.
template <typename Rows>
__global__ void __launch_bounds__(WARPS *WARP, RESIDENT_BLOCKS)
    keep_top(const Rows rows, unsigned long long *drawn) {
    auto *lists = reinterpret_cast<Candidates *>(dynamic_shared());
    keep_in_very_long_rows(rows, lists);
    auto draw = [&] { return lane_id() ? 0 : int64_t(atomicAdd(drawn, rows.per_warp)); };
    for (int64_t next = draw(), first; (first = from_lane(next, 0)) < rows.c.rows;) {
        next = draw();
        keep_in_other_rows(
            rows, lane_id() < rows.per_warp ? entries_of(rows.c, first + lane_id()) : Span{},
            lists[uniform_warp_id()]);
    }
}

} // namespace

void cuda_keep_top(Task *task, const Csr *c, int64_t top, uint8_t *verdicts) {
    unsigned per_warp = unsigned(std::clamp<int64_t>(LIST_SIZE / (c->nnz / c->rows + 1), 1, WARP));
    unsigned short_row = std::min(SHORT_ROW, LIST_SIZE / per_warp);
    auto *drawn =
        static_cast<unsigned long long *>(task->scratch(task, sizeof(unsigned long long)));
    if (drawn)
        cuda_check(task, cudaMemsetAsync(drawn, 0, sizeof *drawn, task->stream->cuda));
    Grid grid = {std::min<int64_t>(c->rows, task->stream->multiprocessors * RESIDENT_BLOCKS),
                 WARPS * WARP, WARPS * sizeof(Candidates)};
    auto start = [&](auto rows) { launch(task, keep_top<decltype(rows)>, grid, rows, drawn); };
    if (c->values.type == SP_F64)
        start(Rows<SP_F64>{*c, top, verdicts, per_warp, short_row});
    else if (c->values.type == SP_F32)
        start(Rows<SP_F32>{*c, top, verdicts, per_warp, short_row});
    else
        start(Rows<SP_DEFAULT_TYPE>{*c, top, verdicts, per_warp, short_row});
}
