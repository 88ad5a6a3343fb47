// A short visit to each kernel of sparse products and of conversions, for compute-sanitizer.
#include "tests/server/spgemm/filtering.h"
#include "tests/server/spgemm/sweeps.h"

static void assert_each_option(Random *random, const Operand *a, const Operand *b) {
    Reference product = reference_product(&a->entries, &b->entries);
    Reference pattern = mask_for(random, &product);
    Operand other = csr_operand(&pattern, a->kind.type);
    const Problem problems[] = {
        {a, b, NULL, NULL, {0}},
        {a, b, NULL, NULL, {0}}, // with a plan
        {a, b, NULL, NULL, {.repeatable = true}},
        {a, b, NULL, NULL, {.kernel = "general"}},
        {a, b, NULL, NULL, {.kernel = "general", .repeatable = true}},
        {a, b, NULL, NULL, {.top = 10}},
        {a, b, NULL, NULL, {.top = 3000, .no_diagonal = true}},
        {a, b, NULL, NULL, {.min = SP_SCALAR(2)}},
        {a, b, NULL, &other, {0}},
        {a, b, NULL, &other, {.complement = true}},
    };
    for (int i = 0; i < COUNT_OF(problems); i++)
        assert_filters(&problems[i], &product);
    assert_solves(&(Problem){a, b, &other, NULL, {.alpha = SP_SCALAR(2)}});
    operand_free(&other);
    reference_free(&pattern);
    reference_free(&product);
}

static const struct {
    sp_type type;
    int64_t cols; // 0 for twin rows
} stops[] = {{SP_F32, POWER(17)},
             {SP_F64, POWER(26)},
             {SP_C128, POWER(21)},
             {SP_F16, POWER(40)},
             {SP_F64, 0}};

START_TEST(sparse_products) {
    sp_type type = stops[_i].type;
    Factors factors = stops[_i].cols ? sampler_factors(type, stops[_i].cols) : twin_factors(type);
    randomize_whole(&factors.random, &factors.a, type, 3);
    randomize_whole(&factors.random, &factors.b, type, 3);
    Operand a = csr_operand(&factors.a, type), b = csr_operand(&factors.b, type);
    assert_each_option(&factors.random, &a, &b);
    operand_free(&a);
    operand_free(&b);
    factors_free(&factors);
}
END_TEST

// Unsorted and repeated entries go in, and through every format, type and transposition.
START_TEST(conversions) {
    Random random = {_i};
    sp_host_matrix form = form_of(all_formats[_i], SP_F32);
    Reference entries = random_entries(&random, 37, 300, 900, SP_F32);
    randomize_whole(&random, &entries, SP_F32, 3);
    if (form.format == SP_DENSE)
        reference_sort(&entries);
    sp_matrix sent = upload_as(&entries, form, &(sp_options){.format = form.format});
    reference_sort(&entries);
    sp_matrix dense = convert(sent, (sp_options){.format = SP_DENSE});
    assert_stored(dense, SP_DENSE, SP_F32, &entries);
    Reference transpose = reference_apply(&entries, SP_TRANSPOSED);
    for (int i = 0; i < COUNT_OF(all_formats); i++) {
        sp_options options = {.format = all_formats[i], .type = PICK(&random, all_types)};
        note_case("%s to %s", sp_format_name(form.format), sp_format_name(options.format));
        sp_matrix converted = convert(sp_adjoint(sent), options);
        assert_stored(convert(converted, (sp_options){.format = SP_DENSE}), SP_DENSE, options.type,
                      &transpose);
    }
    reference_free(&transpose);
    reference_free(&entries);
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = server_suite("tour", NULL);
    TCase *tests = server_case(suite, "tour");
    tcase_add_loop_test(tests, sparse_products, 0, COUNT_OF(stops));
    tcase_add_loop_test(tests, conversions, 0, COUNT_OF(all_formats));
    return suite;
}
