// Filtered products on every path of every backend.
#include <math.h>

#include "tests/server/spgemm/filtering.h"
#include "tests/server/spgemm/sweeps.h"

// In double precision the values stay random, so that every bit of them ranks. In the other types
// they are whole, so that sums are exact and tie. Some are NaN.
static void choose_values(Factors *factors) {
    if (type_epsilon(factors->type) != DBL_EPSILON) {
        randomize_whole(&factors->random, &factors->a, factors->type, 2);
        randomize_whole(&factors->random, &factors->b, factors->type,
                        sp_type_is_complex(factors->type) ? 3 : 100);
    }
    for (int64_t k = 5; k < factors->b.count; k += 211)
        factors->b.entries[k].value = NAN;
}

typedef struct Terms {
    Random random;
    Operand a, b, mask;
    Reference product;
} Terms;

static Terms terms_of(Factors factors) {
    choose_values(&factors);
    Terms terms = {.random = factors.random,
                   .a = csr_operand(&factors.a, factors.type),
                   .b = csr_operand(&factors.b, factors.type),
                   .product = reference_product(&factors.a, &factors.b)};
    Reference mask = mask_for(&terms.random, &terms.product);
    terms.mask = csr_operand(&mask, SP_F32);
    reference_free(&mask);
    factors_free(&factors);
    return terms;
}

static void terms_free(Terms *terms) {
    operand_free(&terms->a);
    operand_free(&terms->b);
    operand_free(&terms->mask);
    reference_free(&terms->product);
}

static sp_info assert_drops_some(const Terms *terms, const Operand *mask, sp_options options) {
    Problem problem = {&terms->a, &terms->b, NULL, mask, options};
    sp_info info = assert_filters(&problem, &terms->product);
    ck_assert_msg(info.nnz < terms->product.count || terms->product.cols == 1,
                  "%sthe filter has nothing to drop", noted_case());
    return info;
}

static const sp_scalar *const minimum = SP_SCALAR(0.75);

static void assert_each_filter(const Terms *terms) {
    assert_drops_some(terms, &terms->mask, (sp_options){0});
    assert_drops_some(terms, &terms->mask, (sp_options){.complement = true});
    assert_drops_some(terms, NULL, (sp_options){.no_diagonal = true});
    assert_drops_some(terms, NULL, (sp_options){.min = minimum});
    assert_drops_some(terms, NULL, (sp_options){.top = 10});
}

static void assert_all_filters_at_once(Terms *terms, const char *kernel) {
    sp_options options = {.no_diagonal = true, .min = minimum, .kernel = kernel};
    options.complement = random_below(&terms->random, 2);
    options.top = random_size(&terms->random, 300);
    sp_info info = assert_drops_some(terms, &terms->mask, options);
    assert_foretold((Problem){&terms->a, &terms->b, NULL, &terms->mask, options}, &info);
}

// The type moves the boundaries between paths, but not the paths, so the sweeps take turns.
START_TEST(every_sweep) {
    static const sp_type types[] = {SP_F64, SP_F32, SP_C128, SP_F32, SP_C64, SP_F64, SP_BF16};
    Terms terms = terms_of(sweep_factors(_i, types[_i % COUNT_OF(types)], true));
    assert_each_filter(&terms);
    assert_all_filters_at_once(&terms, NULL);
    terms_free(&terms);
}
END_TEST

START_TEST(every_type_and_the_general_kernel) {
    Terms terms = terms_of(sampler_factors(all_types[_i], POWER(22)));
    assert_each_filter(&terms);
    assert_all_filters_at_once(&terms, "general");
    terms_free(&terms);
}
END_TEST

START_TEST(with_scalars_and_an_addend) {
    Terms terms = terms_of(sampler_factors(all_types[_i], POWER(22)));
    Reference value = mask_for(&terms.random, &terms.product);
    Operand c = csr_operand(&value, all_types[_i]);
    Problem problem = {
        &terms.a, &terms.b, &c, NULL, {.alpha = SP_SCALAR(-2), .beta = SP_SCALAR(8)}};
    Reference sum = problem_sum(&problem);
    problem.options.top = 25;
    assert_filters(&problem, &sum);
    problem.mask = &terms.mask;
    problem.options.top = 0;
    problem.options.min = minimum;
    assert_filters(&problem, &sum);
    reference_free(&sum);
    reference_free(&value);
    operand_free(&c);
    terms_free(&terms);
}
END_TEST

// The rows are just shorter than K, as long, just longer, and much longer.
START_TEST(every_size_of_top) {
    for (int64_t top = 1; top <= 4097; top = next_edge(top)) {
        Factors factors = factors_new(top, _i ? SP_F64 : SP_F32, POWER(20));
        for (int64_t entries = top > 1 ? top - 1 : top; entries <= top + 1; entries++)
            factors_add_row(&factors, (RowKind){3, entries + 2, entries, 4, 0, 0});
        factors_add_row(&factors, (RowKind){30, 3 * top + 90, 3 * top + 70, 1, POWER(20), 0});
        factors_finish(&factors);
        Terms terms = terms_of(factors);
        assert_drops_some(&terms, NULL, (sp_options){.top = top});
        terms_free(&terms);
    }
}
END_TEST

// A row that rises displaces the best so far at each step, and a flat one is nothing but ties.
START_TEST(long_rows_that_rise_fall_or_stay_flat) {
    static const int64_t lengths[] = {50, 700, 40000}, tops[] = {1, 10, 45, 600};
    Reference b = {.cols = 40000}, identity = {0};
    for (int i = 0; i < COUNT_OF(lengths); i++)
        for (int slope = -1; slope <= 1; slope++, b.rows++) {
            reference_add(&identity, b.rows, b.rows, 1);
            for (int64_t col = 0; col < lengths[i]; col++)
                reference_add(&b, b.rows, col, (Value)(slope * col));
        }
    identity.rows = identity.cols = b.rows;
    Operand left = csr_operand(&identity, SP_F64), right = csr_operand(&b, SP_F64);
    for (int i = 0; i < COUNT_OF(tops); i++)
        assert_filters(&(Problem){.a = &left, .b = &right, .options.top = tops[i]}, &b);
    operand_free(&left);
    operand_free(&right);
    reference_free(&identity);
    reference_free(&b);
}
END_TEST

// The product's rows are short, middling or long, and each meets a mask of another length.
START_TEST(every_length_of_mask) {
    static const RowKind kinds[] = {
        {2, 12, 9, 4, 0, 0}, {12, 400, 300, 8, POWER(15), 0}, {90, 3000, 2000, 2, POWER(15), 0}};
    Factors factors = factors_new(_i, SP_F64, POWER(15));
    Reference pattern = {.cols = POWER(15)};
    for (int64_t length = 1; length <= pattern.cols; length = next_edge(length)) {
        factors_add_row(&factors, kinds[_i]);
        add_random_row(&factors.random, &pattern, length, 0, pattern.cols);
    }
    factors_finish(&factors);
    Terms terms = terms_of(factors);
    Operand mask = csr_operand(&pattern, SP_C128);
    assert_drops_some(&terms, &mask, (sp_options){0});
    assert_drops_some(&terms, &mask, (sp_options){.complement = true});
    operand_free(&mask);
    reference_free(&pattern);
    terms_free(&terms);
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = server_suite("filter_kernels", NULL);
    TCase *tests = server_case(suite, "filter_kernels");
    tcase_add_loop_test(server_case(suite, "sweeps"), every_sweep, 0, SWEEP_COUNT);
    tcase_add_loop_test(tests, every_type_and_the_general_kernel, 0, COUNT_OF(all_types));
    tcase_add_loop_test(tests, with_scalars_and_an_addend, 0, COUNT_OF(all_types));
    tcase_add_loop_test(tests, every_size_of_top, 0, 2);
    tcase_add_test(tests, long_rows_that_rise_fall_or_stay_flat);
    tcase_add_loop_test(tests, every_length_of_mask, 0, 3);
    return suite;
}
