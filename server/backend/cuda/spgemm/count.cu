// The count phase. The host waits twice: to learn which kernels have rows and how much scratch they
// need, and to learn the size of C.
#include <algorithm>
#include <string.h>

#include "server/backend/cuda/spgemm/bitmap_count.cuh"
#include "server/backend/cuda/spgemm/classify_count.cuh"
#include "server/backend/cuda/spgemm/classify_fill.cuh"
#include "server/backend/cuda/spgemm/cluster.cuh"
#include "server/backend/cuda/spgemm/hash_count.cuh"
#include "server/backend/cuda/spgemm/limits.cuh"

namespace spgemm {
namespace {

// For each multiprocessor: several waves, since rows differ in length.
constexpr int PACK_BLOCKS = 32;

Grid looping_grid(const Task *task, int64_t rows, unsigned rows_per_block, int blocks_each) {
    return {std::min<int64_t>(divide_up(rows, rows_per_block),
                              task->stream->multiprocessors * blocks_each),
            CLASSIFY_THREADS};
}

Tally await_tally(Task *task) {
    return *static_cast<const Tally *>(cuda_await_tally(task));
}

template <typename Index> Tally measure_rows(Task *task, const Counted<Index> &counted) {
    launch_and_post(task, measure<Index>,
                    looping_grid(task, counted.plan.rows, GROUP, MEASURE_RESIDENT), counted.plan,
                    counted.limits);
    return await_tally(task);
}

template <typename Index> Plan<Index> new_plan(Task *task, const Spgemm *product) {
    Plan<Index> plan = {};
    plan.take_patterns(product);
    size_t rows = plan.rows;
    take_together(
        task, task->keep, Wanted{plan.paths, rows + 1}, Wanted{plan.row_plans, rows},
        Wanted{plan.lists, BIN_COUNT * rows}, Wanted{plan.starts, rows + 1},
        Wanted{plan.counts, rows + 1},
        Wanted{plan.run_entries, std::min<size_t>(rows / CLASSIFY_THREADS + 1, MOST_RUNS)});
    plan.list_stride = plan.rows;
    plan.tally = reinterpret_cast<Tally *>(task->stream->tally);
    return plan;
}

// Words that are nearly as many as the columns are only more bytes to read.
bool is_scattered(const Tally &tally) {
    return tally.words > tally.products / 4 * 3;
}

// Chooses each row's path, and counts the merged rows.
Tally classify(Task *task, const Spgemm *product, Counted<unsigned> &counted) {
    Plan<unsigned> &plan = counted.plan;
    Limits &limits = counted.limits;
    launch(task, triage, {plan.rows / CLASSIFY_THREADS + 1, CLASSIFY_THREADS}, plan, limits);
    size_t packed_bytes = product->b.nnz * sizeof(Word) +
                          plan.b_rows * (sizeof *plan.b_word_extents + sizeof *plan.b_shapes);
    if (is_worth_packing(plan, product->a.nnz) && packed_bytes < product->room / 4) {
        take_together(task, task->scratch, Wanted{plan.b_words, size_t(product->b.nnz)},
                      Wanted{plan.b_word_extents, plan.b_rows}, Wanted{plan.b_shapes, plan.b_rows});
        plan.b_twins = take_for_plan<bool>(task, plan.b_rows);
        launch(task, pack_b, looping_grid(task, plan.b_rows, GROUPS_PER_BLOCK, PACK_BLOCKS), plan);
    }
    Tally tally = measure_rows(task, counted);
    if (!is_worth_packing(plan, tally.heavy_entries) || is_scattered(tally))
        plan.b_words = nullptr;
    if (tally.twin_entries > uint64_t(product->b.nnz) / 5 * 2) // pairs of twins give a half
        limits.hash_depth = TWIN_DEPTH;
    else
        plan.b_twins = nullptr;
    return tally;
}

Tally classify(Task *task, const Spgemm *, Counted<uint64_t> &counted) {
    const Plan<uint64_t> &plan = counted.plan;
    if (plan.counts)
        cuda_check(task, cudaMemsetAsync(plan.counts, 0, (plan.rows + 1) * sizeof *plan.counts,
                                         task->stream->cuda));
    return measure_rows(task, counted);
}

size_t top_bytes(const Spgemm *product) {
    return divide_up(product->b.cols, WORD_BITS * WORD_BITS) * sizeof(Top);
}

// `rows` is at least the number in the bin; `count` is that number, or 0 if only the device knows.
template <typename Index>
void count_general_rows(Task *task, const Spgemm *product, const Counted<Index> &counted, int bin,
                        Index rows, Index count) {
    if (rows == 0)
        return;
    Pool pool = {top_bytes(product)};
    Grid grid = general_grid(task, rows, pool, product->room, sizeof(Index), 0);
    launch(task, count_by_bitmap<Index, true>, grid, counted.plan, bin, count, pool);
}

Pool shared_pool(BlockClass block) {
    return {block.shared_bytes - spread_bytes(block.threads, sizeof(unsigned), 0)};
}

void count_demoted_rows(Task *task, const Spgemm *product, const Counted<unsigned> &counted,
                        unsigned most) {
    constexpr size_t WORD_BYTES = 8 * HASH_MAX_WORDS * sizeof(Word);
    for (BlockClass block : counted.limits.block)
        if (top_bytes(product) + WORD_BYTES <= shared_pool(block).bytes) {
            int64_t blocks = std::min<int64_t>(
                most, task->stream->multiprocessors *
                          (task->stream->shared_per_multiprocessor / block.shared_bytes));
            return launch(task, count_by_bitmap<unsigned, false>,
                          {blocks, int(block.threads), block.shared_bytes}, counted.plan,
                          BIN_DEMOTED, 0u, shared_pool(block));
        }
    count_general_rows(task, product, counted, BIN_DEMOTED, most, 0u);
}

// The longest rows go first, so that the short ones fill in around them.
void count_tuned_rows(Task *task, const Spgemm *product, const Counted<unsigned> &counted,
                      const Tally &tally) {
    const Plan<unsigned> &plan = counted.plan;
    SideBySide side_by_side(task);
    for (int size = BLOCK_CLASSES - 1; size >= 0; size--) {
        BlockClass block = counted.limits.block[size];
        unsigned rows = unsigned(tally.rows[BIN_BLOCK + size]);
        side_by_side(count_by_bitmap<unsigned, false>,
                     {rows, int(block.threads), block.shared_bytes}, plan, BIN_BLOCK + size, rows,
                     shared_pool(block));
    }
    WarpRows hashed(task, plan.list(BIN_HASH), tally.rows[BIN_HASH]),
        sorted(task, plan.list(BIN_SORT), tally.rows[BIN_SORT]);
    side_by_side(count_by_hashing, hashed.grid(), plan, hashed);
    side_by_side(count_by_sorting, sorted.grid(), plan, sorted);
    if (tally.guesses)
        count_demoted_rows(task, product, counted, hashed.count);
}

// Gives the tally of fill's bins, if there are any rows to list.
template <typename Index>
Tally find_places(Task *task, const Counted<Index> &counted, unsigned value_bytes, bool lists) {
    const Plan<Index> &plan = counted.plan;
    Index tiles = divide_up(plan.rows / CLASSIFY_THREADS + 1, MOST_RUNS);
    Grid grid = {int64_t(plan.rows / (tiles * CLASSIFY_THREADS) + 1), CLASSIFY_THREADS};
    Runs<Index> runs = {tiles * CLASSIFY_THREADS};
    if (lists)
        launch_and_post(task, classify_for_fill<Index>, grid, plan, counted.limits, value_bytes,
                        runs);
    else
        launch(task, classify_for_fill<Index>, grid, plan, counted.limits, value_bytes, runs,
               Post{});
    // This runs while the host learns the total and allocates C.
    launch(task, find_starts<Index>, grid, plan, runs);
    return lists ? await_tally(task) : Tally{};
}

void arrange_tuned_rows(Task *task, const Spgemm *product, Counted<unsigned> &counted,
                        unsigned value_bytes, bool are_scattered) {
    const Tally &tally = counted.tally;
    if (tally.windows && !task->error->status)
        counted.plan.windows = take_for_plan<Window>(task, tally.windows);
    launch(task, cut_windows, {int64_t(tally.rows[BIN_SPLIT]), CLASSIFY_THREADS}, counted.plan,
           counted.limits, value_bytes, tally.windows);
    for (int size = 0; size < HASH_CLASSES && are_scattered; size++)
        cluster_rows(task, product, counted.plan, BIN_HASH + size, tally.rows[BIN_HASH + size]);
}

template <typename Index> int64_t count(Task *task, Spgemm *product, Indices *starts) {
    Counted<Index> counted = {new_plan<Index>(task, product), limits_for(task->stream, product->a)};
    Plan<Index> &plan = counted.plan;
    Tally tally = classify(task, product, counted);
    Index heavy_rows =
        is_wide<Index>() ? plan.rows : Index(tally.rows[BIN_HEAVY] + tally.rows[BIN_LONG]);
    counted.sort_list = plan.list(BIN_SORT);
    counted.sort_rows = Index(tally.rows[BIN_SORT]);
    counted.merge_rows = plan.rows - counted.sort_rows - heavy_rows;
    counted.merge_entries = tally.entries;

    bool has_more = counted.merge_rows < plan.rows && !task->error->status;
    if (has_more) {
        plan.saved = take_for_plan<Word>(task, tally.saved_words);
        count_general_rows(task, product, counted, BIN_GENERAL, Index(tally.rows[BIN_GENERAL]),
                           Index(tally.rows[BIN_GENERAL]));
        if constexpr (!is_wide<Index>())
            count_tuned_rows(task, product, counted, tally);
        plan.lists = take_for_plan<Index>(task, size_t(BIN_COUNT) * heavy_rows);
        plan.list_stride = heavy_rows;
    }
    adapt_for_fill(counted.limits, task->stream, tally.products);
    unsigned value_bytes = unsigned(sp_type_size(product->a.values.type));
    counted.tally = find_places(task, counted, value_bytes, has_more);
    if constexpr (!is_wide<Index>())
        arrange_tuned_rows(task, product, counted, value_bytes, is_scattered(tally));

    static_assert(sizeof counted <= sizeof product->plan);
    *starts = {plan.starts, true};
    memcpy(&product->plan, &counted, sizeof counted);
    return has_more ? counted.tally.entries : counted.merge_entries;
}

} // namespace
} // namespace spgemm

int64_t cuda_spgemm_count(Task *task, Spgemm *product, Indices *starts) {
    if (product->repeatable && product->b.nnz > UINT32_MAX) // add_in_order deals with 32-bit counts
        return error_set(task->error, SP_ERROR_LIMIT,
                         "the right factor of a repeatable product may have 2^32 entries at most"),
               0;
    return (product->b.indices.wide ? spgemm::count<uint64_t>
                                    : spgemm::count<unsigned>)(task, product, starts);
}
