// BSR and BELL in the 16-bit types, which a GPU gives to its tensor cores.
#include <math.h>
#include <sys/param.h>

#include "tests/server/dense/cases.h"

static const int64_t sides[] = {1, 3, 8, 16, 24, 32, 48, 64, 128, 256};

// The H100, H200, H800, H20 and GH200.
static bool on_hopper(void) {
    return on_gpu() && (strstr(server.device, "NVIDIA H") || strstr(server.device, "GH200"));
}

static Kind kind_for(int turn) {
    return (Kind){.format = turn & 1 ? SP_BELL : SP_BSR, .type = turn & 2 ? SP_BF16 : SP_F16};
}

// Block rows of uneven length, some empty. The first block column is empty, so it meets NaN, as
// padding that is read as column 0 would. A large block is full only in its first row, which
// lets the reference pass over most of it.
static Reference block_matrix(Random *random, int64_t side, bool divides) {
    static const int64_t lengths[] = {2, 0, 1, 7, 0, 0, 4, 1, 5};
    int64_t lines = side > 64 ? 3 : side > 32 ? 4 : COUNT_OF(lengths);
    int64_t rows = lines * side - (divides ? 0 : side / 3);
    Reference matrix = {.cols = lines * side - (divides ? 0 : (side + 1) / 2)};
    for (; matrix.rows < rows; matrix.rows++) {
        int64_t line = matrix.rows / side, length = MIN(lengths[line], lines - 1);
        int64_t first = line % 2 ? 1 : lines - length;
        for (int64_t col = first * side; col < MIN((first + length) * side, matrix.cols); col++)
            if (matrix.rows % side == 0 || random_below(random, side) < 12)
                reference_add(&matrix, matrix.rows, col, random_value(random, SP_C128));
    }
    return matrix;
}

// Each side meets all of these, with both ops, orders and shapes, in one format and type or
// another.
static const int64_t widths[][2] = {{1, 136}, {8, 64}, {33, 128}, {7, 264}};

static void assert_side(Random *random, Kind kind, int turn, Tally *tally) {
    for (int variant = 0; variant < 2; variant++) {
        Reference value = block_matrix(random, kind.block, (turn + variant) % 2);
        kind.op = (turn / 2 + variant) % 2 ? SP_TRANSPOSED : SP_PLAIN;
        Operand a = operand_of(random, &value, kind);
        reference_drop_zeros(&a.entries);
        reference_free(&value);
        const int64_t *pair = widths[(turn + 2 * variant) % COUNT_OF(widths)];
        for (int i = 0; i < 2; i++)
            assert_each_kernel_at(random, &a, pair[i], all_orders[(i + variant) % 2], tally);
        operand_free(&a);
    }
}

START_TEST(every_side) {
    Random random = {_i};
    Tally tally = {0};
    Kind kind = kind_for(_i);
    for (int i = 0; i < COUNT_OF(sides); i++) {
        kind.block = sides[i];
        assert_side(&random, kind, _i + i, &tally);
    }
    ck_assert(!on_gpu() || tally_runs(&tally, "tensor") > 0);
    ck_assert(!on_hopper() || tally_runs(&tally, "tensor-gather") > 0);
    ck_assert(!on_hopper() || tally_runs(&tally, "tensor-sweep") > 0);
}
END_TEST

// A sum that is kept in 16 bits anywhere stalls long before this.
START_TEST(long_block_rows_sum_in_f32) {
    Random random = {_i};
    Tally tally = {0};
    Reference ones = matrix_of_ones(16, 6000), column = matrix_of_ones(6000, 8);
    Kind kind = kind_for(_i);
    kind.block = 16;
    Operand a = operand_of(&random, &ones, kind);
    Operand x = operand_of(&random, &column, (Kind){.format = SP_DENSE, .type = kind.type});
    assert_each_kernel((Problem){.a = &a, .b = &x}, &tally);
    operand_free(&a);
    operand_free(&x);
    reference_free(&ones);
    reference_free(&column);
}
END_TEST

// A product with more tiles than a GPU has multiprocessors, and with block rows that go round a
// kernel's stages more than once. It is beyond the reference, so X repeats its first columns, and
// the values are small integers, whose sums are exact.
enum { TALL = 1603, INNER = 1001, WIDE = 2952, PERIOD = 67 };

typedef struct Large {
    float a[TALL][INNER], x[INNER][WIDE], expected[TALL][PERIOD], y[TALL][WIDE];
} Large;

// Block rows hold from none of their blocks to all but the first, whose rows of X are NaN.
static void fill_large(Large *large, Random *random, int side) {
    for (int row = 0; row < INNER; row++)
        for (int col = 0; col < WIDE; col++)
            large->x[row][col] = row < side     ? NAN
                                 : col < PERIOD ? (float)(random_below(random, 3) - 1)
                                                : large->x[row][col - PERIOD];
    for (int top = 0; top < TALL; top += side)
        for (int left = side; left < INNER; left += side) {
            if (random_below(random, 4) >= top / side % 5)
                continue;
            for (int row = top; row < MIN(top + side, TALL); row++)
                for (int k = left; k < MIN(left + side, INNER); k++) {
                    float value = large->a[row][k] = (float)(random_below(random, 3) - 1);
                    for (int col = 0; col < PERIOD; col++)
                        large->expected[row][col] += value * large->x[k][col];
                }
        }
}

static sp_host_matrix floats(const void *values, int rows, int cols) {
    return (sp_host_matrix){
        .format = SP_DENSE, .type = SP_F32, .rows = rows, .cols = cols, .values = values};
}

static sp_matrix upload_floats(sp_host_matrix host, Kind kind) {
    sp_matrix matrix;
    sp_options options = {.format = kind.format, .type = kind.type, .block = kind.block};
    assert_ok(sp_upload(db, &host, &options, &matrix));
    return matrix;
}

static void assert_large(Large *large, sp_matrix product, float factor) {
    sp_host_matrix y = floats(large->y, TALL, WIDE);
    assert_ok(sp_download_as(db, product, &y));
    for (int row = 0; row < TALL; row++)
        for (int col = 0; col < WIDE; col++)
            if (large->y[row][col] != factor * large->expected[row][col % PERIOD])
                ck_abort_msg("%s(%d, %d) is %g", noted_case(), row, col, large->y[row][col]);
}

// The second product has the first as its addend, and so cannot pass on a stale result.
static void assert_large_by(Large *large, sp_matrix a, sp_matrix x, const char *kernel) {
    note_case("the kernel %s", kernel);
    sp_matrix first = multiply(a, x, kernel);
    assert_large(large, first, 1);
    sp_options options = {
        .kernel = kernel, .alpha = SP_SCALAR(2), .beta = SP_SCALAR(-4), .add = first};
    sp_matrix second = multiply_with(a, x, options);
    assert_large(large, second, -2);
    release(first);
    release(second);
}

START_TEST(many_tiles) {
    Random random = {_i};
    Kind kind = kind_for(_i);
    kind.block = 16 << _i;
    Large *large = allocate(1, sizeof *large);
    fill_large(large, &random, (int)kind.block);
    sp_matrix a = upload_floats(floats(large->a, TALL, INNER), kind);
    sp_matrix x =
        upload_floats(floats(large->x, INNER, WIDE), (Kind){.format = SP_DENSE, .type = kind.type});
    assert_large_by(large, a, x, "tensor");
    if (on_hopper())
        assert_large_by(large, a, x, "tensor-gather");
    if (on_hopper() && kind.block <= 32)
        assert_large_by(large, a, x, "tensor-sweep");
    free(large);
}
END_TEST

void add_block_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_side, 0, 4);
    tcase_add_loop_test(tests, long_block_rows_sum_in_f32, 0, 4);
    if (on_gpu())
        tcase_add_loop_test(tests, many_tiles, 0, 4);
}
