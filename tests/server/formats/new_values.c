// sp_with_values: new values on the pattern of an upload, in that upload's order.
#include "tests/server/formats/cases.h"

// The values of the same entries' arrays, padding and all.
static sp_matrix with_values_of(sp_matrix uploaded, const sp_host_matrix *host) {
    sp_matrix result;
    assert_ok(sp_with_values(db, uploaded, host->values, host->type, host_value_count(host),
                             &(sp_options){.type = host->type}, &result));
    return result;
}

static void assert_products(sp_matrix matrix, sp_type type, const Reference *entries) {
    Reference adjoint = reference_apply(entries, SP_ADJOINT);
    assert_stored(sp_adjoint(matrix), SP_DEFAULT_FORMAT, type, &adjoint);
    sp_host_matrix host = download(matrix);
    Reference held = reference_from_host(&host), left = reference_apply(&held, SP_ADJOINT);
    Reference square = reference_product(&left, &held);
    assert_stored(multiply(sp_adjoint(matrix), matrix, NULL), SP_CSR, type, &square);
    sp_matrix dense = convert(matrix, (sp_options){.format = SP_DENSE});
    assert_stored(multiply(sp_adjoint(matrix), dense, NULL), SP_DENSE, type, &square);
    sp_host_free(&host);
    reference_free(&adjoint);
    reference_free(&held);
    reference_free(&left);
    reference_free(&square);
}

// Each round builds on the one before, whose derived forms must not lend it their values.
static void assert_rounds(Random *random, Reference *given, sp_host_matrix form, sp_format kept) {
    sp_options options = {.format = kept, .block = format_has_size(kept) ? 2 : 0};
    sp_matrix matrix = upload_as(given, form, &options);
    for (int round = 0; round < 3; round++) {
        randomize(random, given, form.type);
        sp_host_matrix host = reference_to_host(given, form);
        Reference expected = reference_from_host(&host);
        sp_matrix next = with_values_of(matrix, &host);
        release(matrix);
        matrix = next;
        assert_stored(matrix, kept, form.type, &expected);
        assert_products(matrix, form.type, &expected);
        form.type = round ? PICK(random, all_types) : form.type;
        sp_host_free(&host);
        reference_free(&expected);
    }
}

START_TEST(sent_and_kept_in_every_format) {
    Random random = {_i};
    int rest = _i;
    sp_format sent = TAKE(&rest, sparse_formats), kept = TAKE(&rest, sparse_formats);
    sp_type type = PICK(&random, all_types);
    note_case("%s kept as %s", sp_format_name(sent), sp_format_name(kept));
    Reference given = (rest ? random_entries : random_matrix)(&random, 13, 17, 80, type);
    assert_rounds(&random, &given, random_form(&random, sent, type, &given), kept);
    reference_free(&given);
}
END_TEST

START_TEST(a_triangle_takes_the_values_of_one_side) {
    Random random = {_i};
    int rest = _i;
    sp_host_matrix form = form_of(TAKE(&rest, plain_formats), SP_C128);
    form.symmetry = (sp_symmetry)(SP_SYMMETRIC + rest);
    Reference given = {.rows = 15, .cols = 15};
    for (int k = 0; k < 60; k++) {
        int64_t row = 1 + random_below(&random, given.rows - 1);
        reference_add(&given, row, random_below(&random, row + (form.symmetry == SP_SYMMETRIC)), 1);
    }
    assert_rounds(&random, &given, form, PICK(&random, sparse_formats));
    reference_free(&given);
}
END_TEST

START_TEST(two_uploads_under_one_name_keep_their_own_orders) {
    Entry forward[] = {{0, 0, 1, 0}, {0, 1, 2, 0}, {1, 1, 3, 0}};
    Entry mixed[] = {{1, 1, 3, 0}, {0, 1, 1, 0}, {0, 0, 1, 0}, {0, 1, 1, 0}};
    sp_options named = {.name = "A"};
    sp_host_matrix form = form_of(SP_COO, SP_F64);
    sp_matrix first = upload_as(&(Reference){2, 2, 3, 3, forward}, form, &named), result;
    sp_matrix second = upload_as(&(Reference){2, 2, 4, 4, mixed}, form, &named);
    const double values[] = {10, 20, 30, 40};
    assert_ok(sp_with_values(db, first, values, SP_F64, 3, NULL, &result));
    assert_text(result, "10 20; . 30");
    assert_ok(sp_with_values(db, second, values, SP_F64, 4, NULL, &result));
    assert_text(result, "30 60; . 10");
    assert_text(sp_by_name("A"), "1 2; . 3");
}
END_TEST

START_TEST(memory_grows_by_the_values_only) {
    enum { ROUNDING = 1024 };
    Random random = {_i};
    int rest = _i;
    sp_format format = TAKE(&rest, sparse_formats);
    Reference given = (rest ? random_entries : random_matrix)(&random, 300, 300, 9000, SP_F32);
    sp_host_matrix host = reference_to_host(&given, form_of(format, SP_F32));
    sp_matrix first = upload_in(&given, format, SP_F32);
    uint64_t before = stored_bytes();
    sp_host_matrix back = download(with_values_of(first, &host));
    uint64_t bytes = host_value_count(&back) * sizeof(float), growth = stored_bytes() - before;
    ck_assert_uint_ge(growth, bytes);
    ck_assert_uint_le(growth, bytes + ROUNDING);
    sp_host_free(&host);
    sp_host_free(&back);
    reference_free(&given);
}
END_TEST

START_TEST(the_values_take_the_type_of_the_matrix_by_default) {
    sp_matrix a = upload_text("1 . 2", SP_F16, NULL), result;
    assert_ok(sp_with_values(db, a, (double[]){2049, 0}, SP_F64, 2, NULL, &result));
    ck_assert_int_eq(describe(result).type, SP_F16);
    assert_text(result, "2048 . 0");
    assert_refused(sp_with_values(db, a, (double[]){1e5, 0}, SP_F64, 2, NULL, NULL),
                   SP_ERROR_INVALID, "f16");
    assert_refused(sp_with_values(db, a, (float[]){1, 0, 1, 1}, SP_C64, 2, NULL, NULL),
                   SP_ERROR_INVALID, "imaginary");
}
END_TEST

START_TEST(new_values_must_keep_the_symmetry) {
    Reference given = matrix_of("0 .; 2 .");
    sp_host_matrix form = form_of(SP_CSR, SP_C64);
    form.symmetry = _i ? SP_SKEW : SP_HERMITIAN;
    assert_refused(sp_with_values(db, upload_as(&given, form, NULL), (float[]){1, 1, 2, 0}, SP_C64,
                                  2, NULL, NULL),
                   SP_ERROR_INVALID, "diagonal");
    reference_free(&given);
}
END_TEST

START_TEST(only_a_sparse_uploads_own_slot_will_do) {
    static const double values[9] = {0};
    Reference sample = matrix_of(SAMPLE);
    sp_matrix a = upload_text(SAMPLE, SP_F64, &(sp_options){.name = "A"});
    const sp_matrix others[] = {
        sp_by_name("A"),
        sp_by_handle(describe(a).handle),
        sp_transposed(a),
        multiply(a, a, NULL),
        convert(a, (sp_options){.format = SP_COO}),
        upload_text(SAMPLE, SP_F64, &(sp_options){.format = SP_DENSE}),
        upload_as(&sample, form_of(SP_DENSE, SP_F64), &(sp_options){.format = SP_CSR}),
    };
    uint64_t before = stored_bytes();
    for (int i = 0; i < COUNT_OF(others); i++)
        for (int count = 5; count <= 9; count += 4)
            assert_refused(sp_with_values(db, others[i], values, SP_F64, count, NULL, NULL),
                           SP_ERROR_INVALID, "");
    for (int count = 4; count <= 6; count += 2) {
        ck_assert_int_ne(sp_with_values(db, a, values, SP_F64, count, NULL, NULL), SP_OK);
        ck_assert_ptr_nonnull(strchr(sp_error_message(db), '5'));
    }
    ck_assert_uint_eq(stored_bytes(), before);
    reference_free(&sample);
}
END_TEST

void add_new_value_tests(TCase *tests) {
    int formats = COUNT_OF(sparse_formats);
    tcase_add_loop_test(tests, sent_and_kept_in_every_format, 0, 2 * formats * formats);
    tcase_add_loop_test(tests, a_triangle_takes_the_values_of_one_side, 0,
                        3 * COUNT_OF(plain_formats));
    tcase_add_test(tests, two_uploads_under_one_name_keep_their_own_orders);
    tcase_add_loop_test(tests, memory_grows_by_the_values_only, 0, 2 * formats);
    tcase_add_test(tests, the_values_take_the_type_of_the_matrix_by_default);
    tcase_add_loop_test(tests, new_values_must_keep_the_symmetry, 0, 2);
    tcase_add_test(tests, only_a_sparse_uploads_own_slot_will_do);
}
