// How the rows kernel divides a product, judged by sizes alone. The constants come from sweeps on a
// GPU of the Hopper generation.
#include <sys/param.h>

#include "server/backend/cuda/dense/method.h"

enum {
    ENOUGH_LANES = 1 << 17, // to fill a large GPU
    LEAST_SHARE = 4,        // entries for each group of a team, in an average row
    NARROW_SHARE = 16,      // the same, where there are rows enough
    WIDE_SHARE = 48,
    BLOCK_SHARE = 48, // entries for each group of a block
    MOST_PASSES = 8,  // rows for each team of a block
    STAGE_BYTES = 20 << 10,
    LEAST_PIECE = 64, // entries for each group of a team
    MOST_PIECE = 512,
    MOST_PIECES = 1 << 16,
    SHORT_MEAN = 32,
};

// The least power of two that is at least `wanted`, within bounds that are powers of two.
static int64_t power_within(int64_t wanted, int64_t least, int64_t most) {
    while (least < wanted && least < most)
        least *= 2;
    return least;
}

static int64_t per_pack(const Dense *x) {
    return PACK_BYTES / (int64_t)sp_type_size(x->values.type);
}

static int64_t mean_length(const Csr *a) {
    return howmany(a->nnz, a->rows);
}

bool suits_packs(const Dense *x) {
    return x->col_stride == 1 && x->row_stride % per_pack(x) == 0;
}

int64_t packs_across(const Dense *x) {
    return howmany(x->cols, per_pack(x));
}

static int64_t lane_width(const Dense *x, Reach reach) {
    const int64_t widths[] = {[ONE_ELEMENT] = 1,
                              [FOUR_ELEMENTS] = 4,
                              [EIGHT_ELEMENTS] = 8,
                              [ONE_PACK] = per_pack(x),
                              [TWO_PACKS] = 2 * per_pack(x)};
    return widths[reach];
}

// The lanes that it takes to span X once.
static int64_t lanes_across(const Dense *x, const RowShape *shape) {
    return howmany(x->cols, lane_width(x, shape->reach) * shape->group) * shape->group;
}

static int block_rows(const Spmm *product, const Csr *a, const RowShape *shape) {
    const Dense *x = &product->x;
    int64_t groups = shape->team / shape->group, height = a == &product->a ? 1 : BAND;
    int64_t share = (mean_length(a) / groups + LEAST_SHARE) * height;
    int64_t passes =
        MIN(BLOCK_SHARE / share, a->rows * groups * lanes_across(x, shape) / ENOUGH_LANES / 4);
    int64_t most = shape->group <= 2           ? 2
                   : shape->reach == TWO_PACKS ? MOST_PASSES / 2
                                               : MOST_PASSES;
    int64_t rows = ROWS_THREADS / shape->team * power_within(passes, 1, most);
    int64_t staged = height * shape->group * lane_width(x, shape->reach) *
                     (int64_t)MAX(sp_type_size(x->values.type), sizeof(float));
    while (product->y.col_stride != 1 && shape->group > 1 && rows * staged > STAGE_BYTES &&
           rows > ROWS_THREADS / shape->team)
        rows /= 2;
    return (int)rows;
}

RowShape row_shape(const Spmm *product, const Csr *a, Reach reach, int most_lanes) {
    const Dense *x = &product->x;
    int64_t mean = mean_length(a);
    RowShape shape = {.reach = reach, .group = 1};
    if (reach >= ONE_PACK || x->col_stride == 1)
        shape.group = (int)power_within(howmany(x->cols, lane_width(x, reach)), 1, most_lanes);
    int64_t to_fill = MIN(mean / LEAST_SHARE, ENOUGH_LANES / lanes_across(x, &shape) / a->rows);
    int64_t groups = MAX(to_fill, howmany(mean, shape.group <= 2 ? NARROW_SHARE : WIDE_SHARE));
    shape.team = (int)power_within(groups * shape.group, shape.group, WARP_LANES);
    shape.block_rows = block_rows(product, a, &shape);
    shape.short_length = shape.team == WARP_LANES ? INT32_MAX : (int)(2 * (mean + LEAST_SHARE));
    shape.prefetches = mean < (int64_t)NARROW_SHARE * shape.group;
    return shape;
}

// Short enough that no warp outlasts the rest, and long enough that ordinary rows stay whole.
static int64_t piece_length(const Spmm *product, const RowShape *shape) {
    const Csr *a = &product->a;
    int64_t lanes = lanes_across(&product->x, shape), groups = shape->team / shape->group;
    int64_t length =
        groups * power_within(a->nnz / ENOUGH_LANES * MAX(lanes, 8), LEAST_PIECE, MOST_PIECE);
    if (a->rows * groups * lanes >= ENOUGH_LANES / 2)
        length = MAX(length, 2 * mean_length(a));
    return MIN(MAX(length, a->nnz / MOST_PIECES), INT32_MAX / 2);
}

static Method on_csr(const Spmm *product, Kernel kernel, Reach reach) {
    const Dense *x = &product->x;
    if (x->cols == 1 || product->a.indices.wide || packs_across(x) > UINT32_MAX / PACK_BYTES)
        reach = ONE_ELEMENT;
    Method method = {.kernel = kernel};
    method.shape =
        row_shape(product, &product->a, reach, reach == TWO_PACKS ? WARP_LANES / 2 : WARP_LANES);
    method.long_rows = long_rows_bound(&product->a, piece_length(product, &method.shape));
    return method;
}

static Reach packed_reach(const Spmm *product) {
    return packs_across(&product->x) >= 8 && mean_length(&product->a) < SHORT_MEAN ? TWO_PACKS
                                                                                   : ONE_PACK;
}

Method method_general(const Spmm *product) {
    const Dense *x = &product->x;
    bool takes_eight = x->col_stride != 1 && x->cols > 4 && per_pack(x) >= 4;
    return on_csr(product, KERNEL_GENERAL,
                  suits_packs(x)                      ? packed_reach(product)
                  : takes_eight                       ? EIGHT_ELEMENTS
                  : x->col_stride == 1 && x->cols < 3 ? ONE_ELEMENT
                                                      : FOUR_ELEMENTS);
}

Method method_rows(const Spmm *product) {
    return on_csr(product, KERNEL_ROWS, packed_reach(product));
}

Method method_bands(const Spmm *product, const Csr *bands) {
    bool is_wide = packs_across(&product->x) >= WARP_LANES;
    return (Method){.kernel = KERNEL_BANDS,
                    .shape = is_wide ? row_shape(product, bands, TWO_PACKS, WARP_LANES / 2)
                                     : row_shape(product, bands, ONE_PACK, WARP_LANES),
                    .bands = *bands};
}
