// Builds a layout. The matrix's statistics say which methods are worth a trial, and the clock picks
// one of them. What the others needed is dropped.
#include <assert.h>
#include <math.h>
#include <sys/param.h>

#include "server/backend/cuda/dense/method.h"

static_assert(sizeof(Layout) <= sizeof(Opaque), "a layout must fit its place");

enum {
    MOST_ENTRANTS = 13,
    BANDS_LEAST_MEAN = 12,
    BANDS_MOST_PERCENT = 55, // of the entries; above it they save too few reads of X
    BANDS_SURE_PERCENT = 45, // below it they win, if there is work to fill the GPU
    FILLING_ENTRIES = 1 << 21,
    DIRECT_MOST_MEAN = 32, // longer rows always repay a copy of X
    LONGER_PIECES = 4,
};
static const double LEAST_DIAGONAL_FILL = 0.8;
static const float VARIANTS_LEAST_MS = 0.015f; // quicker ones cannot be told apart
static const float CUSPARSE_LEAST_MS = 0.25f;  // a quicker product never repays loading it

typedef struct Contest {
    Task *task;
    Spmm product;
    int count, timed;
    Method entrants[MOST_ENTRANTS];
    float ms[MOST_ENTRANTS];
} Contest;

static void enter(Contest *contest, Method method) {
    contest->entrants[contest->count++] = method;
}

static LongRows list_long_rows(Task *task, const Csr *a, int64_t length) {
    LongRows rows = long_rows_bound(a, length);
    if (rows.most_pieces)
        rows = long_rows_count(task, a, length);
    if (rows.most_pieces) {
        rows.list = task->keep(task, long_rows_bytes(&rows));
        long_rows_list(task, a, &rows);
    }
    return rows;
}

static Method with_list(Contest *contest, Method method, int64_t length) {
    method.kernel = KERNEL_ROWS;
    method.long_rows = list_long_rows(contest->task, &contest->product.a, length);
    return method;
}

static void enter_rows(Contest *contest) {
    const Spmm *product = &contest->product;
    Method usual = method_rows(product), direct = method_general(product);
    usual = with_list(contest, usual, usual.long_rows.length);
    enter(contest, usual);
    if (usual.long_rows.most_pieces)
        enter(contest,
              with_list(contest, usual, MIN(LONGER_PIECES * usual.long_rows.length, INT32_MAX)));
    if (usual.shape.reach == ONE_ELEMENT)
        return;

    Method other = usual;
    if (packs_across(&product->x) >= 2) {
        other.shape = usual.shape.reach == ONE_PACK
                          ? row_shape(product, &product->a, TWO_PACKS, WARP_LANES / 2)
                          : row_shape(product, &product->a, ONE_PACK, WARP_LANES);
        enter(contest, other);
    }
    if (!suits_packs(&product->x) &&
        (product->a.nnz / product->a.rows < DIRECT_MOST_MEAN || product->a.nnz < FILLING_ENTRIES)) {
        other.shape = direct.shape;
        enter(contest, other);
    }
}

static bool applies(const Contest *contest, Kernel kernel) {
    return !contest->task->error->status &&
           !method_refusal(contest->task, &contest->product, kernel);
}

// Gives whether they are sure to win. A band is never cut into pieces, so none may be long.
static bool enter_bands(Contest *contest) {
    const Spmm *product = &contest->product;
    const Csr *a = &product->a;
    int64_t mean = a->nnz / a->rows, packs = packs_across(&product->x);
    if (!applies(contest, KERNEL_BANDS) || mean < BANDS_LEAST_MEAN ||
        long_rows_count(contest->task, a, BAND * mean + WARP_LANES).most_pieces)
        return false;
    Csr bands = bands_build(contest->task, a, a->nnz * BANDS_MOST_PERCENT / 100);
    if (!bands.nnz)
        return false;
    Method method = method_bands(product, &bands);
    enter(contest, method);
    if (packs >= WARP_LANES / 4) {
        method.shape = row_shape(product, &bands, TWO_PACKS, WARP_LANES / 4);
        enter(contest, method);
    }
    if (packs >= WARP_LANES) {
        method.shape = row_shape(product, &bands, ONE_PACK, WARP_LANES);
        enter(contest, method);
    }
    return a->nnz >= FILLING_ENTRIES && bands.nnz <= a->nnz * BANDS_SURE_PERCENT / 100;
}

// Gives whether they are sure to win.
static bool enter_diagonals_or_tiles(Contest *contest) {
    const Csr *a = &contest->product.a;
    if (!applies(contest, KERNEL_TILES))
        return false;
    Holding holding = holding_for(contest->task, a);
    int most = (int)fmin((double)a->nnz / (double)a->rows / LEAST_DIAGONAL_FILL, MOST_DIAGONALS);
    Diagonals diagonals = most ? diagonals_build(contest->task, a, holding, most) : (Diagonals){0};
    if (diagonals.count)
        enter(contest, (Method){.kernel = KERNEL_DIAGONALS, .diagonals = diagonals});
    else
        enter(contest,
              (Method){.kernel = KERNEL_TILES, .tiles = tiles_build(contest->task, a, holding)});
    return diagonals.count && a->nnz >= FILLING_ENTRIES;
}

// The shapes that are one step from the leader's.
static void enter_variants(Contest *contest, const Method *leader) {
    const RowShape *shape = &leader->shape;
    RowShape variants[] = {*shape, *shape, *shape, *shape, *shape};
    variants[0].team *= 2, variants[0].block_rows /= 2;
    variants[1].team /= 2, variants[1].block_rows *= 2;
    variants[2].block_rows *= 2;
    variants[3].block_rows /= 2;
    variants[4].prefetches = !shape->prefetches;
    for (size_t i = 0; i < sizeof variants / sizeof *variants; i++) {
        Method method = *leader;
        method.shape = variants[i];
        if (method.shape.team >= shape->group && method.shape.team <= WARP_LANES &&
            method.shape.team * method.shape.block_rows >= ROWS_THREADS)
            enter(contest, method);
    }
}

// With the checks that each product would make.
static void run(const Contest *contest, const Method *method) {
    if (applies(contest, method->kernel))
        method_multiply(contest->task, &contest->product, method);
}

// Times the new entrants, and gives the fastest of all. An untimed run gives the host a lead, and
// loads a cold one's kernels.
static int race(Contest *contest, bool are_cold) {
    Task *task = contest->task;
    cudaEvent_t events[MOST_ENTRANTS][2] = {0};
    for (int i = contest->timed; i < contest->count; i++)
        for (int lap = 0; lap < 2; lap++) {
            if (lap || are_cold || i == contest->timed)
                run(contest, &contest->entrants[i]);
            if (cuda_check(task, cudaEventCreate(&events[i][lap])))
                cuda_check(task, cudaEventRecord(events[i][lap], task->stream->cuda));
        }
    cuda_check(task, cudaStreamSynchronize(task->stream->cuda));
    int best = 0;
    for (int i = 0; i < contest->count; i++) {
        if (events[i][1] && !task->error->status)
            cuda_check(task, cudaEventElapsedTime(&contest->ms[i], events[i][0], events[i][1]));
        for (int lap = 0; lap < 2 && events[i][lap]; lap++)
            cudaEventDestroy(events[i][lap]);
        best = contest->ms[i] < contest->ms[best] ? i : best;
    }
    contest->timed = contest->count;
    return best;
}

static int find_winner(Contest *contest) {
    if (contest->count == 1 && contest->entrants[0].kernel == KERNEL_DIAGONALS)
        return 0;
    int best = race(contest, true);
    if (contest->entrants[best].shape.group && contest->ms[best] >= VARIANTS_LEAST_MS) {
        enter_variants(contest, &contest->entrants[best]);
        best = race(contest, false);
    }
    // In column order its trial alone could cost more than all the rest, with no hope of a win.
    if (contest->ms[best] >= CUSPARSE_LEAST_MS && contest->product.x.col_stride == 1 &&
        applies(contest, KERNEL_CUSPARSE)) {
        enter(contest, (Method){.kernel = KERNEL_CUSPARSE});
        best = race(contest, true);
    }
    return best;
}

// Entrants share arrays, and dropping one twice does no harm.
static void drop_loser(Task *task, const Method *loser, const Method *winner) {
    const Tiles *tiles = &loser->tiles;
    if (loser->long_rows.list != winner->long_rows.list)
        task->drop(task, loser->long_rows.list);
    if (loser->kernel == winner->kernel)
        return;
    if (loser->kernel == KERNEL_BANDS) {
        task->drop(task, loser->bands.offsets.data);
        task->drop(task, loser->bands.indices.data);
        task->drop(task, loser->bands.values.data);
    } else if (loser->kernel == KERNEL_DIAGONALS) {
        task->drop(task, loser->diagonals.masks);
        task->drop(task, loser->diagonals.values);
    } else if (loser->kernel == KERNEL_TILES) {
        void *arrays[] = {tiles->infos, tiles->heads, tiles->lows, tiles->highs, tiles->values};
        for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
            task->drop(task, arrays[i]);
    }
}

void prepare_layout(Task *task, const Spmm *like, Opaque *layout) {
    Contest contest = {
        .task = task, .product = {.a = like->a, .x = like->x, .y = like->y, .scaling.alpha.re = 1}};
    if (!(like->x.cols == 1 ? enter_diagonals_or_tiles(&contest) : enter_bands(&contest)))
        enter_rows(&contest);
    const Method *winner = &contest.entrants[find_winner(&contest)];
    for (int i = 0; i < contest.count; i++)
        drop_loser(task, &contest.entrants[i], winner);
    Layout content = {like->x.cols, in_col_order(&like->x), in_col_order(&like->y), *winner};
    memcpy(layout, &content, sizeof content);
}
