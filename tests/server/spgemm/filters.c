// The rules of --mask, --complement, --no-diagonal, --min and --top, on small matrices.
#include <math.h>

#include "tests/server/spgemm/filtering.h"

// Ragged, with small whole values. Some are NaN if `spoil` is set.
static Operand whole_operand(Random *random, int64_t rows, int64_t cols, Kind kind, bool spoil) {
    Reference value = ragged_matrix(random, rows, cols, 2 * cols);
    randomize_whole(random, &value, kind.type, 3);
    for (int64_t k = 0; spoil && k < value.count; k++)
        if (random_below(random, 25) == 0)
            value.entries[k].value = NAN;
    Operand operand = operand_of(random, &value, kind);
    reference_free(&value);
    return operand;
}

typedef struct Terms {
    Operand a, b, c, mask;
} Terms;

static Terms random_terms(Random *random, sp_type type, Kind mask) {
    static const int64_t sizes[] = {0, 1, 9, 9, 14, 14, 14, 33, 33, 33, 70, 70};
    int64_t rows = PICK(random, sizes), inner = PICK(random, sizes), cols = PICK(random, sizes);
    Kind kinds[3];
    for (int i = 0; i < COUNT_OF(kinds); i++) {
        kinds[i] = random_kind(random, PICK(random, sparse_formats));
        kinds[i].type = type ? type : kinds[i].type;
    }
    bool spoil = random_below(random, 3) == 0;
    Terms terms = {.a = whole_operand(random, rows, inner, kinds[0], false)};
    terms.b = whole_operand(random, inner, cols, kinds[1], spoil);
    terms.c = whole_operand(random, rows, cols, kinds[2], spoil);
    terms.mask = whole_operand(random, rows, cols, mask, spoil);
    return terms;
}

static void assert_and_foretold(const Problem *problem) {
    Reference sum = problem_sum(problem);
    sp_info info = assert_filters(problem, &sum);
    assert_foretold(*problem, &info);
    reference_free(&sum);
}

static void terms_free(Terms *terms) {
    operand_free(&terms->a);
    operand_free(&terms->b);
    operand_free(&terms->c);
    operand_free(&terms->mask);
}

enum { NO_MASK, MASK, COMPLEMENT, MASKINGS, COMBINATIONS = MASKINGS * 2 * 2 * 2 };

// Each is exact in every type, and so are its multiples.
static const sp_scalar *const scalars[] = {NULL,          NULL,           SP_SCALAR(0),
                                           SP_SCALAR(-1), SP_SCALAR(0.5), SP_SCALAR(1, -2)};
static const sp_scalar *const minima[] = {SP_SCALAR(-4), SP_SCALAR(0), SP_SCALAR(0.5), SP_SCALAR(2),
                                          SP_SCALAR(5)};

static void assert_combination(Random *random, const Terms *terms, int number) {
    int masking = take_digit(&number, MASKINGS);
    Problem problem = {.a = &terms->a, .b = &terms->b, .mask = masking ? &terms->mask : NULL};
    sp_options *options = &problem.options;
    options->complement = masking == COMPLEMENT;
    options->no_diagonal = take_digit(&number, 2);
    options->min = take_digit(&number, 2) ? PICK(random, minima) : NULL;
    options->top = take_digit(&number, 2) ? random_size(random, 20) : 0;
    options->alpha = PICK(random, scalars);
    if (random_below(random, 2)) {
        problem.add = &terms->c;
        options->beta = PICK(random, scalars);
    }
    options->repeatable = random_below(random, 4) == 0;
    options->kernel = random_below(random, 4) ? NULL : "general";
    assert_and_foretold(&problem);
}

// The loop is over the types, with the default for a mix of them.
START_TEST(every_combination_with_scalars_and_addends) {
    Random random = {_i};
    for (int trial = 0; trial < 12; trial++) {
        Terms terms =
            random_terms(&random, (sp_type)_i, random_kind(&random, PICK(&random, all_formats)));
        for (int number = 0; number < COMBINATIONS; number++)
            assert_combination(&random, &terms, number);
        terms_free(&terms);
    }
}
END_TEST

START_TEST(a_mask_of_every_format_type_and_op) {
    Random random = {1};
    for (int number = 0; number < KIND_COUNT; number++) {
        Terms terms = random_terms(&random, SP_DEFAULT_TYPE, kind_at(number));
        assert_combination(&random, &terms, MASK);
        assert_combination(&random, &terms, COMPLEMENT);
        terms_free(&terms);
    }
}
END_TEST

START_TEST(a_filtered_product_in_every_sparse_format) {
    Random random = {_i};
    Kind kind = {.format = SP_CSR, .type = SP_F64};
    Operand a = whole_operand(&random, 30, 30, kind, false);
    sp_options options = {.format = sparse_formats[_i], .top = 3, .no_diagonal = true};
    assert_and_foretold(&(Problem){.a = &a, .b = &a, .options = options});
    operand_free(&a);
}
END_TEST

// Filters a row as it stands, by way of its product with 1.
static void assert_keeps(sp_type type, const char *row, sp_options options, const char *kept) {
    note_case("%s in %s", row, sp_type_name(type));
    assert_text(multiply_with(upload_text("1", type, NULL), upload_text(row, type, NULL), options),
                kept);
}

START_TEST(ties_go_to_the_lowest_column) {
    assert_keeps(all_types[_i], "1 2 . 2 3 2", (sp_options){.top = 3}, ". 2 . 2 3 .");
    assert_keeps(all_types[_i], "-0 0 -0", (sp_options){.top = 1}, "0 . .");
    assert_keeps(all_types[_i], "0 -0 0", (sp_options){.top = 2}, "0 0 .");
}
END_TEST

START_TEST(nan_ranks_last_and_passes_no_minimum) {
    sp_type type = _i ? SP_F64 : SP_F16;
    const char *row = "nan -inf -nan 1 inf";
    assert_keeps(type, row, (sp_options){.top = 1}, ". . . . inf");
    assert_keeps(type, row, (sp_options){.top = 3}, ". -inf . 1 inf");
    assert_keeps(type, row, (sp_options){.top = 4}, "nan -inf . 1 inf");
    assert_keeps(type, row, (sp_options){.top = INT64_MAX}, row);
    assert_keeps(type, row, (sp_options){.min = SP_SCALAR(-1e300)}, ". . . 1 inf");
}
END_TEST

START_TEST(real_values_count_with_their_sign) {
    assert_keeps(SP_F32, "-9 -1 -2 0", (sp_options){.top = 2}, ". -1 . 0");
    assert_keeps(SP_F32, "-9 -1 -2 0", (sp_options){.min = SP_SCALAR(-2)}, ". -1 -2 0");
    assert_keeps(SP_F32, "-0 -1 0", (sp_options){.min = SP_SCALAR(0)}, "0 . 0");
}
END_TEST

START_TEST(complex_values_count_by_magnitude) {
    sp_type type = _i ? SP_C128 : SP_C64;
    assert_keeps(type, "4 -9 3+4i 0-6i", (sp_options){.top = 2}, ". -9 . 0-6i");
    assert_keeps(type, "4 -9 3+4i 0", (sp_options){.min = SP_SCALAR(5)}, ". -9 3+4i .");
    assert_keeps(type, "4 -9 nan 0", (sp_options){.min = SP_SCALAR(-5)}, "4 -9 . 0");
    assert_keeps(type, "5+5i 1+7i 7-1i -5+5i", (sp_options){.top = 2}, "5+5i 1+7i . .");
}
END_TEST

START_TEST(magnitudes_neither_overflow_nor_underflow) {
    sp_options top = {.top = 1};
    assert_keeps(SP_C64, "0+0x1p100i 0x1p101", top, ". 0x1p101");
    assert_keeps(SP_C64, "0+0x1p-101i 0x1p-100", top, ". 0x1p-100");
    assert_keeps(SP_C128, "0+1e200i 2e200", top, ". 2e200");
    assert_keeps(SP_C128, "0+1e-200i 2e-200", top, ". 2e-200");
}
END_TEST

START_TEST(the_last_bit_decides) {
    assert_keeps(SP_F64, "1 0x1.0000000000001p0", (sp_options){.top = 1}, ". 0x1.0000000000001p0");
    assert_keeps(SP_F32, "1 0x1.000002p0", (sp_options){.top = 1}, ". 0x1.000002p0");
    assert_keeps(SP_F32, "1 2", (sp_options){.min = SP_SCALAR(1 + 0x1p-40)}, ". 2");
}
END_TEST

// In f16, the sums 2049 and 2051 become 2048 and 2052.
START_TEST(filters_see_values_as_rounded) {
    sp_matrix a = upload_text("1 1", SP_F16, NULL);
    sp_matrix b = upload_text("2048 2048 2048; . 1 3", SP_F16, NULL);
    assert_text(multiply_with(a, b, (sp_options){.top = 2}), "2048 . 2052");
    assert_text(multiply_with(a, b, (sp_options){.min = SP_SCALAR(2049)}), ". . 2052");
    assert_text(multiply_with(a, b, (sp_options){.min = SP_SCALAR(2052)}), ". . 2052");
    assert_keeps(SP_F64, "2048 2049 2051", (sp_options){.top = 2, .type = SP_F16}, "2048 . 2052");
}
END_TEST

START_TEST(top_chooses_among_what_the_other_filters_keep) {
    sp_options options = {.top = 2, .no_diagonal = true, .complement = true};
    options.mask = upload_text(". 0 . . .", SP_F64, NULL);
    assert_keeps(SP_F64, "9 8 1 3 2", options, ". . . 3 2");
    options.min = SP_SCALAR(2.5);
    assert_keeps(SP_F64, "9 8 1 3 2", options, ". . . 3 .");
}
END_TEST

START_TEST(a_mask_adds_no_entries_and_lends_no_values) {
    sp_options options = {.mask = upload_text("nan 7 0 .", SP_C128, NULL)};
    sp_matrix product = multiply_with(upload_text("2", SP_F32, NULL),
                                      upload_text("1 . 3 4", SP_F32, NULL), options);
    assert_text(product, "2 . 6 .");
    ck_assert_int_eq(describe(product).type, SP_F32);
}
END_TEST

// The complete graph on four vertices has four triangles.
START_TEST(a_factor_is_its_own_mask) {
    sp_matrix lower = upload_text(". . . .; 1 . . .; 1 1 . .; 1 1 1 .", SP_F64, NULL);
    assert_text(multiply_with(lower, lower, (sp_options){.mask = lower}),
                ". . . .; . . . .; 1 . . .; 2 1 . .");
}
END_TEST

START_TEST(filters_that_do_not_fit_are_refused) {
    sp_matrix a = upload_text(SAMPLE, SP_F64, NULL),
              dense = upload_text_in(SAMPLE, SP_DENSE, SP_F64);
    sp_matrix small = upload_text("1 2; 3 4", SP_F64, NULL);
    uint64_t before = stored_bytes();
    assert_refused(sp_spgemm(db, a, a, &(sp_options){.mask = small}, NULL), SP_ERROR_SHAPE,
                   "2 x 2");
    assert_refused(sp_spgemm(db, a, a, &(sp_options){.mask = sp_by_name("absent")}, NULL),
                   SP_ERROR_NOT_FOUND, "absent");
    assert_refused(sp_spgemm(db, a, a, &(sp_options){.complement = true}, NULL), SP_ERROR_INVALID,
                   "mask");
    assert_refused(sp_spgemm(db, a, a, &(sp_options){.top = -1}, NULL), SP_ERROR_INVALID, "top");
    assert_refused(sp_spgemm(db, a, a, &(sp_options){.min = SP_SCALAR(NAN)}, NULL),
                   SP_ERROR_INVALID, "min");
    sp_options filters[] = {{.mask = a}, {.top = 1}, {.min = SP_SCALAR(0)}, {.no_diagonal = true}};
    for (int i = 0; i < COUNT_OF(filters); i++) {
        assert_refused(sp_multiply(db, a, dense, &filters[i], NULL), SP_ERROR_INVALID, "sparse");
        filters[i].add = dense;
        assert_refused(sp_multiply(db, a, a, &filters[i], NULL), SP_ERROR_INVALID, "sparse");
    }
    ck_assert_uint_eq(stored_bytes(), before);
}
END_TEST

START_TEST(a_value_that_is_dropped_for_its_place_need_not_fit_the_type) {
    sp_matrix d = upload_text("1000 1; . 1", SP_F64, NULL), result;
    sp_matrix corner = upload_text(". 1; . .", SP_F64, NULL);
    sp_matrix diagonal = upload_text("1 .; . 1", SP_F64, NULL);
    sp_options options[] = {
        {.no_diagonal = true}, {.mask = corner}, {.mask = diagonal, .complement = true, .top = 1}};
    for (int i = 0; i < COUNT_OF(options); i++) {
        options[i].type = SP_F16;
        options[i].kernel = all_kernels[_i];
        assert_text(multiply_with(d, d, options[i]), ". 1001; . .");
    }
    sp_options kept = {.mask = diagonal, .type = SP_F16, .kernel = all_kernels[_i]};
    assert_refused(sp_spgemm(db, d, d, &kept, &result), SP_ERROR_INVALID,
                   "a value of the product overflows to Inf in f16");
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = server_suite("filters", NULL);
    TCase *tests = server_case(suite, "filters");
    int types = COUNT_OF(all_types);
    tcase_add_loop_test(tests, every_combination_with_scalars_and_addends, 0, 1 + types);
    tcase_add_test(tests, a_mask_of_every_format_type_and_op);
    tcase_add_loop_test(tests, a_filtered_product_in_every_sparse_format, 0,
                        COUNT_OF(sparse_formats));
    tcase_add_loop_test(tests, ties_go_to_the_lowest_column, 0, types);
    tcase_add_loop_test(tests, nan_ranks_last_and_passes_no_minimum, 0, 2);
    tcase_add_test(tests, real_values_count_with_their_sign);
    tcase_add_loop_test(tests, complex_values_count_by_magnitude, 0, 2);
    tcase_add_test(tests, magnitudes_neither_overflow_nor_underflow);
    tcase_add_test(tests, the_last_bit_decides);
    tcase_add_test(tests, filters_see_values_as_rounded);
    tcase_add_loop_test(tests, a_value_that_is_dropped_for_its_place_need_not_fit_the_type, 0,
                        COUNT_OF(all_kernels));
    tcase_add_test(tests, top_chooses_among_what_the_other_filters_keep);
    tcase_add_test(tests, a_mask_adds_no_entries_and_lends_no_values);
    tcase_add_test(tests, a_factor_is_its_own_mask);
    tcase_add_test(tests, filters_that_do_not_fit_are_refused);
    return suite;
}
