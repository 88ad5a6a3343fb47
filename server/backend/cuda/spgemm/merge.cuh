// The merge path: one thread walks up to eight sorted rows of B at once, always taking the lowest
// column. Its cursors stay in registers, and the row of C comes out sorted and summed.
#pragma once

#include "server/backend/cuda/spgemm/plan.cuh"

namespace spgemm {

constexpr unsigned MERGE_MAX_LISTS = 8, MERGE_FEW_LISTS = 5;
constexpr unsigned MERGE_THREADS = 128;

// Calls reach(list, position in B) as a list's cursor comes to each entry, term(list) as it passes
// that entry, and emit(n, column) after each column's terms.
template <unsigned LISTS, typename Reach, typename Term, typename Emit>
DEVICE unsigned merge_rows(const Plan<unsigned> &plan, Extent<unsigned> a_row, Reach reach,
                           Term term, Emit emit) {
    unsigned at[LISTS], end[LISTS], head[LISTS];
#pragma unroll
    for (unsigned i = 0; i < LISTS; i++) {
        Extent<unsigned> b_row =
            i < a_row.length ? plan.b_entries(a_row.begin + i) : Extent<unsigned>{};
        at[i] = b_row.begin;
        end[i] = b_row.begin + b_row.length;
    }
    auto load = [&](unsigned i) {
        head[i] = NONE;
        if (at[i] < end[i]) {
            head[i] = __ldg(plan.b_cols + at[i]);
            reach(i, at[i]++);
        }
    };
#pragma unroll
    for (unsigned i = 0; i < LISTS; i++)
        load(i);

    for (unsigned n = 0;; n++) {
        unsigned lowest = NONE;
#pragma unroll
        for (unsigned i = 0; i < LISTS; i++)
            lowest = min(lowest, head[i]);
        if (lowest == NONE)
            return n;
#pragma unroll
        for (unsigned i = 0; i < LISTS; i++)
            if (head[i] == lowest)
                term(i);
#pragma unroll
        for (unsigned i = 0; i < LISTS; i++)
            if (head[i] == lowest)
                load(i);
        emit(n, lowest);
    }
}

// Calls `call` with the fewest lists that serve the whole warp.
template <typename Call> DEVICE void with_list_count(unsigned length, Call call) {
    if (__reduce_max_sync(ALL_LANES, length) <= MERGE_FEW_LISTS)
        call(std::integral_constant<unsigned, MERGE_FEW_LISTS>());
    else
        call(std::integral_constant<unsigned, MERGE_MAX_LISTS>());
}

// `a_row` is empty for a thread with nothing to merge.
DEVICE unsigned count_by_merging(const Plan<unsigned> &plan, Extent<unsigned> a_row) {
    unsigned count = 0;
    with_list_count(a_row.length, [&](auto lists) {
        count = merge_rows<lists.value>(
            plan, a_row, [](unsigned, unsigned) {}, [](unsigned) {}, [](unsigned, unsigned) {});
    });
    return count;
}

template <typename T> constexpr size_t merge_shared_bytes(unsigned staged) {
    return MERGE_THREADS / WARP * staged * (sizeof(T) + sizeof(unsigned));
}

// Each warp stages the first `staged` entries of its rows in shared memory, to write them
// coalesced.
template <typename T>
__global__ void __launch_bounds__(MERGE_THREADS)
    fill_by_merging(const Plan<unsigned> plan, const Operands<T> operands, unsigned staged) {
    Overlapping overlapping;
    T *all_sums = reinterpret_cast<T *>(dynamic_shared()), *sums = all_sums + warp_id() * staged;
    unsigned *cols =
        reinterpret_cast<unsigned *>(all_sums + MERGE_THREADS / WARP * staged) + warp_id() * staged;

    unsigned row = blockIdx.x * MERGE_THREADS + threadIdx.x, count = 0;
    Extent<unsigned> a_row = {};
    int64_t out = 0;
    if (row < plan.rows) {
        bool is_mine = plan.paths[row] == MERGE;
        a_row = plan.a_row(row);
        out = plan.starts[row];
        count = is_mine ? unsigned(plan.starts[row + 1] - out) : 0;
        a_row.length = count ? a_row.length : 0;
    }
    Deal deal(count);
    with_list_count(a_row.length, [&](auto lists) {
        constexpr unsigned LISTS = lists.value;
        T scale[LISTS], factor[LISTS] = {}, sum = {};
#pragma unroll
        for (unsigned i = 0; i < LISTS; i++)
            scale[i] = i < a_row.length ? operands.a[a_row.begin + i] : T{};
        auto reach = [&](unsigned i, unsigned at) { factor[i] = operands.b[at]; };
        auto term = [&](unsigned i) { sum = sum + rounded_product(scale[i], factor[i]); };
        merge_rows<LISTS>(plan, a_row, reach, term, [&](unsigned n, unsigned col) {
            if (deal.start + n < staged) {
                cols[deal.start + n] = col;
                sums[deal.start + n] = sum;
            } else {
                operands.put(out + n, col, sum);
            }
            sum = {};
        });
    });
    __syncwarp();

    for (unsigned first = 0, total = min(deal.total, staged); first < total; first += WARP) {
        unsigned item = first + lane_id();
        int64_t at = item + from_lane(out - deal.start, deal.owner(first));
        if (item < total)
            operands.put(at, cols[item], sums[item]);
    }
}

} // namespace spgemm
