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

START_TEST(a_triangle_twice_under_one_name) {
    Reference lower = matrix_of("2 .; 1+3i 4");
    sp_host_matrix form = {.format = SP_COO, .type = SP_C128, .symmetry = SP_HERMITIAN};
    for (int i = 0; i < 2; i++)
        assert_text(upload_as(&lower, form, &(sp_options){.name = "twice"}), "2 1-3i; 1+3i 4");
    reference_free(&lower);
}
END_TEST

START_TEST(a_dense_addend_to_a_sparse_product) {
    sp_matrix a = upload_text("1 .; . 2", SP_F64, NULL);
    sp_matrix x = upload_text_in("1 2; 3 4", SP_DENSE, SP_F64);
    assert_text(multiply_with(a, a, (sp_options){.add = x}), "2 2; 3 8");
}
END_TEST

// The budget holds B and little more, so the row of the product is made a few columns at a time.
START_TEST(a_row_in_pieces) {
    enum { COLS = 400000 };
    sp_connection *shared = db;
    TestServer small;
    test_server_start(&small, &(TestServerOptions){.memory = "7M"});
    db = connect_to(&small, NULL);
    Reference row = matrix_of_ones(1, COLS), first = matrix_of_ones(1, 2);
    first.cols = COLS;
    sp_matrix top =
        multiply_with(upload_text("1", SP_F64, NULL), upload(&row, SP_F64), (sp_options){.top = 2});
    assert_stored(top, SP_CSR, SP_F64, &first);
    reference_free(&row);
    reference_free(&first);
    sp_disconnect(db);
    db = shared;
    ck_assert(test_server_stop(&small));
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = server_suite("tour", NULL);
    TCase *tests = server_case(suite, "tour");
    tcase_add_loop_test(tests, sparse_products, 0, COUNT_OF(stops));
    tcase_add_loop_test(tests, conversions, 0, COUNT_OF(all_formats));
    tcase_add_test(tests, a_triangle_twice_under_one_name);
    tcase_add_test(tests, a_dense_addend_to_a_sparse_product);
    tcase_add_test(tests, a_row_in_pieces);
    return suite;
}
