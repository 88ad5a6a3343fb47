// Each row's largest entries. A warp takes some consecutive rows.
//
// In a short row, each entry counts those that beat it. A long row streams past a list of
// candidates in shared memory: an entry joins if it beats the threshold, and a full list is cut
// back to the best, which raises the threshold. The warps of a block share a very long row, and
// merge their lists. A top too large for a list is cut from the row itself.
#include <algorithm>

#include "server/backend/cuda/spgemm/plan.cuh"

namespace {

constexpr unsigned WARPS = 8, LIST_SIZE = 512, SHORT_ROW = 40, VERY_LONG_ROW = 4096;
constexpr unsigned LIST_MAX_TOP = 200, FEW_IN_FLIGHT = 3, SPARE_CANDIDATES = 3 * WARP;

using Rank = unsigned long long; // 0 for an entry that is out already

// TYPE is the values' if that is a common one, so that their loads need no branch.
template <sp_type TYPE> struct Rows {
    Csr c;
    int64_t top;
    uint8_t *verdicts;
    unsigned per_warp, short_row;
    unsigned very_long; // KNOB

    DEVICE Rank rank(int64_t k) const {
        Rank own = rank_of_score(value_score({c.values.data, TYPE ? TYPE : c.values.type}, k));
        return own & -Rank(verdicts[k]);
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
    Deal deal(length), again = deal;
    for (unsigned first = 0; first < deal.total; first += WARP) {
        unsigned item = first + lane_id();
        int64_t k = item + from_lane(begin - deal.start, deal.owner(first));
        if (item < deal.total)
            ranks[item] = rows.rank(k);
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
        Rank ranks[IN_FLIGHT] = {};
        auto load = [&](unsigned from, unsigned to) {
#pragma unroll
            for (unsigned i = from; i < to; i++)
                ranks[i] = rows.rank(begin + min(first + i * WARP + lane_id(), length - 1));
        };
        load(0, FEW_IN_FLIGHT);
        if (first + FEW_IN_FLIGHT * WARP < length)
            load(FEW_IN_FLIGHT, IN_FLIGHT);
#pragma unroll
        for (unsigned i = 0; i < IN_FLIGHT; i++) {
            ranks[i] = first + i * WARP + lane_id() < length ? ranks[i] : 0;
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
    Cut cut = find_cut([&](int64_t i) { return rows.rank(begin + i); }, length, rows.top);
    __syncwarp();
    for (int64_t i = lane_id(); i - lane_id() < length; i += WARP) {
        bool is_kept = cut.keeps(i < length ? rows.rank(begin + i) : 0);
        if (i < length)
            rows.verdicts[begin + i] = is_kept;
    }
}

template <typename Rows> __global__ void __launch_bounds__(WARPS *WARP) keep_top(const Rows rows) {
    __shared__ unsigned shared_rows[WARPS]; // a mask of lanes
    auto *lists = reinterpret_cast<Candidates *>(dynamic_shared());
    unsigned warp = uniform_warp_id();
    Candidates &list = lists[warp];
    int64_t first_row = int64_t(blockIdx.x) * WARPS * rows.per_warp;
    int64_t row = first_row + warp * rows.per_warp + lane_id(), begin = 0, length = 0;
    if (lane_id() < rows.per_warp && row < rows.c.rows) {
        begin = index_get(rows.c.offsets, row);
        length = index_get(rows.c.offsets, row + 1) - begin;
        length = length > rows.top ? length : 0;
    }
    bool is_short = length <= rows.short_row;
    bool streams = rows.top <= LIST_MAX_TOP && length <= INT32_MAX;
    bool is_shared = streams && length > rows.very_long;
    unsigned sharers = __ballot_sync(ALL_LANES, is_shared);
    if (lane_id() == 0)
        shared_rows[warp] = sharers;
    if (__syncthreads_or(is_shared))
        for (unsigned other = 0; other < WARPS; other++)
            for (unsigned owners = shared_rows[other]; owners; owners &= owners - 1) {
                int64_t its_row = first_row + other * rows.per_warp + __ffs(owners) - 1;
                int64_t its_begin = index_get(rows.c.offsets, its_row);
                keep_together(rows, its_begin,
                              unsigned(index_get(rows.c.offsets, its_row + 1) - its_begin), lists);
            }

    keep_in_short_rows(rows, begin, is_short ? unsigned(length) : 0, list.ranks);
    for (unsigned owners = __ballot_sync(ALL_LANES, !is_short && !is_shared); owners;
         owners &= owners - 1) {
        unsigned owner = __ffs(owners) - 1;
        int64_t its_begin = from_lane(begin, owner), its_length = from_lane(length, owner);
        if (from_lane(int(streams), owner))
            keep_listed(rows.verdicts + its_begin, list,
                        list_best(rows, its_begin, 0, unsigned(its_length), list));
        else
            keep_in_place(rows, its_begin, its_length);
    }
}

} // namespace

void cuda_keep_top(Task *task, const Csr *c, int64_t top, uint8_t *verdicts) {
    unsigned per_warp = unsigned(std::clamp<int64_t>(LIST_SIZE / (c->nnz / c->rows + 1), 1, WARP));
    unsigned short_row =
                 std::min(unsigned(spgemm::knob("K_SHORT", SHORT_ROW)), LIST_SIZE / per_warp),
             very_long = spgemm::knob("K_VLONG", VERY_LONG_ROW);
    auto start = [&](auto rows) {
        launch(task, keep_top<decltype(rows)>,
               {divide_up(c->rows, per_warp * WARPS), WARPS * WARP, WARPS * sizeof(Candidates)},
               rows);
    };
    if (c->values.type == SP_F64)
        start(Rows<SP_F64>{*c, top, verdicts, per_warp, short_row, very_long});
    else if (c->values.type == SP_F32)
        start(Rows<SP_F32>{*c, top, verdicts, per_warp, short_row, very_long});
    else
        start(Rows<SP_DEFAULT_TYPE>{*c, top, verdicts, per_warp, short_row, very_long});
}
