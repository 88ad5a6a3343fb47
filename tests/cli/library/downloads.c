// The part of sp_download_as that is the library's own: gaps, and the caller's memory.
#include "tests/cli/library/fixture.h"
#include "tests/support/host.h"

enum { GAP = -7 };

static const double by_rows[] = {1, 2, 3, 4, 5, 6};

static sp_matrix upload_2_by_3(void) {
    sp_host_matrix host = {
        .format = SP_DENSE, .type = SP_F64, .rows = 2, .cols = 3, .values = by_rows};
    sp_matrix held;
    assert_ok(sp_upload(db, &host, NULL, &held));
    return held;
}

static void assert_values(const sp_host_matrix *host, const double *expected, int count) {
    for (int i = 0; i < count; i++)
        ck_assert_double_eq(creal(value_at(host->values, host->type, i)), expected[i]);
}

START_TEST(new_memory_has_zeros_in_its_gaps) {
    const double expected[] = {1, 2, 3, 0, 0, 4, 5, 6};
    sp_host_matrix host = {.leading = 5};
    assert_ok(sp_download_as(db, upload_2_by_3(), &host));
    ck_assert(host.rows == 2 && host.cols == 3 && host.leading == 5);
    assert_values(&host, expected, COUNT_OF(expected));
    sp_host_free(&host);
}
END_TEST

START_TEST(given_memory_keeps_its_gaps) {
    const double expected[] = {1, 4, GAP, 2, 5, GAP, 3, 6, GAP};
    float values[] = {0, 0, GAP, 0, 0, GAP, 0, 0, GAP};
    sp_host_matrix host = {.type = SP_F32,
                           .rows = 2,
                           .cols = 3,
                           .order = SP_COL_ORDER,
                           .leading = 3,
                           .values = values};
    assert_ok(sp_download_as(db, upload_2_by_3(), &host));
    ck_assert(host.format == SP_DENSE && host.values == values);
    assert_values(&host, expected, COUNT_OF(expected));
}
END_TEST

START_TEST(given_memory_is_in_row_order_by_default) {
    sp_matrix by_columns;
    double values[6];
    sp_host_matrix host = {.type = SP_F64, .rows = 2, .cols = 3, .values = values};
    assert_ok(sp_convert(db, upload_2_by_3(), &(sp_options){.order = SP_COL_ORDER}, &by_columns));
    assert_ok(sp_download_as(db, by_columns, &host));
    assert_values(&host, by_rows, COUNT_OF(by_rows));
}
END_TEST

START_TEST(widths_and_base_reach_the_server) {
    sp_matrix held;
    sp_host_matrix host = {.format = SP_CSC, .offset_bits = 64, .index_bits = 32, .base = 1};
    assert_ok(upload_number(3, NULL, &held));
    assert_ok(sp_download_as(db, held, &host));
    ck_assert(host.format == SP_CSC && host.offset_bits == 64 && host.index_bits == 32);
    ck_assert_int_eq(((const int64_t *)host.offsets)[1], 2);
    ck_assert_int_eq(*(const int32_t *)host.row_indices, 1);
    sp_host_free(&host);
}
END_TEST

static double untouched[6];

static const struct {
    sp_host_matrix host;
    sp_status status;
    const char *cause;
} refused[] = {
    {{.type = SP_F64, .rows = 3, .cols = 2, .values = untouched}, SP_ERROR_SHAPE, "is 2 x 3"},
    {{.rows = 2, .cols = 3, .values = untouched}, SP_ERROR_INVALID, "need a type"},
    {{.format = SP_CSR, .values = untouched}, SP_ERROR_INVALID, "only a dense matrix"},
    {{.leading = 2}, SP_ERROR_INVALID, "at least 3"},
    {{.leading = INT64_MAX}, SP_ERROR_LIMIT, "would take"},
    {{.symmetry = SP_SKEW}, SP_ERROR_INVALID, "whole"},
    {{.reserved[0] = 1}, SP_ERROR_INVALID, "reserved"},
};

START_TEST(a_refusal_changes_nothing) {
    sp_host_matrix host = refused[_i].host;
    assert_fails(sp_download_as(db, upload_2_by_3(), &host), refused[_i].status, refused[_i].cause);
    ck_assert(host.values == refused[_i].host.values && host.rows == refused[_i].host.rows);
    ck_assert_double_eq(untouched[0], 0);
    assert_usable();
}
END_TEST

void add_download_tests(Suite *suite) {
    TCase *tests = add_connected_case(suite, "downloads");
    tcase_add_test(tests, new_memory_has_zeros_in_its_gaps);
    tcase_add_test(tests, given_memory_keeps_its_gaps);
    tcase_add_test(tests, given_memory_is_in_row_order_by_default);
    tcase_add_test(tests, widths_and_base_reach_the_server);
    tcase_add_loop_test(tests, a_refusal_changes_nothing, 0, COUNT_OF(refused));
}
