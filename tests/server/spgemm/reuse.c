// A product's plan serves when the same two patterns meet again, and never otherwise.
#include "tests/server/spgemm/filtering.h"
#include "tests/server/spgemm/sweeps.h"

typedef struct Pair {
    Random random;
    Operand a, b;
} Pair;

static Pair pair_of(Factors factors) {
    Pair pair = {factors.random, csr_operand(&factors.a, factors.type),
                 csr_operand(&factors.b, factors.type)};
    factors_free(&factors);
    return pair;
}

static Pair small_pair(uint64_t seed) {
    Factors factors = factors_new(seed, SP_F64, 5000);
    factors.meets_diagonal = true;
    factors_add_mixture(&factors, 8000);
    factors_finish(&factors);
    return pair_of(factors);
}

// The old values are released, so only the patterns last.
static void renew(Random *random, Operand *operand, sp_type type) {
    Operand next = operand_revalued(random, operand, type);
    operand_free(operand);
    *operand = next;
}

static void pair_renew(Pair *pair, sp_type type) {
    renew(&pair->random, &pair->a, type);
    renew(&pair->random, &pair->b, type);
}

static void pair_free(Pair *pair) {
    operand_free(&pair->a);
    operand_free(&pair->b);
}

// Each of these releases the result.
static sp_info solve(const Operand *a, const Operand *b) {
    return assert_solves(&(Problem){.a = a, .b = b});
}

static void assert_fresh(const Operand *a, const Operand *b) {
    sp_info info = solve(a, b);
    ck_assert_str_ne(info.kernel, "reuse");
}

static void assert_reused(const Operand *a, const Operand *b) {
    sp_info info = solve(a, b);
    ck_assert_str_eq(info.kernel, "reuse");
}

START_TEST(every_sweep) {
    static const sp_type types[] = {SP_F64, SP_F32, SP_C128, SP_F64, SP_C64};
    sp_type type = types[_i % COUNT_OF(types)];
    Pair pair = pair_of(sweep_factors(_i, type, false));
    release(multiply(pair.a.matrix, pair.b.matrix, NULL));
    for (int round = 0; round < 2; round++) {
        pair_renew(&pair, type);
        assert_reused(&pair.a, &pair.b);
    }
    pair_free(&pair);
}
END_TEST

START_TEST(the_plan_shows_and_is_counted) {
    Pair pair = small_pair(1);
    ck_assert_uint_eq(derived_bytes(pair.a.matrix, "plan"), 0);
    assert_fresh(&pair.a, &pair.b);
    renew(&pair.random, &pair.a, SP_F64);
    assert_reused(&pair.a, &pair.b);
    renew(&pair.random, &pair.b, SP_F64);
    assert_reused(&pair.a, &pair.b);
    uint64_t plan_bytes = derived_bytes(pair.a.matrix, "plan");
    ck_assert_uint_gt(plan_bytes, 0);
    ck_assert_uint_ge(report().memory_derived, plan_bytes);
    pair_free(&pair);
}
END_TEST

START_TEST(earlier_results_keep_their_values) {
    Pair pair = small_pair(2);
    sp_matrix results[3];
    Reference expected[3];
    for (int i = 0; i < COUNT_OF(results); i++) {
        results[i] = multiply(pair.a.matrix, pair.b.matrix, NULL);
        expected[i] = reference_product(&pair.a.entries, &pair.b.entries);
        pair_renew(&pair, SP_F64);
    }
    pair_free(&pair);
    for (int i = 0; i < COUNT_OF(results); i++) {
        assert_stored(results[i], SP_CSR, SP_F64, &expected[i]);
        release(results[i]);
        reference_free(&expected[i]);
    }
}
END_TEST

START_TEST(new_values_of_other_types) {
    Pair pair = pair_of(sampler_factors(SP_F32, POWER(22)));
    release(multiply(pair.a.matrix, pair.b.matrix, NULL));
    for (int i = COUNT_OF(all_types) - 1; i >= 0; i--) {
        pair_renew(&pair, all_types[i]);
        solve(&pair.a, &pair.b);
    }
    pair_free(&pair);
}
END_TEST

START_TEST(transposed_and_promoted_factors) {
    Random random = {_i};
    for (int trial = 0; trial < 12; trial++) {
        int rest = _i;
        Kind left = random_kind(&random, PICK(&random, plain_formats));
        Kind right = random_kind(&random, PICK(&random, plain_formats));
        left.op = TAKE(&rest, all_ops);
        right.op = TAKE(&rest, all_ops);
        Operand a = random_operand(&random, 40, 70, left),
                b = random_operand(&random, 70, 55, right);
        for (int round = 0; round < 4; round++) {
            solve(&a, &b);
            renew(&random, round % 2 ? &a : &b, round % 2 ? left.type : right.type);
        }
        operand_free(&a);
        operand_free(&b);
    }
}
END_TEST

// A A, A A.T, A.T A and A.T A.T have one pattern on both sides, but four results.
START_TEST(a_plan_is_for_one_pair_of_ops) {
    Random random = {1};
    Operand a = random_operand(&random, 60, 60, (Kind){.format = SP_CSR, .type = SP_C64});
    for (int round = 0; round < 30; round++) {
        Operand left = operand_revalued(&random, &a, SP_C64);
        Operand right = operand_revalued(&random, &a, SP_C64);
        if (random_below(&random, 2))
            operand_transpose(&left);
        if (random_below(&random, 2))
            operand_transpose(&right);
        solve(&left, &right);
        operand_free(&left);
        operand_free(&right);
    }
    operand_free(&a);
}
END_TEST

// The same shape and row lengths each time, and perhaps the same address.
static Operand lookalike(Random *random) {
    Reference value = {.cols = 50};
    while (value.rows < value.cols)
        add_random_row(random, &value, 4, 0, value.cols);
    reference_round(&value, SP_F64);
    Operand operand = csr_operand(&value, SP_F64);
    reference_free(&value);
    return operand;
}

START_TEST(another_pattern_gets_no_plan) {
    Random random = {_i};
    Operand factors[] = {lookalike(&random), lookalike(&random)};
    for (int round = 0; round < 10; round++) {
        assert_fresh(&factors[0], &factors[1]);
        renew(&random, &factors[_i], SP_F64);
        assert_reused(&factors[0], &factors[1]);
        operand_free(&factors[_i]);
        factors[_i] = lookalike(&random);
    }
    operand_free(&factors[0]);
    operand_free(&factors[1]);
}
END_TEST

START_TEST(two_right_factors_take_turns) {
    Random random = {1};
    Operand a = lookalike(&random), right[] = {lookalike(&random), lookalike(&random)};
    for (int round = 0; round < 20; round++) {
        renew(&random, &a, SP_F64);
        solve(&a, &right[random_below(&random, 2)]);
    }
    operand_free(&a);
    operand_free(&right[0]);
    operand_free(&right[1]);
}
END_TEST

// Whichever of them comes first must not shape the plan of the others.
START_TEST(options_come_and_go) {
    Pair pair = small_pair(_i);
    Reference product = reference_product(&pair.a.entries, &pair.b.entries);
    Reference pattern = mask_for(&pair.random, &product);
    Operand other = csr_operand(&pattern, SP_F64);
    const Problem problems[] = {
        {&pair.a, &pair.b, NULL, &other, {0}},
        {&pair.a, &pair.b, NULL, NULL, {.top = 3}},
        {&pair.a, &pair.b, NULL, NULL, {.no_diagonal = true}},
        {&pair.a, &pair.b, &other, NULL, {.beta = SP_SCALAR(3)}},
        {&pair.a, &pair.b, NULL, NULL, {.alpha = SP_SCALAR(0)}},
        {&pair.a, &pair.b, NULL, NULL, {.alpha = SP_SCALAR(-2, 1)}},
        {&pair.a, &pair.b, NULL, NULL, {.kernel = "general"}},
        {&pair.a, &pair.b, NULL, NULL, {.format = SP_CSC}},
    };
    for (int i = 0; i < COUNT_OF(problems); i++) {
        const Problem *problem = &problems[(_i + i) % COUNT_OF(problems)];
        Reference sum = problem_sum(problem);
        assert_filters(problem, &sum);
        reference_free(&sum);
        pair_renew(&pair, SP_F64);
        solve(&pair.a, &pair.b);
    }
    operand_free(&other);
    reference_free(&pattern);
    reference_free(&product);
    pair_free(&pair);
}
END_TEST

// The inner product is a new matrix in each round, but its pattern is not.
START_TEST(a_triple_product_from_either_end) {
    Random random = {_i};
    Operand r = lookalike(&random), a = lookalike(&random), p = lookalike(&random);
    for (int round = 0; round < 3; round++) {
        const Operand *left = _i ? &r : &a, *right = _i ? &a : &p;
        Operand inner = {multiply(left->matrix, right->matrix, NULL), a.kind, {0}};
        sp_host_matrix host = download(inner.matrix);
        inner.entries = reference_from_host(&host);
        (round ? assert_reused : assert_fresh)(_i ? &inner : &r, _i ? &p : &inner);
        sp_host_free(&host);
        operand_free(&inner);
        renew(&random, &a, SP_F64);
    }
    operand_free(&r);
    operand_free(&a);
    operand_free(&p);
}
END_TEST

START_TEST(a_pipeline_of_products_that_make_and_use_a_plan) {
    Pair pair = small_pair(4);
    Operand lefts[6];
    sp_matrix results[COUNT_OF(lefts)];
    assert_ok(sp_pipeline_begin(db));
    for (int i = 0; i < COUNT_OF(lefts); i++) {
        lefts[i] = operand_revalued(&pair.random, &pair.a, SP_F64);
        results[i] = multiply(lefts[i].matrix, pair.b.matrix, NULL);
    }
    assert_ok(sp_pipeline_end(db));
    for (int i = 0; i < COUNT_OF(lefts); i++) {
        Reference expected = reference_product(&lefts[i].entries, &pair.b.entries);
        assert_stored(results[i], SP_CSR, SP_F64, &expected);
        reference_free(&expected);
        operand_free(&lefts[i]);
    }
    pair_free(&pair);
}
END_TEST

START_TEST(a_product_with_no_entries) {
    sp_matrix a = upload_text("1 .; 2 .", SP_F64, NULL), b = upload_text(". .; 3 4", SP_F64, NULL);
    for (int round = 0; round < 3; round++)
        assert_text(multiply(a, b, NULL), ". .; . .");
}
END_TEST

static Pair shared;

static void solve_by_name(int number) {
    (void)number;
    Operand a = shared.a, b = shared.b;
    a.matrix = sp_by_name("A");
    b.matrix = sp_by_name("B");
    for (int round = 0; round < 4; round++)
        solve(&a, &b);
}

START_TEST(connections_race_to_make_one_plan) {
    shared = small_pair(3);
    assert_ok(sp_open(db, shared.a.matrix, &(sp_options){.name = "A"}, NULL));
    assert_ok(sp_open(db, shared.b.matrix, &(sp_options){.name = "B"}, NULL));
    run_together(4, solve_by_name);
    pair_renew(&shared, SP_F64);
    assert_reused(&shared.a, &shared.b);
    pair_free(&shared);
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = server_suite("reuse", NULL);
    TCase *tests = server_case(suite, "reuse");
    tcase_add_loop_test(tests, every_sweep, 0, SWEEP_COUNT);
    tcase_add_test(tests, the_plan_shows_and_is_counted);
    tcase_add_test(tests, earlier_results_keep_their_values);
    tcase_add_test(tests, new_values_of_other_types);
    tcase_add_loop_test(tests, transposed_and_promoted_factors, 0,
                        COUNT_OF(all_ops) * COUNT_OF(all_ops));
    tcase_add_test(tests, a_plan_is_for_one_pair_of_ops);
    tcase_add_loop_test(tests, another_pattern_gets_no_plan, 0, 2);
    tcase_add_test(tests, two_right_factors_take_turns);
    tcase_add_loop_test(tests, options_come_and_go, 0, 8);
    tcase_add_loop_test(tests, a_triple_product_from_either_end, 0, 2);
    tcase_add_test(tests, a_pipeline_of_products_that_make_and_use_a_plan);
    tcase_add_test(tests, a_product_with_no_entries);
    tcase_add_test(tests, connections_race_to_make_one_plan);
    return suite;
}
