// A server with --memory 1G. Outer products of ones fill it from tiny uploads.
#include "tests/server/fixture.h"

#define LIMIT (UINT64_C(1) << 30)

enum { WIDTH = 4096, ENTRY_BYTES = sizeof(int32_t) + sizeof(double) };

// A column of ones whose product with a row of WIDTH takes this share of the limit.
static sp_matrix upload_column(int percent, const char *name) {
    return upload_ones((int64_t)(LIMIT / 100 * percent / WIDTH / ENTRY_BYTES), 1, SP_F64, name);
}

static sp_matrix fill(int percent) {
    return multiply(upload_column(percent, NULL), upload_ones(1, WIDTH, SP_F64, NULL), NULL);
}

START_TEST(many_products_with_a_small_result_fit) {
    ck_assert_uint_eq(report().memory_limit, LIMIT);
    sp_matrix ones = upload_ones(700, 700, SP_F64, NULL);
    assert_full_of(multiply(ones, ones, NULL), 700, 700, 700);
}
END_TEST

START_TEST(a_result_that_cannot_fit_is_refused) {
    sp_matrix a = upload_text(SAMPLE, SP_F64, &(sp_options){.name = "A"});
    sp_matrix column = upload_column(110, NULL), row = upload_ones(1, WIDTH, SP_F64, NULL);
    uint64_t before = stored_bytes();
    assert_refused(sp_spgemm(db, column, row, &(sp_options){.name = "A", .replace = true}, NULL),
                   SP_ERROR_MEMORY, "GB");
    ck_assert_uint_eq(stored_bytes(), before);
    assert_text(multiply(a, sp_by_name("A"), NULL), SAMPLE_SQUARED);
}
END_TEST

START_TEST(what_does_not_fit_beside_stored_matrices_is_refused_until_they_go) {
    sp_matrix filler = fill(97);
    sp_matrix column = upload_column(5, NULL), row = upload_ones(1, WIDTH, SP_F64, NULL);
    sp_host_matrix zeros = {.format = SP_DENSE, .type = SP_F64, .rows = 1500, .cols = WIDTH};
    zeros.values = allocate(zeros.rows * zeros.cols, sizeof(double));
    uint64_t before = stored_bytes();
    assert_refused(sp_spgemm(db, column, row, NULL, NULL), SP_ERROR_MEMORY, "MB");
    assert_refused(sp_upload(db, &zeros, NULL, NULL), SP_ERROR_MEMORY, "MB");
    ck_assert_uint_eq(stored_bytes(), before);

    assert_ok(sp_release(db, filler));
    assert_ok(sp_spgemm(db, column, row, NULL, NULL));
    assert_ok(sp_upload(db, &zeros, NULL, NULL));
    sp_host_free(&zeros);
}
END_TEST

START_TEST(derived_forms_make_room) {
    sp_matrix a = fill(8);
    int64_t rows = describe(a).rows;
    assert_ok(sp_open(db, sp_transposed(a), NULL, NULL));
    ck_assert_uint_gt(report().memory_derived, LIMIT / 100 * 7);

    sp_matrix filler = fill(87);
    ck_assert_uint_le(report().memory_used, LIMIT);
    ck_assert_int_eq(describe(a).derived_count, 0);
    assert_ok(sp_release(db, filler));
    assert_full_of(sp_transposed(a), WIDTH, rows, 1);
}
END_TEST

static void multiply_and_let_go(int number) {
    (void)number;
    assert_ok(sp_spgemm(db, sp_by_name("column"), sp_by_name("row"), NULL, NULL));
}

START_TEST(products_that_fit_only_one_at_a_time_take_turns) {
    upload_column(55, "column");
    upload_ones(1, WIDTH, SP_F64, "row");
    run_together(3, multiply_and_let_go);
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = server_suite("memory", &(TestServerOptions){.memory = "1G"});
    TCase *tests = server_case(suite, "memory");
    tcase_add_test(tests, many_products_with_a_small_result_fit);
    tcase_add_test(tests, a_result_that_cannot_fit_is_refused);
    tcase_add_test(tests, what_does_not_fit_beside_stored_matrices_is_refused_until_they_go);
    tcase_add_test(tests, derived_forms_make_room);
    tcase_add_test(tests, products_that_fit_only_one_at_a_time_take_turns);
    return suite;
}
