// Format, type and op never decide whether a product works.
#include <stdio.h>

#include "tests/server/grid/cases.h"

typedef struct Shape {
    int64_t rows, inner, cols;
} Shape;

static const Shape shapes[] = {
    {0, 4, 5},   {3, 0, 5},  {3, 4, 0},   {0, 0, 0},  {1, 1, 1},    {1, 40, 9},
    {21, 40, 1}, {1, 70, 1}, {17, 1, 19}, {8, 16, 8}, {19, 13, 11},
};

static void assert_random_product(Random *random, Shape shape, Kind left, Kind right) {
    Operand a = random_operand(random, shape.rows, shape.inner, left);
    Operand b = random_operand(random, shape.inner, shape.cols, right);
    assert_solves(&(Problem){.a = &a, .b = &b});
    operand_free(&a);
    operand_free(&b);
}

// Ragged rows around one of 1100 entries.
static Reference with_a_very_long_row(Random *random) {
    Reference matrix = ragged_matrix(random, 9, 1201, 40);
    add_random_row(random, &matrix, 1100, 0, matrix.cols);
    add_random_row(random, &matrix, 3, 0, matrix.cols);
    return matrix;
}

START_TEST(every_sparse_format_type_and_op_in_spmv_spmm_and_spgemm) {
    Random random = {324};
    Reference value = with_a_very_long_row(&random);
    Reference sparse = ragged_matrix(&random, value.cols, 6, 2);
    int right = 0;
    for (int number = 0; number < KIND_COUNT; number++) {
        Kind kind = kind_at(number), dense = {.type = kind.type};
        if (kind.format == SP_DENSE)
            continue;
        Operand a = operand_of(&random, &value, kind);
        Operand others[] = {partner_of(&random, &a, 1, dense), partner_of(&random, &a, 5, dense),
                            operand_of(&random, &sparse, kind)};
        for (int i = 0; i < COUNT_OF(others); i++, right++) {
            assert_solves(&(Problem){.a = &a, .b = &others[i]});
            operand_free(&others[i]);
        }
        operand_free(&a);
    }
    printf("%d of 324 combinations are right\n", right);
    ck_assert_int_eq(right, 324);
    reference_free(&value);
    reference_free(&sparse);
}
END_TEST

START_TEST(every_kind_of_one_factor_with_every_kind_of_the_other) {
    Random random = {1};
    Operand *right = allocate(KIND_COUNT, sizeof *right);
    Reference left_value = random_matrix(&random, 4, 5, 12, SP_C128);
    Reference right_value = random_matrix(&random, 5, 3, 10, SP_C128);
    for (int j = 0; j < KIND_COUNT; j++)
        right[j] = operand_of(&random, &right_value, kind_at(j));
    for (int i = 0; i < KIND_COUNT; i++) {
        Operand left = operand_of(&random, &left_value, kind_at(i));
        for (int j = 0; j < KIND_COUNT; j++)
            assert_solves(&(Problem){.a = &left, .b = &right[j]});
        operand_free(&left);
    }
    for (int j = 0; j < KIND_COUNT; j++)
        operand_free(&right[j]);
    free(right);
    reference_free(&left_value);
    reference_free(&right_value);
}
END_TEST

// The shapes include sparse and dense vectors, and their inner and outer products.
START_TEST(every_kind_on_either_side_in_every_shape) {
    Random random = {_i};
    for (int number = 0; number < KIND_COUNT; number++) {
        Kind sparse = random_kind(&random, PICK(&random, sparse_formats));
        Kind dense = random_kind(&random, SP_DENSE);
        bool swap = random_below(&random, 2);
        assert_random_product(&random, shapes[_i], kind_at(number), swap ? sparse : dense);
        assert_random_product(&random, shapes[_i], swap ? dense : sparse, kind_at(number));
    }
}
END_TEST

START_TEST(a_very_long_column_on_the_right) {
    Random random = {_i};
    Reference value = with_a_very_long_row(&random);
    for (int op = 0; op < COUNT_OF(all_ops); op++) {
        Kind kind = random_kind(&random, all_formats[_i]);
        kind.op = all_ops[op];
        Operand b = operand_of(&random, &value, kind);
        Operand a = partner_of(&random, &b, 3, random_kind(&random, SP_DENSE));
        operand_transpose(&a);
        operand_transpose(&b);
        assert_solves(&(Problem){.a = &a, .b = &b});
        operand_free(&a);
        operand_free(&b);
    }
    reference_free(&value);
}
END_TEST

START_TEST(dense_times_dense_in_every_op_and_order) {
    Random random = {_i};
    for (int number = 0; number < 3 * 3 * 2 * 2; number++) {
        int rest = number;
        Kind left = {SP_DENSE, all_types[_i], TAKE(&rest, all_ops), SP_DEFAULT_ORDER, 0};
        Kind right = left;
        right.op = TAKE(&rest, all_ops);
        left.order = TAKE(&rest, all_orders);
        right.order = TAKE(&rest, all_orders);
        assert_random_product(&random, number % 5 ? (Shape){13, 29, 7} : (Shape){32, 64, 48}, left,
                              right);
    }
}
END_TEST

START_TEST(a_dot_product_is_an_adjoint_times_a_vector) {
    int rest = _i;
    sp_matrix x = upload_text_in("1+2i; .; 3; 0+1i", TAKE(&rest, all_formats), SP_C64);
    sp_matrix y = upload_text_in("2; 5; .; 0+4i", TAKE(&rest, all_formats), SP_C128);
    assert_text(multiply(sp_adjoint(x), y, NULL), "6-4i");
    assert_text(multiply(sp_transposed(x), y, NULL), "-2+4i");
}
END_TEST

void add_combination_tests(TCase *tests) {
    int formats = COUNT_OF(all_formats);
    tcase_add_test(tests, every_sparse_format_type_and_op_in_spmv_spmm_and_spgemm);
    tcase_add_test(tests, every_kind_of_one_factor_with_every_kind_of_the_other);
    tcase_add_loop_test(tests, every_kind_on_either_side_in_every_shape, 0, COUNT_OF(shapes));
    tcase_add_loop_test(tests, a_very_long_column_on_the_right, 0, formats);
    tcase_add_loop_test(tests, dense_times_dense_in_every_op_and_order, 0, COUNT_OF(all_types));
    tcase_add_loop_test(tests, a_dot_product_is_an_adjoint_times_a_vector, 0, formats * formats);
}
