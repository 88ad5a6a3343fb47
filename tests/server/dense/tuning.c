// The server changes the kernel of a matrix that is multiplied often. Results must not notice.
#include "tests/server/dense/cases.h"

enum { MANY = 100 };

typedef struct Pair {
    Operand a, x;
    Problem problem;
    Reference expected;
} Pair;

static Pair pair;

static void pair_start(int number) {
    static const int64_t widths[] = {1, 8};
    static const sp_type types[] = {SP_F64, SP_F32, SP_C64};
    Random random = {number};
    int64_t width = TAKE(&number, widths);
    Reference value =
        number % 2 ? stencil_matrix(&random, 40) : ragged_matrix(&random, 300, 9000, 3000);
    Kind kind = {.format = SP_CSR, .type = types[number % 3], .op = all_ops[number / 2 % 3]};
    pair.a = operand_of(&random, &value, kind);
    pair.x = partner_of(&random, &pair.a, width, (Kind){.type = kind.type});
    pair.problem = (Problem){.a = &pair.a, .b = &pair.x};
    pair.expected = problem_sum(&pair.problem);
    reference_free(&value);
}

static void pair_end(void) {
    operand_free(&pair.a);
    operand_free(&pair.x);
    reference_free(&pair.expected);
}

static sp_matrix repeatable_product(void) {
    return multiply_with(pair.a.matrix, pair.x.matrix, (sp_options){.repeatable = true});
}

static void multiply_often(const Problem *problem, int count) {
    for (int i = 0; i < count; i++)
        assert_gives(problem, &pair.expected);
}

START_TEST(one_product_after_another) {
    pair_start(_i);
    sp_matrix first = repeatable_product();
    assert_stored(first, SP_DENSE, pair.a.kind.type, &pair.expected);
    multiply_often(&pair.problem, MANY);
    assert_same_bits(first, repeatable_product());
    pair_end();
}
END_TEST

START_TEST(before_and_after_preparing) {
    pair_start(_i);
    sp_matrix first = repeatable_product();
    sp_info info;
    assert_ok(sp_prepare(db, pair.a.matrix, pair.x.entries.cols, pair.x.kind.order, &info));
    ck_assert(info.rows > 0 && info.type == pair.a.kind.type);
    assert_same_bits(first, repeatable_product());
    multiply_often(&pair.problem, 2);

    // What was prepared for one width must serve, or stand aside for, another.
    Operand other = partner_of(&(Random){_i}, &pair.a, 3, (Kind){.type = pair.a.kind.type});
    assert_solves(&(Problem){.a = &pair.a, .b = &other});
    operand_free(&other);
    pair_end();
}
END_TEST

START_TEST(pipelined) {
    pair_start(_i);
    sp_matrix results[MANY];
    assert_ok(sp_pipeline_begin(db));
    for (int i = 0; i < MANY; i++)
        assert_ok(problem_try(&pair.problem, NULL, &results[i]));
    assert_ok(sp_pipeline_end(db));
    for (int i = 0; i < MANY; i++)
        assert_stored(results[i], SP_DENSE, pair.a.kind.type, &pair.expected);
    pair_end();
}
END_TEST

static uint64_t a_handle, x_handle, first_handle;

static void multiply_by_handle(int number) {
    Operand a = pair.a, x = pair.x;
    a.matrix = (sp_matrix){.handle = a_handle, .op = a.kind.op};
    x.matrix = sp_by_handle(x_handle);
    for (int round = 0; round < 3; round++) {
        multiply_often(&(Problem){.a = &a, .b = &x}, MANY / 10 + number);
        assert_same_bits(sp_by_handle(first_handle),
                         multiply_with(a.matrix, x.matrix, (sp_options){.repeatable = true}));
    }
}

START_TEST(from_several_connections_at_once) {
    pair_start(_i);
    a_handle = describe((sp_matrix){.slot = pair.a.matrix.slot}).handle;
    x_handle = describe(pair.x.matrix).handle;
    first_handle = describe(repeatable_product()).handle;
    run_together(4, multiply_by_handle);
    pair_end();
}
END_TEST

// A layout may hold values, so it must not pass to a matrix that shares only the pattern.
START_TEST(new_values_on_a_tuned_pattern) {
    Random random = {_i};
    Tally tally = {0};
    Operand a = {.kind = {.format = SP_CSR, .type = SP_F64},
                 .entries = stencil_matrix(&random, 40)};
    for (int64_t k = 0; k < a.entries.count; k++)
        a.entries.entries[k].value = 1;
    a.matrix = upload(&a.entries, SP_F64);
    assert_ok(sp_prepare(db, a.matrix, 1 + 7 * _i, SP_ROW_ORDER, NULL));
    assert_each_kernel_at(&random, &a, 1 + 7 * _i, SP_ROW_ORDER, &tally);
    randomize(&random, &a.entries, SP_F64);
    a.matrix = with_values(a.matrix, &a.entries, SP_F64);
    assert_each_kernel_at(&random, &a, 1 + 7 * _i, SP_ROW_ORDER, &tally);
    operand_free(&a);
}
END_TEST

START_TEST(a_matrix_says_which_kernel_last_served_it) {
    sp_matrix a = upload_text(SAMPLE, SP_F64, NULL);
    sp_matrix x = upload_text_in("1; 2; 3", SP_DENSE, SP_F64);
    sp_info product;
    ck_assert(!*describe(a).kernel);
    multiply_with(a, x, (sp_options){.info = &product});
    ck_assert_str_ne(product.kernel, "");
    sp_info served = describe(a);
    ck_assert_str_eq(served.kernel, product.kernel);
}
END_TEST

void add_tuning_tests(TCase *tests) {
    tcase_add_loop_test(tests, one_product_after_another, 0, 12);
    tcase_add_loop_test(tests, before_and_after_preparing, 0, 12);
    tcase_add_loop_test(tests, pipelined, 0, 4);
    tcase_add_loop_test(tests, from_several_connections_at_once, 0, 6);
    tcase_add_loop_test(tests, new_values_on_a_tuned_pattern, 0, 2);
    tcase_add_test(tests, a_matrix_says_which_kernel_last_served_it);
}
