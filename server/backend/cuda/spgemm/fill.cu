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
    auto fill_blocks = [&](int largest, int smallest) {
        for (int size = largest; size >= smallest; size--) {
            BlockClass block = limits.block[size];
            unsigned rows = rows_in(BIN_BLOCK + size);
            side_by_side(fill_by_bitmap<T, unsigned, ALL_SHARED>,
                         {rows, int(block.threads), block.shared_bytes}, plan, operands,
                         BIN_BLOCK + size, rows, Pool{block.shared_bytes - staging(block.threads)},
                         product->repeatable);
        }
    };
    const int late = knob("K_LATE", 2);
    fill_blocks(BLOCK_CLASSES - 1, late);
    if (counted.merge_entries) {
        constexpr int64_t MOST_STAGED = 20 * WARP;
        int64_t usual = divide_up(counted.merge_entries, counted.merge_rows) * WARP;
        unsigned staged = unsigned(std::min(usual + 2 * WARP, MOST_STAGED));
        side_by_side(
            std::is_same_v<T, double> && knob("K_MREG", 0) ? fill_by_merging < T,
            std::is_same_v<T, double> ? 8 : 1 > : fill_by_merging<T>,
            {divide_up(plan.rows, MERGE_THREADS), MERGE_THREADS, merge_shared_bytes<T>(staged)},
            plan, operands, staged);
    }
    for (int size = HASH_CLASSES - 1; size >= 0; size--) {
        WarpRows rows(task, plan.list(BIN_HASH + size), rows_in(BIN_HASH + size));
        auto kernel = fill_by_hashing<T>;
        if constexpr (std::is_same_v<T, double>) { // KNOB
            decltype(kernel) all[] = {kernel, fill_by_hashing<T, 4, 10>, fill_by_hashing<T, 2, 12>};
            kernel = all[knob("K_HASH", 0)];
        }
        side_by_side(kernel, rows.grid(limits.hash_bytes[size]), plan, operands, rows,
                     limits.hash_bytes[size]);
    }
    WarpRows sorted(task, counted.sort_list, counted.sort_rows);
    side_by_side(product->b.cols <= SORT_NARROW_KEY_COLS ? fill_by_sorting<T, uint32_t>
                                                         : fill_by_sorting<T, uint64_t>,
                 sorted.grid(), plan, operands, sorted);
    fill_blocks(late - 1, 0);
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
