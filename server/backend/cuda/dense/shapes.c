// How the rows kernel divides a product, judged by sizes alone.
#include <sys/param.h>

#include "server/backend/cuda/dense/dense.h"

enum {
    LANES = 32,
    THREADS = 256,
    QUAD = 4,
    ENOUGH_LANES = 1 << 18, // to fill a large GPU
    MOST_PIECES = 1 << 14,
    STAGE_BYTES = 24 << 10,
};

// The least power of two that is at least `wanted`, within bounds that are powers of two.
static int64_t power_within(int64_t wanted, int64_t least, int64_t most) {
    while (least < wanted && least < most)
        least *= 2;
    return least;
}

RowShape rows_shape(const Spmm *product) {
    const Csr *a = &product->a;
    const Dense *x = &product->x;
    int64_t size = (int64_t)sp_type_size(a->values.type), per_pack = PACK_BYTES / size;
    RowShape shape = {.threads = THREADS, .prefetches = true};
    int64_t per_lane = 1;
    if (x->cols > 1 && !a->indices.wide) {
        bool packs = x->col_stride == 1 && x->row_stride % per_pack == 0;
        shape.reach = packs ? ONE_PACK : FOUR_ELEMENTS;
        per_lane = packs ? per_pack : 4;
    }
    shape.group = x->col_stride == 1 ? (int)power_within(howmany(x->cols, per_lane), 1, LANES) : 1;
    int64_t tiles = howmany(x->cols, per_lane * shape.group), mean = howmany(a->nnz, a->rows);
    int64_t groups = MAX(mean / 32, MIN(mean / QUAD, ENOUGH_LANES / shape.group / tiles / a->rows));
    shape.team = (int)power_within(groups * shape.group, shape.group, LANES);
    shape.short_length = shape.team == LANES ? INT32_MAX : (int)MIN(2 * mean + 12, INT32_MAX);
    int64_t passes = power_within(a->rows * tiles * shape.team / ENOUGH_LANES / 4, 1, 4);
    shape.block_rows = (int)(THREADS / shape.team * passes);
    while (product->y.col_stride != 1 && shape.group > 1 &&
           (int64_t)shape.block_rows * shape.group * per_lane * MAX(size, 4) > STAGE_BYTES)
        shape.block_rows /= 2;
    return shape;
}

int64_t rows_piece_length(const Spmm *product, const RowShape *shape) {
    int64_t round = (int64_t)QUAD * LANES / shape->group;
    return power_within(MAX(8 * round, product->a.nnz / MOST_PIECES), 128, 1 << 24);
}
