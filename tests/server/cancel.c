// Stopping a product that would take hours, in blocks of rows that a small budget keeps short.
#include <unistd.h>

#include "tests/server/fixture.h"

enum { SIDE = 1 << 22 };

static sp_matrix sparse_ones(int64_t rows, int64_t cols) {
    sp_matrix dense = upload_ones(rows, cols, SP_F32, NULL);
    sp_matrix sparse = convert(dense, (sp_options){.format = SP_CSR});
    release(dense);
    return sparse;
}

static sp_status multiply_for_hours(sp_matrix column, sp_matrix row) {
    return sp_spgemm(db, column, row, &(sp_options){.min = SP_SCALAR(2), .name = "never"}, NULL);
}

START_TEST(a_timeout_stops_the_product) {
    sp_matrix column = sparse_ones(SIDE, 1), row = sparse_ones(1, SIDE);
    uint64_t before = stored_bytes();
    assert_ok(sp_set_timeout(db, 200));
    assert_refused(multiply_for_hours(column, row), SP_ERROR_TIMEOUT, "did not answer");
    assert_ok(sp_set_timeout(db, 0));
    ck_assert_uint_eq(stored_bytes(), before);
    assert_refused(sp_open(db, sp_by_name("never"), NULL, NULL), SP_ERROR_NOT_FOUND, "never");
    assert_text(multiply(row, column, NULL), "4194304");
}
END_TEST

START_TEST(a_dropped_connection_stops_the_product) {
    sp_matrix column = sparse_ones(SIDE, 1), row = sparse_ones(1, SIDE);
    uint64_t before = stored_bytes();
    assert_ok(sp_pipeline_begin(db));
    assert_ok(multiply_for_hours(column, row));
    sp_connection *busy = db;
    db = connect_to(&server, NULL);
    while (stored_bytes() == before)
        usleep(1000);
    sp_disconnect(busy);
    await_stored_bytes(0);
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = server_suite("cancel", &(TestServerOptions){.memory = "512M"});
    TCase *tests = server_case(suite, "cancel");
    tcase_add_test(tests, a_timeout_stops_the_product);
    tcase_add_test(tests, a_dropped_connection_stops_the_product);
    return suite;
}
