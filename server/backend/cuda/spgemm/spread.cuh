// Two ways for a block to go through the rows of B that a row of A selects: spread evenly over its
// threads, or with each warp taking a range of columns in the order of A.
#pragma once

#include "server/backend/cuda/spgemm/plan.cuh"

namespace spgemm {

struct NoScale {};

// Item i of the block's lists, if it is in this one, is at origin + i in B.
template <typename Index, typename Scale> struct alignas(16) List {
    Index origin, end;
    Scale scale;
};

// The shared memory that spread needs.
constexpr __host__ __device__ unsigned spread_bytes(unsigned threads, unsigned index_bytes,
                                                    unsigned value_bytes) {
    return threads *
           (divide_up(2 * index_bytes + (value_bytes ? value_bytes : 1), 16) * 16 + index_bytes);
}

// Calls load(at), prepare(item) and use(item, scale_of(k)) for each position `at` in extent_of(k),
// for each entry k of a row of A. The extents are padded to whole runs and laid end to end, and
// each warp takes an equal stretch. One search finds the list of a run, so a warp's worth of
// searches serves eight steps.
template <typename Index, typename ExtentOf, typename ScaleOf, typename Load, typename Prepare,
          typename Use>
DEVICE void spread(Extent<Index> a_row, ExtentOf extent_of, ScaleOf scale_of, Load load,
                   Prepare prepare, Use use) {
    constexpr unsigned RUN = 8, RUNS_PER_STEP = WARP / RUN, IN_FLIGHT = 4;
    using Scale = decltype(scale_of(0));
    auto *lists = reinterpret_cast<List<Index, Scale> *>(dynamic_shared());
    auto *runs_through = reinterpret_cast<Index *>(lists + blockDim.x);

    unsigned warp = uniform_warp_id();
    for (Index done = 0; done < a_row.length; done += blockDim.x) {
        unsigned count = unsigned(min(Index(blockDim.x), a_row.length - done));
        Index k = a_row.begin + done + threadIdx.x;
        Extent<Index> own = threadIdx.x < count ? extent_of(k) : Extent<Index>{};
        Scale own_scale = threadIdx.x < count ? scale_of(k) : Scale{};
        Scan<Index> runs = block_scan(divide_up(own.length, RUN));
        lists[threadIdx.x] = {own.begin - runs.before * RUN, own.begin + own.length, own_scale};
        runs_through[threadIdx.x] = runs.before + divide_up(own.length, RUN);
        __syncthreads();

        Index share = divide_up(runs.total, blockDim.x / RUN) * RUNS_PER_STEP;
        Index end = min(runs.total, share * (warp + 1));
        for (Index first = share * warp; first < end; first += WARP) {
            unsigned found = 0;
            for (unsigned left = count; left > 1; left -= left / 2)
                found += runs_through[found + left / 2 - 1] <= first + lane_id() ? left / 2 : 0;
            unsigned here = unsigned(min(end - first, Index(WARP)));
            for (unsigned run = 0; run < here; run += IN_FLIGHT * RUNS_PER_STEP) {
                decltype(load(0)) loaded[IN_FLIGHT];
                Scale scales[IN_FLIGHT];
                bool is_item[IN_FLIGHT];
#pragma unroll
                for (unsigned i = 0; i < IN_FLIGHT; i++) {
                    unsigned its_run = run + i * RUNS_PER_STEP + lane_id() / RUN;
                    List<Index, Scale> list = load_whole(lists + from_lane(found, its_run));
                    Index at = list.origin + (first + its_run) * RUN + lane_id() % RUN;
                    is_item[i] = its_run < here && at < list.end;
                    scales[i] = list.scale;
                    loaded[i] = load(is_item[i] ? at : 0);
                }
#pragma unroll
                for (unsigned i = 0; i < IN_FLIGHT; i++)
                    if (is_item[i])
                        prepare(loaded[i]);
#pragma unroll
                for (unsigned i = 0; i < IN_FLIGHT; i++)
                    if (is_item[i])
                        use(loaded[i], scales[i]);
            }
        }
    }
    __syncthreads();
}

// Calls add(place_of(column), product) for the row's products, those of each column in the order of
// A. Each warp owns the columns of an equal share of the row's words. Lanes that work on different
// rows of B take turns.
template <typename Index, typename T, typename PlaceOf, typename Add>
DEVICE void add_in_order(const Plan<Index> &plan, const Operands<T> &operands, Extent<Index> a_row,
                         const RowPlan &row, PlaceOf place_of, Add add) {
    constexpr unsigned IN_FLIGHT = sizeof(T) <= 8 ? 4 : 2;
    unsigned share = divide_up(row.words, blockDim.x / WARP),
             first_word = share * uniform_warp_id();
    const Word *words = plan.saved + row.saved;
    __syncthreads();
    for (Index k = lane_id(); first_word < row.words && k - lane_id() < a_row.length; k += WARP) {
        Index first_col = Index(words[first_word].index) * WORD_BITS;
        Index end_col =
            (Index(words[min(first_word + share, row.words) - 1].index) + 1) * WORD_BITS;
        Extent<Index> own = k < a_row.length ? plan.b_entries(a_row.begin + k) : Extent<Index>{};
        own = clip(plan.b_cols, own, first_col, end_col);
        T scale = own.length ? operands.a[a_row.begin + k] : T{};
        Deal deal{unsigned(own.length)};
        for (unsigned first = 0; first < deal.total; first += IN_FLIGHT * WARP) {
            unsigned owners[IN_FLIGHT];
            Index cols[IN_FLIGHT];
            T values[IN_FLIGHT];
#pragma unroll
            for (unsigned i = 0; i < IN_FLIGHT; i++) {
                unsigned item = first + i * WARP + lane_id(), owner = deal.owner(first + i * WARP);
                Index at = item + from_lane(own.begin - deal.start, owner);
                owners[i] = item < deal.total ? owner : NONE;
                cols[i] = item < deal.total ? __ldg(plan.b_cols + at) : 0;
                values[i] = item < deal.total ? operands.b[at] : T{};
            }
#pragma unroll
            for (unsigned i = 0; i < IN_FLIGHT && first + i * WARP < deal.total; i++) {
                Index place = owners[i] != NONE ? place_of(cols[i]) : 0;
                T term = rounded_product(from_lane(scale, owners[i]), values[i]);
                for (unsigned waiting =
                         __reduce_or_sync(ALL_LANES, owners[i] != NONE ? 1u << owners[i] : 0);
                     waiting; waiting &= waiting - 1) {
                    if (owners[i] == unsigned(__ffs(waiting) - 1))
                        add(place, term);
                    __syncwarp();
                }
            }
        }
    }
    __syncthreads();
}

} // namespace spgemm
