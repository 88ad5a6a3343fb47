// --repeatable gives the same bits for a sparse product, whatever is cached and whoever else runs.
#include "tests/server/spgemm/filtering.h"
#include "tests/server/spgemm/sweeps.h"

// In these rows many terms meet in each entry, so another order of summing would show.
static Factors crowded_factors(sp_type type) {
    Factors factors = factors_new(1, type, POWER(22));
    for (int64_t entries = 3; entries <= 30000; entries *= 3) {
        factors_add_row(&factors, (RowKind){7, 5 * entries, entries, 16, 0, 0});
        factors_add_row(&factors, (RowKind){900, 4 * entries + 2000, entries, 1, POWER(22), 0});
    }
    factors_finish(&factors);
    return factors;
}

// The first product of fresh uploads, a later one, and one whose plan a plain product made.
static void assert_repeats(const Factors *factors, sp_options options, sp_matrix first) {
    for (int plain_comes_first = 0; plain_comes_first < 2; plain_comes_first++) {
        sp_matrix a = upload(&factors->a, factors->type), b = upload(&factors->b, factors->type);
        for (int run = 0; run < 2 * plain_comes_first; run++)
            release(multiply(a, b, NULL));
        for (int run = 0; run < 2 - plain_comes_first; run++) {
            sp_matrix again = multiply_with(a, b, options);
            assert_same_bits(first, again);
            release(again);
        }
        release(a);
        release(b);
    }
}

static void assert_right_and_repeatable(Factors factors, const char *kernel) {
    sp_options options = {.repeatable = true, .kernel = kernel};
    sp_matrix first =
        multiply_with(upload(&factors.a, factors.type), upload(&factors.b, factors.type), options);
    Reference expected = reference_product(&factors.a, &factors.b);
    assert_stored(first, SP_CSR, factors.type, &expected);
    assert_repeats(&factors, options, first);
    reference_free(&expected);
    factors_free(&factors);
}

START_TEST(every_sweep) {
    static const sp_type types[] = {SP_F32, SP_F64, SP_C64, SP_F32, SP_C128};
    assert_right_and_repeatable(sweep_factors(_i, types[_i % COUNT_OF(types)], false), NULL);
}
END_TEST

START_TEST(crowded_rows_in_every_type) {
    assert_right_and_repeatable(crowded_factors(all_types[_i]), NULL);
}
END_TEST

START_TEST(the_general_kernel) {
    assert_right_and_repeatable(crowded_factors(SP_F32), "general");
}
END_TEST

START_TEST(with_filters_scalars_and_an_addend) {
    Factors factors = crowded_factors(SP_F32);
    Reference product = reference_product(&factors.a, &factors.b);
    Reference pattern = mask_for(&factors.random, &product);
    sp_matrix other = upload(&pattern, SP_F32);
    const sp_options choices[] = {
        {.mask = other},
        {.mask = other, .complement = true, .min = SP_SCALAR(0.1)},
        {.top = 40, .no_diagonal = true},
        {.alpha = SP_SCALAR(0.3), .beta = SP_SCALAR(-1.7), .add = other},
    };
    for (int i = 0; i < COUNT_OF(choices); i++) {
        sp_options options = choices[i];
        options.repeatable = true;
        note_case("choice %d", i);
        assert_repeats(
            &factors, options,
            multiply_with(upload(&factors.a, SP_F32), upload(&factors.b, SP_F32), options));
    }
    reference_free(&pattern);
    reference_free(&product);
    factors_free(&factors);
}
END_TEST

static Factors shared;

// Half of the connections only keep the device busy.
static void repeat_or_disturb(int number) {
    if (number % 2)
        assert_repeats(&shared, (sp_options){.repeatable = true}, sp_by_name("first"));
    for (int run = 0; run < 6 && number % 2 == 0; run++)
        release(multiply(sp_by_name("A"), sp_by_name("B"), NULL));
}

START_TEST(on_several_connections_at_once) {
    shared = crowded_factors(SP_F32);
    sp_host_matrix form = form_of(SP_CSR, SP_F32);
    multiply_with(upload_as(&shared.a, form, &(sp_options){.name = "A"}),
                  upload_as(&shared.b, form, &(sp_options){.name = "B"}),
                  (sp_options){.repeatable = true, .name = "first"});
    run_together(4, repeat_or_disturb);
    factors_free(&shared);
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = server_suite("repeatable", NULL);
    TCase *tests = server_case(suite, "repeatable");
    tcase_add_loop_test(tests, every_sweep, 0, SWEEP_COUNT);
    tcase_add_loop_test(tests, crowded_rows_in_every_type, 0, COUNT_OF(all_types));
    tcase_add_test(tests, the_general_kernel);
    tcase_add_test(tests, with_filters_scalars_and_an_addend);
    tcase_add_test(tests, on_several_connections_at_once);
    return suite;
}
