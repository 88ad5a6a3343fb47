// Every kernel in every type, op, order and width.
#include "tests/server/dense/cases.h"

static const int64_t widths[] = {1, 2, 3, 4, 7, 8, 16, 32, 33, 64, 100, 128, 136, 256, 1000};

// Its first and last columns are empty, so they meet NaN.
static Operand small_operand(Random *random, Kind kind) {
    enum { ROWS = 35, COLS = 43 };
    Reference value = {.cols = COLS};
    while (value.rows < ROWS)
        add_random_row(random, &value, value.rows == 20 ? COLS : random_size(random, 9) - 1, 1,
                       COLS - 1);
    Operand operand = operand_of(random, &value, kind);
    reference_free(&value);
    return operand;
}

START_TEST(sparse_times_dense) {
    Random random = {_i};
    Tally tally = {.excuses_cusparse = sp_type_size(all_types[_i]) == 2};
    for (int op = 0; op < COUNT_OF(all_ops); op++) {
        Operand a = small_operand(
            &random, (Kind){.format = SP_CSR, .type = all_types[_i], .op = all_ops[op]});
        for (int order = 0; order < COUNT_OF(all_orders); order++)
            for (int i = 0; i < COUNT_OF(widths); i++)
                assert_each_kernel_at(&random, &a, widths[i], all_orders[order], &tally);
        operand_free(&a);
    }
    // It lies on diagonals, and meets no NaN.
    Reference grid = stencil_matrix(&random, 7);
    Operand a = operand_of(&random, &grid, (Kind){.format = SP_CSR, .type = all_types[_i]});
    for (int i = 0; i < COUNT_OF(widths); i++)
        assert_each_kernel_at(&random, &a, widths[i], all_orders[i % 2], &tally);
    operand_free(&a);
    reference_free(&grid);
    assert_all_ran(&tally);
}
END_TEST

START_TEST(dense_times_sparse_in_every_format) {
    Random random = {_i};
    Tally tally = {0};
    for (int number = 0; number < KIND_COUNT; number++) {
        Kind kind = kind_at(number);
        if (kind.format != sparse_formats[_i])
            continue;
        Operand b = small_operand(&random, kind);
        Operand x = partner_of(&random, &b, widths[number % 11], (Kind){.type = kind.type});
        assert_each_kernel((Problem){.a = &b, .b = &x}, &tally);
        operand_transpose(&b);
        operand_transpose(&x);
        assert_each_kernel((Problem){.a = &x, .b = &b}, &tally);
        operand_free(&b);
        operand_free(&x);
    }
}
END_TEST

// Each bit of _i makes one of the three sizes zero. With none, the sparse factor has no entries.
START_TEST(nothing_to_multiply) {
    Random random = {_i};
    Tally tally = {0};
    Reference empty = {.rows = _i & 1 ? 0 : 70, .cols = _i & 2 ? 0 : 40};
    for (int i = 0; i < 2 * COUNT_OF(sparse_formats); i++) {
        Operand a = operand_of(&random, &empty, random_kind(&random, sparse_formats[i / 2]));
        assert_each_kernel_at(&random, &a, _i & 4 ? 0 : 1 + 7 * (i % 2), SP_DEFAULT_ORDER, &tally);
        operand_free(&a);
    }
}
END_TEST

void add_width_tests(TCase *tests) {
    tcase_add_loop_test(tests, sparse_times_dense, 0, COUNT_OF(all_types));
    tcase_add_loop_test(tests, dense_times_sparse_in_every_format, 0, COUNT_OF(sparse_formats));
    tcase_add_loop_test(tests, nothing_to_multiply, 0, 8);
}
