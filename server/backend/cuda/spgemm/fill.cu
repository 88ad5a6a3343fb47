// The fill phase: one launch for each bin that has rows, and no wait.
#include <algorithm>
#include <string.h>

#include "server/backend/cuda/spgemm/bitmap_fill.cuh"
#include "server/backend/cuda/spgemm/hash.cuh"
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
    Pool pool = {counted.tally.most_bytes[BIN_GENERAL - BIN_SPILL]};
    Grid grid = general_grid(task, rows, pool, product->room, sizeof(Index), sizeof(T));
    launch(task, fill_by_bitmap<T, Index, ALL_GLOBAL>, grid, counted.plan, operands, BIN_GENERAL,
           rows, pool, product->repeatable);
}

// The longest rows go first, so that the short ones fill in around them.
template <typename T>
void fill_tuned_rows(Task *task, const Spgemm *product, const Counted<unsigned> &counted,
                     const Operands<T> &operands) {
    const Plan<unsigned> &plan = counted.plan;
    const Limits &limits = counted.limits;
    auto rows_in = [&](int bin) { return unsigned(counted.tally.rows[bin]); };
    auto staging = [](unsigned threads) {
        return spread_bytes(threads, sizeof(unsigned), sizeof(T));
    };
    SideBySide side_by_side(task);

    unsigned spill_threads = knob("K_SPILLT", 1024);
    Pool maps = {counted.tally.most_bytes[0]};
    side_by_side(fill_by_bitmap<T, unsigned, SUMS_GLOBAL>,
                 {rows_in(BIN_SPILL), int(spill_threads), staging(spill_threads) + maps.bytes},
                 plan, operands, BIN_SPILL, rows_in(BIN_SPILL), maps, product->repeatable);
    for (int bin = BIN_BLOCK + BLOCK_CLASSES - 1; bin >= BIN_BLOCK; bin--) {
        BlockClass block = limits.block[bin - BIN_BLOCK];
        side_by_side(fill_by_bitmap<T, unsigned, ALL_SHARED>,
                     {rows_in(bin), int(block.threads), block.shared_bytes}, plan, operands, bin,
                     rows_in(bin), Pool{block.shared_bytes - staging(block.threads)},
                     product->repeatable);
    }
    for (int bin = BIN_HASH + HASH_CLASSES - 1; bin >= BIN_HASH; bin--) {
        unsigned warp_bytes = limits.hash_bytes[bin - BIN_HASH], warps = HASH_WARPS;
        auto kernel = fill_by_hashing<T>;
        if constexpr (std::is_same_v<T, double>) { // KNOB
            decltype(kernel) all[] = {kernel, fill_by_hashing<T, 4, 10>, fill_by_hashing<T, 4, 12>,
                                      fill_by_hashing<T, 8, 6>, fill_by_hashing<T, 2, 16>};
            kernel = all[knob("K_HASH", 0)];
        }
        side_by_side(kernel,
                     {divide_up(rows_in(bin), warps), int(warps * WARP), warps * warp_bytes}, plan,
                     operands, bin, rows_in(bin), warp_bytes);
    }
    side_by_side(product->b.cols <= SORT_NARROW_KEY_COLS ? fill_by_sorting<T, uint32_t>
                                                         : fill_by_sorting<T, uint64_t>,
                 {divide_up(counted.sort_rows, SORT_WARPS), SORT_WARPS * WARP}, plan, operands,
                 counted.sort_list, counted.sort_rows);
    if (counted.merge_entries) {
        constexpr int64_t MOST_STAGED = 20 * WARP;
        int64_t usual = divide_up(counted.merge_entries, counted.merge_rows) * WARP;
        unsigned staged = unsigned(std::min(usual + 2 * WARP, MOST_STAGED));
        side_by_side(
            fill_by_merging<T>,
            {divide_up(plan.rows, MERGE_THREADS), MERGE_THREADS, merge_shared_bytes<T>(staged)},
            plan, operands, staged);
    }
}

template <typename Index> Counted<Index> counted_of(const Spgemm *product) {
    Counted<Index> counted;
    memcpy(&counted, &product->plan, sizeof counted);
    counted.plan.take_patterns(product);
    return counted;
}

} // namespace
} // namespace spgemm

void cuda_spgemm_fill(Task *task, const Spgemm *product, const Csr *c, bool has_indices) {
    using namespace spgemm;
    with_scalar_type(c->values.type, [&](auto zero) {
        using T = decltype(zero);
        Operands<T> operands = operands_of<T>(product, c);
        operands.c_cols = has_indices ? nullptr : operands.c_cols;
        if (product->b.indices.wide)
            return fill_general_rows(task, product, counted_of<uint64_t>(product), operands);
        fill_general_rows(task, product, counted_of<unsigned>(product), operands);
        fill_tuned_rows(task, product, counted_of<unsigned>(product), operands);
    });
}
