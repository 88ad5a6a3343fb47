// The count phase. The host waits twice: to learn which kernels have rows and how much scratch they
// need, and to learn the size of C.
#include <algorithm>
#include <string.h>

#include "server/backend/cuda/spgemm/classify.cuh"

namespace spgemm {
namespace {

constexpr int PACK_BLOCKS =
    32; // for each multiprocessor: several waves, since rows differ in length

Limits limits_for(const Stream *stream, const Csr &a) {
    constexpr int RESERVED_BYTES =
        1024 + STATIC_SHARED_BYTES / 2; // for each block, beside its dynamic memory
    constexpr struct {
        unsigned threads, resident;
    } CLASSES[BLOCK_CLASSES] = {{64, 20}, {128, 10}, {256, 5}, {384, 3}, {640, 2}, {1024, 1}};
    Limits limits = {{}, {3584, 7040, 11776}};
    for (int size = 0; size < BLOCK_CLASSES; size++) {
        int bytes = std::min<int>(stream->shared_per_multiprocessor / CLASSES[size].resident -
                                      RESERVED_BYTES,
                                  stream->shared_per_block - STATIC_SHARED_BYTES);
        limits.block[size] = {std::min(1024u, CLASSES[size].threads << knob("K_THREADS", 0)),
                              unsigned(bytes) / 128 * 128};
    }
    limits.warp_steps = unsigned(
        std::clamp<int64_t>(a.nnz / (16 * stream->multiprocessors), knob("K_STEPS", 256), 1024));
    limits.work_per_thread = knob("K_WORK", 64);
    limits.direct_count = knob("K_DCOUNT", 12);
    limits.direct_fill = knob("K_DFILL", 2);
    limits.spill_from = knob("K_SPILL", 1 << 30);
    limits.guess = knob("K_GUESS", 0);
    limits.merge_products = knob("K_MERGE", 48);
    limits.block_classes = knob("K_BCLASS", 63);
    limits.hash_classes = knob("K_HCLASS", 15);
    limits.precheck = knob("K_PRE", 0);
    return limits;
}

Grid looping_grid(const Task *task, int64_t rows, int blocks_each) {
    return {std::min<int64_t>(divide_up(rows, GROUPS_PER_BLOCK),
                              task->stream->multiprocessors * blocks_each),
            CLASSIFY_THREADS};
}

Tally collect(Task *task) {
    cuda_post_tally(task);
    return *static_cast<const Tally *>(cuda_await_tally(task));
}

template <typename Index> Plan<Index> new_plan(Task *task, const Spgemm *product) {
    const Csr &a = product->a;
    Plan<Index> plan = {};
    plan.take_patterns(product);
    plan.paths = take_for_plan<Path>(task, a.rows + 1);
    plan.row_plans = take_for_plan<RowPlan>(task, a.rows);
    plan.counts = take_scratch<Index>(task, a.rows + 1);
    plan.lists = take_for_plan<Index>(task, BIN_COUNT * a.rows);
    plan.list_stride = plan.rows;
    plan.starts = take_for_plan<int64_t>(task, a.rows + 1);
    plan.tally = reinterpret_cast<Tally *>(task->stream->tally);
    return plan;
}

// Chooses each row's path, and counts the merged rows.
Tally classify(Task *task, const Spgemm *product, Plan<unsigned> &plan, const Limits &limits) {
    launch(task, triage, {plan.rows / CLASSIFY_THREADS + 1, CLASSIFY_THREADS}, plan, limits);
    size_t packed_bytes = product->b.nnz * sizeof(Word) +
                          plan.b_rows * (sizeof *plan.b_word_extents + sizeof *plan.b_shapes);
    if (is_worth_packing(plan, product->a.nnz) && packed_bytes < product->room / 4) {
        plan.b_words = take_scratch<Word>(task, product->b.nnz);
        plan.b_word_extents = take_scratch<Extent<unsigned>>(task, plan.b_rows);
        plan.b_shapes = take_scratch<Shape<unsigned>>(task, plan.b_rows);
        launch(task, pack_b, looping_grid(task, plan.b_rows, PACK_BLOCKS), plan);
    }
    launch(task, measure<unsigned>, looping_grid(task, plan.rows, MEASURE_RESIDENT), plan, limits);
    Tally tally = collect(task);
    // Words that are nearly as many as the columns are only more bytes to read.
    if (!is_worth_packing(plan, tally.heavy_entries) ||
        tally.words * 100 > tally.products * knob("K_UNPACK", 75))
        plan.b_words = nullptr;
    return tally;
}

Tally classify(Task *task, const Spgemm *, Plan<uint64_t> &plan, const Limits &limits) {
    if (plan.counts)
        cuda_check(task, cudaMemsetAsync(plan.counts, 0, (plan.rows + 1) * sizeof *plan.counts,
                                         task->stream->cuda));
    launch(task, measure<uint64_t>, looping_grid(task, plan.rows, MEASURE_RESIDENT), plan, limits);
    return collect(task);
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
    launch(task, count_by_bitmap<Index, true>, grid, counted.plan, counted.limits, bin, count,
           pool);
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
                          counted.limits, BIN_DEMOTED, 0u, shared_pool(block));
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
                     {rows, int(block.threads), block.shared_bytes}, plan, counted.limits,
                     BIN_BLOCK + size, rows, shared_pool(block));
    }
    WarpRows hashed(task, plan.list(BIN_HASH), tally.rows[BIN_HASH]),
        sorted(task, plan.list(BIN_SORT), tally.rows[BIN_SORT]);
    side_by_side(count_by_hashing, hashed.grid(), plan, hashed, counted.limits.precheck);
    side_by_side(count_by_sorting, sorted.grid(), plan, sorted);
    if (tally.guesses)
        count_demoted_rows(task, product, counted, hashed.count);
}

template <typename Index> int64_t count(Task *task, Spgemm *product, Indices *starts) {
    constexpr bool IS_WIDE = sizeof(Index) > sizeof(unsigned);
    Counted<Index> counted = {new_plan<Index>(task, product), limits_for(task->stream, product->a)};
    Plan<Index> &plan = counted.plan;
    Tally tally = classify(task, product, plan, counted.limits);
    Index heavy_rows = IS_WIDE ? plan.rows : Index(tally.rows[BIN_HEAVY]);
    counted.sort_list = plan.list(BIN_SORT);
    counted.sort_rows = Index(tally.rows[BIN_SORT]);
    counted.merge_rows = plan.rows - counted.sort_rows - heavy_rows;
    counted.merge_entries = tally.sum[SUM_ENTRIES];

    bool has_more = counted.merge_rows < plan.rows && !task->error->status;
    if (has_more) {
        plan.saved = take_for_plan<Word>(task, tally.sum[SUM_SAVED_WORDS]);
        count_general_rows(task, product, counted, BIN_GENERAL, Index(tally.rows[BIN_GENERAL]),
                           Index(tally.rows[BIN_GENERAL]));
        if constexpr (!IS_WIDE)
            count_tuned_rows(task, product, counted, tally);
        plan.lists = take_for_plan<Index>(task, size_t(BIN_COUNT) * heavy_rows);
        plan.list_stride = heavy_rows;
        launch(task, classify_for_fill<Index>,
               {int64_t(divide_up(plan.rows, CLASSIFY_THREADS)), CLASSIFY_THREADS}, plan,
               counted.limits, unsigned(sp_type_size(product->a.values.type)));
        cuda_post_tally(task);
    }
    // The scan runs while the host learns the total and allocates C.
    if (!task->error->status)
        cuda_scan(task, {plan.starts, true}, {plan.counts, IS_WIDE}, product->a.rows + 1);
    if (has_more)
        counted.tally = *static_cast<const Tally *>(cuda_await_tally(task));

    static_assert(sizeof counted <= sizeof product->plan);
    *starts = {plan.starts, true};
    memcpy(&product->plan, &counted, sizeof counted);
    return counted.merge_entries + counted.tally.sum[SUM_ENTRIES];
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
