// What a layout is built from, when, and in which memory. Only the GPU has layouts.
#include <math.h>
#include <string.h>

#include "tests/server/dense/cases.h"

enum { PAST_A_FEW = 20 };

// Runs of three rows have one pattern, as a solid's do. The last band of four rows is not whole.
static Reference rows_in_threes(Random *random) {
    Reference nodes = {.cols = 150}, matrix = {.cols = nodes.cols};
    while (nodes.rows < 43)
        add_random_row(random, &nodes, nodes.rows == 7 ? 0 : 20 + random_below(random, 9),
                       1 + 2 * nodes.rows, 41 + 2 * nodes.rows);
    matrix.rows = 3 * nodes.rows;
    for (int64_t row = 0; row < matrix.rows; row++)
        for (int64_t k = 0; k < nodes.count; k++)
            if (nodes.entries[k].row == row / 3)
                reference_add(&matrix, row, nodes.entries[k].col, random_value(random, SP_C128));
    reference_free(&nodes);
    return matrix;
}

START_TEST(a_prepared_matrix_serves_every_width_and_order) {
    static const int64_t widths[] = {1, 5, 32, 264};
    Random random = {_i};
    Tally tally = {0};
    Reference value = _i % 2 ? ragged_matrix(&random, 90, 700, 600) : rows_in_threes(&random);
    Kind kind = {.format = SP_CSR, .type = all_types[_i / 2]};
    Operand a = operand_of(&random, &value, kind);
    for (int i = 0; i < COUNT_OF(widths); i++) {
        sp_order order = PICK(&random, all_orders);
        assert_ok(sp_prepare(db, a.matrix, widths[i], order, NULL));
        assert_each_kernel_at(&random, &a, widths[i], order, &tally);
        assert_each_kernel_at(&random, &a, 12, SP_DEFAULT_ORDER, &tally);
    }
    operand_free(&a);
    reference_free(&value);
}
END_TEST

// Each Inf in X belongs to one row of a band, or one diagonal, and must not reach the others.
START_TEST(an_infinity_reaches_only_the_rows_that_meet_it) {
    Random random = {_i};
    Tally tally = {0};
    Reference value = stencil_matrix(&random, 9);
    int64_t width = _i % 2 ? 1 : 16;
    Reference dense = random_matrix(&random, value.cols, width, value.cols * width, SP_F32);
    for (int64_t k = 0; k < dense.count; k += 35)
        dense.entries[k].value = k % 2 ? NAN : INFINITY;
    for (int64_t k = 0; _i / 2 && k < value.count; k++)
        value.entries[k].value = 1;
    Operand a = operand_of(&random, &value, (Kind){.format = SP_CSR, .type = SP_F32});
    Operand x = operand_of(&random, &dense, (Kind){.format = SP_DENSE, .type = SP_F32});
    assert_each_kernel((Problem){.a = &a, .b = &x}, &tally);
    operand_free(&a);
    operand_free(&x);
    reference_free(&value);
    reference_free(&dense);
}
END_TEST

static void multiply_ones(sp_matrix a, sp_matrix x, int times) {
    sp_info shape = describe(a);
    for (int i = 0; i < times; i++) {
        sp_matrix y = multiply(a, x, NULL);
        assert_full_of(y, shape.rows, describe(x).cols, (double)shape.cols);
        release(y);
    }
}

static sp_matrix dense_ones(int64_t rows, int64_t cols, sp_order order) {
    sp_matrix sparse = upload_ones(rows, cols, SP_F64, NULL);
    sp_matrix dense = convert(sparse, (sp_options){.format = SP_DENSE, .order = order});
    release(sparse);
    return dense;
}

static bool has_layout(sp_matrix matrix) {
    sp_info info = describe(matrix);
    return info.derived_count == 1 && strcmp(info.derived[0].kind, "layout") == 0;
}

START_TEST(only_reuse_earns_a_layout) {
    sp_matrix a = upload_ones(50, 300, SP_F64, NULL), x = dense_ones(300, 1 + 7 * _i, SP_ROW_ORDER);
    multiply_ones(a, x, 2);
    ck_assert(!has_layout(a));
    multiply_ones(a, x, PAST_A_FEW);
    ck_assert(has_layout(a) == on_gpu());
}
END_TEST

// There is room for the result, but neither for a layout nor for a copy of X.
START_TEST(products_do_without_what_does_not_fit) {
    enum { ROWS = 8, COLS = 20000, ROOM = 200 << 10 };
    TestServer small;
    test_server_start(&small, &(TestServerOptions){.memory = "32M"});
    sp_connection *usual = db;
    db = connect_to(&small, NULL);
    sp_matrix a = upload_ones(ROWS, COLS, SP_F64, NULL), filler;
    sp_matrix x = dense_ones(COLS, 1 + _i, SP_COL_ORDER);
    sp_host_matrix zeros = {.format = SP_DENSE, .type = SP_F32, .cols = 1};
    zeros.rows = (int64_t)((report().memory_limit - stored_bytes() - ROOM) / sizeof(float));
    zeros.values = allocate(zeros.rows, sizeof(float));
    assert_ok(sp_upload(db, &zeros, NULL, &filler));
    multiply_ones(a, x, PAST_A_FEW);
    ck_assert(!has_layout(a));

    release(filler);
    multiply_ones(a, x, PAST_A_FEW);
    ck_assert(has_layout(a) == on_gpu());
    sp_host_free(&zeros);
    sp_disconnect(db);
    db = usual;
    ck_assert(test_server_stop(&small));
}
END_TEST

void add_layout_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_prepared_matrix_serves_every_width_and_order, 0,
                        2 * COUNT_OF(all_types));
    tcase_add_loop_test(tests, an_infinity_reaches_only_the_rows_that_meet_it, 0, 4);
    tcase_add_loop_test(tests, only_reuse_earns_a_layout, 0, 2);
    tcase_add_loop_test(tests, products_do_without_what_does_not_fit, 0, 2);
}
