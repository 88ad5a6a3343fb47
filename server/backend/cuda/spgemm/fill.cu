// The fill phase: one launch for each bin that has rows, and no wait.
#include <algorithm>
#include <string.h>

#include "server/backend/cuda/spgemm/bitmap_fill.cuh"
#include "server/backend/cuda/spgemm/hash_fill.cuh"
#include "server/backend/cuda/spgemm/merge.cuh"
#include "server/backend/cuda/spgemm/sort.cuh"

namespace spgemm {
namespace {

template <typename T, typename Index>
void fill_general_rows(Task *task, const Spgemm *product, const Counted<Index> &counted,
                       const Operands<T> &operands) {
    Index rows = Index(counted.tally.rows[BIN_GENERAL]);
    if (rows == 0)
        return;
    Pool pool = {counted.tally.most_bytes};
    Grid grid = general_grid(task, rows, pool, product->room, sizeof(Index), sizeof(T));
    launch(task, fill_by_bitmap<T, Index, GLOBAL_ROW>, grid, counted.plan, operands, BIN_GENERAL,
           rows, pool, product->repeatable);
}

// The longest rows go first, so that the short ones fill in around them.
template <typename T>
void fill_tuned_rows(Task *task, SideBySide &side_by_side, const Spgemm *product,
                     const Counted<unsigned> &counted, const Operands<T> &operands) {
    constexpr int SMALL_CLASSES = 2;
    const Plan<unsigned> &plan = counted.plan;
    const Limits &limits = counted.limits;
    auto fill_blocks = [&](auto kernel, int size, uint64_t count) {
        BlockClass block = limits.block[size];
        side_by_side(
            kernel, {int64_t(count), int(block.threads), block.shared_bytes}, plan, operands,
            BIN_BLOCK + size, unsigned(count),
            Pool{block.shared_bytes - spread_bytes(block.threads, sizeof(unsigned), sizeof(T))},
            product->repeatable);
    };
    auto fill_classes = [&](int largest, int smallest) {
        for (int size = largest; size >= smallest; size--)
            fill_blocks(fill_by_bitmap<T, unsigned, SHARED_ROW>, size,
                        counted.tally.rows[BIN_BLOCK + size]);
    };
    fill_classes(BLOCK_CLASSES - 1, BLOCK_CLASSES - 1);
    fill_blocks(fill_by_bitmap<T, unsigned, SHARED_WINDOW>, BLOCK_CLASSES - 1,
                counted.tally.windows);
    fill_classes(BLOCK_CLASSES - 2, SMALL_CLASSES);
    if (counted.merge_entries) {
        constexpr int64_t MOST_STAGED = 20 * WARP;
        int64_t usual = divide_up(counted.merge_entries, counted.merge_rows) * WARP;
        unsigned staged = unsigned(std::min(usual + 2 * WARP, MOST_STAGED));
        side_by_side(
            fill_by_merging<T>,
            {divide_up(plan.rows, MERGE_THREADS), MERGE_THREADS, merge_shared_bytes<T>(staged)},
            plan, operands, staged);
    }
    for (int size = HASH_CLASSES - 1; size >= 0; size--) {
        WarpRows rows(task, plan.list(BIN_HASH + size), counted.tally.rows[BIN_HASH + size]);
        side_by_side(plan.b_twins ? fill_by_hashing<T, TWIN_DEPTH> : fill_by_hashing<T, 1>,
                     rows.grid(limits.hash_bytes[size]), plan, operands, rows,
                     limits.hash_bytes[size]);
    }
    WarpRows sorted(task, counted.sort_list, counted.sort_rows);
    side_by_side(product->b.cols <= SORT_NARROW_KEY_COLS ? fill_by_sorting<T, uint32_t>
                                                         : fill_by_sorting<T, uint64_t>,
                 sorted.grid(), plan, operands, sorted);
    fill_classes(SMALL_CLASSES - 1, 0);
}

constexpr unsigned COPY_THREADS = 256, COPIES_PER_THREAD = 4;

__global__ void __launch_bounds__(COPY_THREADS)
    copy_offsets(const Indices offsets, const int64_t *starts, int64_t rows) {
    Overlapping overlapping;
#pragma unroll
    for (unsigned i = 0; i < COPIES_PER_THREAD; i++) {
        int64_t row = (int64_t(blockIdx.x) * COPIES_PER_THREAD + i) * COPY_THREADS + threadIdx.x;
        if (row <= rows)
            index_put(offsets, row, __ldg(starts + row));
    }
}

template <typename Index>
void fill(Task *task, const Spgemm *product, const Csr *c, bool has_indices) {
    Counted<Index> counted;
    memcpy(&counted, &product->plan, sizeof counted);
    counted.plan.take_patterns(product);
    SideBySide side_by_side(task);
    with_scalar_type(c->values.type, [&](auto zero) {
        using T = decltype(zero);
        Operands<T> operands = operands_of<T>(product, c);
        operands.c_cols = has_indices ? nullptr : operands.c_cols;
        fill_general_rows(task, product, counted, operands);
        if constexpr (!is_wide<Index>())
            fill_tuned_rows(task, side_by_side, product, counted, operands);
    });
    if (c->offsets.data && !has_indices)
        side_by_side(copy_offsets, {c->rows / (COPY_THREADS * COPIES_PER_THREAD) + 1, COPY_THREADS},
                     c->offsets, counted.plan.starts, c->rows);
}

} // namespace
} // namespace spgemm

void cuda_spgemm_fill(Task *task, const Spgemm *product, const Csr *c, bool has_indices) {
    (product->b.indices.wide ? spgemm::fill<uint64_t> : spgemm::fill<unsigned>)(task, product, c,
                                                                                has_indices);
}
