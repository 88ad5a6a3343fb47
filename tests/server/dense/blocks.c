// BSR and BELL in the 16-bit types, which a GPU gives to its tensor cores.
#include <sys/param.h>

#include "tests/server/dense/cases.h"

static const int64_t sides[] = {1, 3, 8, 16, 24, 32, 48, 64, 128, 256};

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
    Kind kind = {.format = _i & 1 ? SP_BELL : SP_BSR, .type = _i & 2 ? SP_BF16 : SP_F16};
    for (int i = 0; i < COUNT_OF(sides); i++) {
        kind.block = sides[i];
        assert_side(&random, kind, _i + i, &tally);
    }
    assert_all_ran(&tally);
    ck_assert(!on_gpu() || tally_runs(&tally, "tensor") > 0);
}
END_TEST

// A sum that is kept in 16 bits anywhere stalls long before this.
START_TEST(long_block_rows_sum_in_f32) {
    Random random = {_i};
    Tally tally = {0};
    Reference ones = matrix_of_ones(16, 6000), column = matrix_of_ones(6000, 8);
    Kind kind = {
        .format = _i & 1 ? SP_BELL : SP_BSR, .type = _i & 2 ? SP_BF16 : SP_F16, .block = 16};
    Operand a = operand_of(&random, &ones, kind);
    Operand x = operand_of(&random, &column, (Kind){.format = SP_DENSE, .type = kind.type});
    assert_each_kernel((Problem){.a = &a, .b = &x}, &tally);
    operand_free(&a);
    operand_free(&x);
    reference_free(&ones);
    reference_free(&column);
}
END_TEST

void add_block_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_side, 0, 4);
    tcase_add_loop_test(tests, long_block_rows_sum_in_f32, 0, 4);
}
