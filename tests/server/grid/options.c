// Scalars, addends, and the form of the result.
#include "tests/server/grid/cases.h"

static const sp_scalar *const scalars[] = {NULL, SP_SCALAR(0), SP_SCALAR(1), SP_SCALAR(-0.3),
                                           SP_SCALAR(0.7, -2)};

typedef struct Terms {
    Operand a, b, c;
} Terms;

// Bits 0 and 1 of `dense` make each factor dense. Half of the time all three have one type.
static Terms random_terms(Random *random, int dense, Kind addend) {
    static const int64_t sizes[] = {0, 1, 1, 5, 8, 8, 13, 13, 13, 20};
    int64_t rows = PICK(random, sizes), inner = PICK(random, sizes), cols = PICK(random, sizes);
    Kind left = random_kind(random, dense & 1 ? SP_DENSE : PICK(random, sparse_formats));
    Kind right = random_kind(random, dense & 2 ? SP_DENSE : PICK(random, sparse_formats));
    if (random_below(random, 2))
        left.type = right.type = addend.type;
    Terms terms = {.a = random_operand(random, rows, inner, left)};
    terms.b = random_operand(random, inner, cols, right);
    terms.c = random_operand(random, rows, cols, addend);
    return terms;
}

static void terms_free(Terms *terms) {
    operand_free(&terms->a);
    operand_free(&terms->b);
    operand_free(&terms->c);
}

START_TEST(every_kind_of_addend) {
    Random random = {_i};
    for (int number = 0; number < KIND_COUNT; number++) {
        Terms terms = random_terms(&random, _i, kind_at(number));
        Problem problem = {.a = &terms.a, .b = &terms.b, .add = &terms.c};
        for (int i = 0; i < COUNT_OF(scalars); i++) {
            problem.options.alpha = scalars[(i + number) % COUNT_OF(scalars)];
            problem.options.beta = scalars[i];
            assert_solves(&problem);
        }
        problem.add = NULL;
        problem.options.beta = NULL;
        assert_solves(&problem);
        terms_free(&terms);
    }
}
END_TEST

static bool can_become(sp_type from, sp_type to) {
    if (type_is_half(from) && type_is_half(to))
        return from == to;
    return sp_type_is_complex(to) || !sp_type_is_complex(from);
}

// The tolerance is that of the result's type, so a wider one must be the one computed in.
START_TEST(the_type_and_order_of_the_result) {
    Random random = {_i};
    for (int trial = 0; trial < 40; trial++) {
        Terms terms = random_terms(&random, _i, random_kind(&random, random_format(&random)));
        Problem problem = {.a = &terms.a, .b = &terms.b, .add = trial % 2 ? &terms.c : NULL};
        sp_type natural = problem_type(&problem);
        for (int i = 0; i < COUNT_OF(all_types); i++) {
            problem.options.type = all_types[i];
            problem.options.order = _i ? PICK(&random, all_orders) : SP_DEFAULT_ORDER;
            if (can_become(natural, all_types[i]))
                assert_solves(&problem);
        }
        terms_free(&terms);
    }
}
END_TEST

// A dense product that becomes sparse loses its zeros.
START_TEST(the_format_of_the_result) {
    int rest = _i;
    sp_options options = {.format = TAKE(&rest, all_formats)};
    sp_matrix a = upload_text(SAMPLE, SP_F64, NULL);
    sp_matrix product =
        multiply_with(a, upload_text_in(SAMPLE, rest ? SP_DENSE : SP_CSR, SP_F64), options);
    ck_assert_int_eq(describe(product).format, options.format);
    assert_text(product, SAMPLE_SQUARED);
}
END_TEST

START_TEST(a_narrower_result_is_checked_like_a_conversion) {
    sp_matrix big = upload_text_in("300", _i & 1 ? SP_DENSE : SP_CSR, SP_F32);
    sp_matrix unit = upload_text_in("0+1i", _i & 2 ? SP_DENSE : SP_CSR, SP_C64);
    assert_refused(sp_multiply(db, big, big, &(sp_options){.type = SP_F16}, NULL), SP_ERROR_INVALID,
                   "f16");
    assert_refused(sp_multiply(db, big, unit, &(sp_options){.type = SP_F32}, NULL),
                   SP_ERROR_INVALID, "imaginary");
    assert_text(multiply_with(unit, unit, (sp_options){.type = SP_F32}), "-1");
}
END_TEST

START_TEST(options_that_do_not_fit_are_refused) {
    sp_matrix a = upload_text(SAMPLE, SP_F64, NULL);
    sp_matrix b = upload_text_in(SAMPLE, _i ? SP_DENSE : SP_CSR, SP_F64);
    sp_matrix small = upload_text_in("1 2; 3 4", _i ? SP_DENSE : SP_CSR, SP_F64);
    uint64_t before = stored_bytes();
    assert_refused(sp_multiply(db, a, small, NULL, NULL), SP_ERROR_SHAPE, "2 x 2");
    assert_refused(sp_multiply(db, small, a, NULL, NULL), SP_ERROR_SHAPE, "2 x 2");
    assert_refused(sp_multiply(db, a, b, &(sp_options){.add = small}, NULL), SP_ERROR_SHAPE,
                   "2 x 2");
    assert_refused(sp_multiply(db, a, b, &(sp_options){.beta = SP_SCALAR(2)}, NULL),
                   SP_ERROR_INVALID, "beta");
    assert_refused(sp_multiply(db, a, b, &(sp_options){.kernel = "fastest"}, NULL),
                   SP_ERROR_INVALID, "general");
    ck_assert_uint_eq(stored_bytes(), before);
}
END_TEST

START_TEST(the_general_kernel_takes_every_product) {
    Random random = {_i};
    for (int trial = 0; trial < 30; trial++) {
        Terms terms = random_terms(&random, _i, random_kind(&random, random_format(&random)));
        Problem problem = {
            &terms.a, &terms.b, trial % 2 ? &terms.c : NULL, NULL, {.kernel = "general"}};
        assert_solves(&problem);
        terms_free(&terms);
    }
}
END_TEST

START_TEST(the_calls_are_one_under_four_names) {
    sp_status (*const calls[])(sp_connection *, sp_matrix, sp_matrix, const sp_options *,
                               sp_matrix *) = {sp_multiply, sp_spgemm, sp_spmm, sp_spmv};
    sp_matrix a = upload_text(SAMPLE, SP_F64, NULL), y;
    sp_matrix x = upload_text_in("1; 2; 3", SP_DENSE, SP_F64);
    for (int i = 0; i < COUNT_OF(calls); i++) {
        assert_ok(calls[i](db, a, x, &(sp_options){.alpha = SP_SCALAR(2), .add = x}, &y));
        assert_text(y, "15; 14; 41");
    }
    assert_text(x, "1; 2; 3");
}
END_TEST

void add_option_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_kind_of_addend, 0, 4);
    tcase_add_loop_test(tests, the_type_and_order_of_the_result, 0, 4);
    tcase_add_loop_test(tests, the_format_of_the_result, 0, 2 * COUNT_OF(all_formats));
    tcase_add_loop_test(tests, a_narrower_result_is_checked_like_a_conversion, 0, 4);
    tcase_add_loop_test(tests, options_that_do_not_fit_are_refused, 0, 2);
    tcase_add_loop_test(tests, the_general_kernel_takes_every_product, 0, 4);
    tcase_add_test(tests, the_calls_are_one_under_four_names);
}
