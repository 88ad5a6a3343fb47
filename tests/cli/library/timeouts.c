// Calls to a server that is stopped by a signal, so that they are sure to time out.
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/cli/library/fixture.h"

enum { BRIEF_MS = 30 };

static void freeze(const TestServer *own) {
    kill(own->pid, SIGSTOP);
    ck_assert_int_eq(waitpid(own->child, NULL, WUNTRACED), own->child);
    assert_ok(sp_set_timeout(db, BRIEF_MS));
}

static void thaw(const TestServer *own) {
    kill(own->pid, SIGCONT);
    assert_ok(sp_set_timeout(db, 0));
}

static uint64_t memory_used(void) {
    sp_server_info report;
    assert_ok(sp_report(db, &report));
    return report.memory_used - report.memory_derived;
}

START_TEST(late_replies_are_dropped_with_their_results) {
    TestServer own;
    connect_to_own_server(&own);
    sp_matrix number, square = {0};
    sp_host_matrix host;
    assert_ok(upload_number(7, NULL, &number));
    uint64_t before = memory_used();
    freeze(&own);
    assert_fails(sp_spgemm(db, number, number, NULL, &square), SP_ERROR_TIMEOUT, "within 30 ms");
    assert_fails(sp_download(db, number, &host), SP_ERROR_TIMEOUT, "within 30 ms");
    thaw(&own);
    ck_assert_double_eq(download_number(number), 7);
    ck_assert_uint_eq(memory_used(), before);
    ck_assert(!square.slot && !host.values);
    ck_assert(test_server_stop(&own));
}
END_TEST

START_TEST(a_pipeline_that_times_out_writes_no_more_outputs) {
    TestServer own;
    connect_to_own_server(&own);
    sp_info info = {0};
    freeze(&own);
    assert_ok(sp_pipeline_begin(db));
    assert_ok(upload_number(7, &(sp_options){.info = &info}, NULL));
    assert_fails(sp_pipeline_end(db), SP_ERROR_TIMEOUT, "did not answer");
    thaw(&own);
    assert_usable();
    ck_assert_uint_eq(info.handle, 0);
    ck_assert(test_server_stop(&own));
}
END_TEST

START_TEST(a_child_does_not_inherit_a_late_reply) {
    TestServer own;
    connect_to_own_server(&own);
    freeze(&own);
    assert_fails(upload_number(7, NULL, NULL), SP_ERROR_TIMEOUT, "did not answer");
    thaw(&own);
    pid_t child = fork();
    if (!child)
        _exit(upload_number(8, NULL, NULL));
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert(test_server_stop(&own));
    ck_assert_int_eq(status, 0);
}
END_TEST

START_TEST(half_an_upload_closes_the_connection) {
    TestServer own;
    connect_to_own_server(&own);
    sp_host_matrix column = large_column();
    freeze(&own);
    assert_ok(_i ? sp_pipeline_begin(db) : SP_OK);
    assert_ok(_i ? upload_number(7, NULL, NULL) : SP_OK);
    assert_fails(sp_upload(db, &column, NULL, NULL), SP_ERROR_TIMEOUT, "did not answer");
    thaw(&own);
    assert_fails(upload_number(7, NULL, NULL), SP_ERROR_CONNECTION, "did not answer");
    sp_host_free(&column);
    ck_assert(test_server_stop(&own));
}
END_TEST

START_TEST(connecting_times_out) {
    TestServer own;
    connect_to_own_server(&own);
    freeze(&own);
    sp_disconnect(db);
    assert_fails(sp_connect(&(sp_connect_options){.address = own.address, .timeout_ms = 30}, &db),
                 SP_ERROR_TIMEOUT, "within 30 ms");
    assert_fails(sp_set_timeout(db, -1), SP_ERROR_INVALID, "negative");
    thaw(&own);
    ck_assert(test_server_stop(&own));
}
END_TEST

void add_timeout_tests(Suite *suite) {
    TCase *tests = add_connected_case(suite, "timeouts");
    tcase_add_test(tests, late_replies_are_dropped_with_their_results);
    tcase_add_test(tests, a_pipeline_that_times_out_writes_no_more_outputs);
    tcase_add_test(tests, a_child_does_not_inherit_a_late_reply);
    tcase_add_loop_test(tests, half_an_upload_closes_the_connection, 0, 2);
    tcase_add_test(tests, connecting_times_out);
}
