// The sort path: a warp sorts up to 64 scattered products in registers. A row may also take one
// long row of B, as the neighbours of a graph's hub do. That row is sorted already, so it is copied
// and the few other columns are spliced into it.
#pragma once

#include "server/backend/cuda/spgemm/plan.cuh"

namespace spgemm {

constexpr unsigned SORT_ITEMS = 2, SORT_MAX_PRODUCTS = SORT_ITEMS * WARP;
constexpr unsigned SORT_MAX_LONG_ROW = 8192;
constexpr int64_t SORT_NARROW_KEY_COLS = (int64_t(1) << 32) / SORT_MAX_PRODUCTS - 1;

// A row's products, with a lane for each entry of A.
struct SortRow {
    unsigned a_begin;
    Extent<unsigned> own = {}, long_row = {}; // `own` is empty in the lane of the long row
    unsigned long_lane = 0;

    DEVICE SortRow(const Plan<unsigned> &plan, unsigned row) {
        Extent<unsigned> a_row = plan.a_row(row);
        a_begin = a_row.begin;
        if (lane_id() < a_row.length)
            own = plan.b_entries(a_begin + lane_id());
        if (__reduce_add_sync(ALL_LANES, own.length) <= SORT_MAX_PRODUCTS)
            return;
        long_lane = __reduce_max_sync(ALL_LANES, own.length * WARP + lane_id()) % WARP;
        long_row = {from_lane(own.begin, long_lane), from_lane(own.length, long_lane)};
        own.length = lane_id() == long_lane ? 0 : own.length;
    }

    // How many columns of the long row are below `col`; `found` tells whether the next is `col`.
    DEVICE unsigned place_in_long_row(const Plan<unsigned> &plan, unsigned col, bool &found) const {
        const unsigned *cols = plan.b_cols + long_row.begin;
        unsigned place = lower_bound(cols, long_row.length, col);
        found = place < long_row.length && __ldg(cols + place) == col;
        return place;
    }
};

// Counting needs no order: a small hash set finds the distinct columns.
constexpr unsigned SET_BITS = 8, SET_SIZE = 1 << SET_BITS;

DEVICE void count_sorted_row(const Plan<unsigned> &plan, unsigned row, unsigned *set) {
    unsigned cols[SORT_ITEMS], distinct = 0;
    SortRow products(plan, row);
    Deal deal(products.own.length);
#pragma unroll
    for (unsigned i = 0; i < SORT_ITEMS; i++) {
        unsigned product = i * WARP + lane_id(),
                 at = product + from_lane(products.own.begin - deal.start, deal.owner(i * WARP));
        cols[i] = product < deal.total ? __ldg(plan.b_cols + at) : NONE;
    }
    for (unsigned i = lane_id(); i < SET_SIZE / 4; i += WARP)
        reinterpret_cast<uint4 *>(set)[i] = {NONE, NONE, NONE, NONE};
    __syncwarp();

    for (unsigned col : cols) {
        unsigned before = col;
        if (col != NONE)
            for (unsigned slot = scramble(col) >> (32 - SET_BITS);
                 (before = atomicCAS(set + slot, NONE, col)) != NONE && before != col;)
                slot = (slot + 1) % SET_SIZE;
        bool is_known = before == col;
        if (!is_known)
            products.place_in_long_row(plan, col, is_known);
        distinct += !is_known;
    }
    distinct = __reduce_add_sync(ALL_LANES, distinct);
    if (lane_id() == 0)
        plan.counts[row] = distinct + products.long_row.length;
}

static __global__ void __launch_bounds__(WarpRows::WARPS *WARP)
    count_by_sorting(const Plan<unsigned> plan, const WarpRows rows) {
    Overlapping overlapping;
    __shared__ __align__(16) unsigned sets[WarpRows::WARPS][SET_SIZE];
    rows.for_each([&](unsigned row, unsigned warp) { count_sorted_row(plan, row, sets[warp]); });
}

// A column that the short rows have, with its whole sum, and where it meets the long row.
template <typename T> struct Splice {
    T sum;
    unsigned place;
    bool is_same_column;
};

template <typename T>
DEVICE void copy_long_row(const Plan<unsigned> &plan, const Operands<T> &operands,
                          const SortRow &products, const Splice<T> *splices, unsigned splice_count,
                          int64_t out) {
    constexpr unsigned IN_FLIGHT = 4;
    Extent<unsigned> row = products.long_row;
    T scale = operands.a[products.a_begin + products.long_lane];
    for (unsigned first = 0, next = 0; first < row.length; first += IN_FLIGHT * WARP) {
        unsigned cols[IN_FLIGHT];
        T values[IN_FLIGHT];
#pragma unroll
        for (unsigned i = 0; i < IN_FLIGHT; i++) {
            unsigned at = row.begin + min(first + i * WARP + lane_id(), row.length - 1);
            cols[i] = __ldg(plan.b_cols + at);
            values[i] = operands.b[at];
        }
#pragma unroll
        for (unsigned i = 0; i < IN_FLIGHT; i++) {
            unsigned place = first + i * WARP + lane_id(), inserted = 0, inserted_before = 0;
            T value = T{} + rounded_product(scale, values[i]);
            for (; next < splice_count && splices[next].place < first + (i + 1) * WARP; next++) {
                Splice<T> splice = splices[next];
                if (splice.is_same_column && splice.place == place)
                    value = splice.sum;
                inserted += !splice.is_same_column;
                inserted_before += !splice.is_same_column && splice.place <= place;
            }
            if (place < row.length)
                operands.put(out + place + inserted_before, cols[i], value);
            out += inserted;
        }
    }
}

// A key is a column above the product's number, so equal columns are summed in a fixed order.
template <typename T, typename Key> struct SortSpace {
    T terms[SORT_MAX_PRODUCTS];
    Splice<T> splices[SORT_MAX_PRODUCTS];
    Key sorted[SORT_MAX_PRODUCTS];
};

template <typename T, typename Key>
DEVICE void fill_sorted_row(const Plan<unsigned> &plan, const Operands<T> &operands, unsigned row,
                            SortSpace<T, Key> &shared) {
    constexpr Key NO_KEY = ~Key(0);
    int64_t out = plan.starts[row];
    SortRow products(plan, row);
    Deal deal(products.own.length);

    Key keys[SORT_ITEMS];
#pragma unroll
    for (unsigned i = 0; i < SORT_ITEMS; i++) {
        unsigned product = i * WARP + lane_id(), owner = deal.owner(i * WARP);
        unsigned at = product + from_lane(products.own.begin - deal.start, owner);
        keys[i] = NO_KEY;
        if (product < deal.total) {
            keys[i] = Key(__ldg(plan.b_cols + at)) * SORT_MAX_PRODUCTS + product;
            shared.terms[product] =
                rounded_product(operands.a[products.a_begin + owner], operands.b[at]);
        }
    }
    if (deal.total > WARP) {
        warp_sort(keys);
#pragma unroll
        for (unsigned i = 0; i < SORT_ITEMS; i++)
            shared.sorted[lane_id() * SORT_ITEMS + i] = keys[i];
    } else if (deal.total) {
        Key few[] = {keys[0]};
        warp_sort(few);
        shared.sorted[lane_id()] = few[0];
    }
    __syncwarp();

    unsigned distinct = 0, inserted = 0, long_row_turn = from_lane(deal.start, products.long_lane);
    for (unsigned first = 0; first < deal.total; first += WARP) {
        auto col_at = [&](unsigned i) {
            return i < deal.total ? unsigned(shared.sorted[i] / SORT_MAX_PRODUCTS) : NONE;
        };
        unsigned i = first + lane_id(), col = col_at(i);
        bool is_head = col != NONE && col != col_at(i - 1);
        Splice<T> splice = {};
        if (is_head) {
            splice.place = products.place_in_long_row(plan, col, splice.is_same_column);
            auto add_terms_before = [&](unsigned end) {
                for (; col_at(i) == col && shared.sorted[i] % SORT_MAX_PRODUCTS < end; i++)
                    splice.sum = splice.sum + shared.terms[shared.sorted[i] % SORT_MAX_PRODUCTS];
            };
            if (splice.is_same_column) {
                add_terms_before(long_row_turn);
                splice.sum = splice.sum +
                             rounded_product(operands.a[products.a_begin + products.long_lane],
                                             operands.b[products.long_row.begin + splice.place]);
            }
            add_terms_before(SORT_MAX_PRODUCTS);
        }
        unsigned heads = __ballot_sync(ALL_LANES, is_head),
                 news = __ballot_sync(ALL_LANES, is_head && !splice.is_same_column);
        if (is_head && !splice.is_same_column)
            operands.put(out + splice.place + inserted + bits_below(news, lane_id()), col,
                         splice.sum);
        if (is_head && products.long_row.length)
            shared.splices[distinct + bits_below(heads, lane_id())] = splice;
        distinct += __popc(heads);
        inserted += __popc(news);
    }
    __syncwarp();
    if (products.long_row.length)
        copy_long_row(plan, operands, products, shared.splices, distinct, out);
}

template <typename T, typename Key>
__global__ void __launch_bounds__(WarpRows::WARPS *WARP, sizeof(T) <= 8 ? 12 : 8)
    fill_by_sorting(const Plan<unsigned> plan, const Operands<T> operands, const WarpRows rows) {
    Overlapping overlapping;
    __shared__ SortSpace<T, Key> spaces[WarpRows::WARPS];
    rows.for_each(
        [&](unsigned row, unsigned warp) { fill_sorted_row(plan, operands, row, spaces[warp]); });
}

} // namespace spgemm
