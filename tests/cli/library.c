// What libspclient promises of itself, beyond what the command line can reach.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>

#include "tests/support/server.h"
#include "tests/support/suite.h"

// Larger than any socket's buffer, and than what malloc keeps in reserve.
enum { LARGE_ROWS = 8 << 20 };

static const double one = 1;
static const sp_host_matrix scalar = {
    .format = SP_DENSE, .type = SP_F64, .rows = 1, .cols = 1, .values = &one};

static TestServer server;
static sp_connection *db;

#define assert_ok(status) ck_assert_msg((status) == SP_OK, "%s", sp_error_message(db))

static void assert_fails(sp_status status, sp_status expected, const char *cause) {
    const char *message = sp_error_message(db);
    ck_assert_msg(status == expected && strstr(message, cause), "%s, not \"%s\": %s",
                  sp_status_name(status), cause, message);
}

static void assert_usable(void) {
    assert_ok(sp_upload(db, &scalar, NULL, NULL));
    ck_assert_str_eq(sp_error_message(db), "");
}

static void connect_to_server(void) {
    assert_ok(sp_connect(&(sp_connect_options){.address = server.address}, &db));
}

static void disconnect(void) {
    sp_disconnect(db);
}

static sp_host_matrix large_column(void) {
    double *values = malloc(LARGE_ROWS * sizeof *values);
    ck_assert_ptr_nonnull(values);
    for (int i = 0; i < LARGE_ROWS; i++)
        values[i] = i;
    return (sp_host_matrix){
        .format = SP_DENSE, .type = SP_F64, .rows = LARGE_ROWS, .cols = 1, .values = values};
}

START_TEST(wrong_arguments_are_named) {
    sp_host_matrix reserved = scalar, hollow = scalar;
    reserved.reserved[7] = 1;
    hollow.values = NULL;
    sp_matrix a = sp_by_name("a");
    const sp_status invalid = SP_ERROR_INVALID;
    assert_fails(sp_upload(db, NULL, NULL, NULL), invalid, "`host` is NULL");
    assert_fails(sp_upload(db, &hollow, NULL, NULL), invalid, "values is NULL");
    assert_fails(sp_upload(db, &reserved, NULL, NULL), invalid, "sp_host_matrix.reserved");
    assert_fails(sp_upload(db, &scalar, &(sp_options){.kernel = "k"}, NULL), invalid, "kernel");
    assert_fails(sp_upload(db, &scalar, &(sp_options){.name = ""}, NULL), invalid, "empty");
    assert_fails(sp_open(db, a, &(sp_options){.reserved[23] = 1}, NULL), invalid, "reserved");
    assert_fails(sp_spgemm(db, a, a, &(sp_options){.type = SP_F32}, NULL), invalid, "no use");
    assert_fails(sp_spgemm(db, a, (sp_matrix){0}, NULL, NULL), invalid, "operand 2");
    assert_fails(sp_release(db, a), invalid, "sp_remove");
    assert_fails(sp_remove(db, (const char *[]){NULL}, 1), invalid, "NULL");
    assert_usable();
}
END_TEST

START_TEST(an_oversized_request_is_not_sent) {
    static char name[2 << 20];
    memset(name, 'x', sizeof name - 1);
    assert_fails(sp_open(db, sp_by_name(name), NULL, NULL), SP_ERROR_LIMIT, "limit");
    assert_usable();
}
END_TEST

static void ignore(int signal) {
    (void)signal;
}

START_TEST(signals_do_not_disturb_a_transfer) {
    sp_host_matrix sent = large_column(), received;
    sp_matrix held;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{.tv_usec = 200}, {.tv_usec = 200}}, NULL);
    bool failed = sp_upload(db, &sent, NULL, &held) || sp_download(db, held, &received);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    ck_assert_msg(!failed, "%s", sp_error_message(db));
    ck_assert(memcmp(sent.values, received.values, LARGE_ROWS * sizeof(double)) == 0);
    sp_host_free(&sent);
    sp_host_free(&received);
}
END_TEST

#ifndef __SANITIZE_ADDRESS__
START_TEST(a_download_without_memory_leaves_the_connection_usable) {
    sp_host_matrix host = large_column();
    sp_matrix held;
    assert_ok(sp_upload(db, &host, NULL, &held));
    sp_host_free(&host);
    const rlim_t half = LARGE_ROWS * sizeof(double) / 2;
    ck_assert_int_eq(setrlimit(RLIMIT_DATA, &(struct rlimit){half, half}), 0);
    assert_fails(sp_download(db, held, &host), SP_ERROR_MEMORY, "this process has no memory");
    ck_assert_ptr_null(host.values);
    assert_usable();
}
END_TEST
#endif

START_TEST(a_lost_connection_keeps_saying_why) {
    TestServer doomed;
    test_server_start(&doomed, &(TestServerOptions){.backend = "cpu"});
    sp_disconnect(db);
    assert_ok(sp_connect(&(sp_connect_options){.address = doomed.address}, &db));
    ck_assert(test_server_stop(&doomed));
    for (int call = 0; call < 3; call++)
        assert_fails(sp_upload(db, &scalar, NULL, NULL), SP_ERROR_CONNECTION, "closed the");

    sp_disconnect(db);
    sp_status status = sp_connect(&(sp_connect_options){.address = doomed.address}, &db);
    assert_fails(status, SP_ERROR_NO_SERVER, doomed.address);
    assert_fails(sp_upload(db, &scalar, NULL, NULL), SP_ERROR_CONNECTION, "no server listens");
}
END_TEST

static bool stop_server(void) {
    return test_server_stop(&server);
}

Suite *make_suite(void) {
    test_server_start(&server, &(TestServerOptions){.backend = "cpu"});
    suite_finish_with(stop_server);
    Suite *suite = suite_create("library");
    TCase *calls = suite_add_case(suite, "calls");
    tcase_add_checked_fixture(calls, connect_to_server, disconnect);
    tcase_add_test(calls, wrong_arguments_are_named);
    tcase_add_test(calls, an_oversized_request_is_not_sent);
    tcase_add_test(calls, signals_do_not_disturb_a_transfer);
    tcase_add_test(calls, a_lost_connection_keeps_saying_why);
#ifdef __SANITIZE_ADDRESS__
    puts("Skipped the download without memory: a sanitized program cannot run under a limit");
#else
    tcase_add_test(calls, a_download_without_memory_leaves_the_connection_usable);
#endif
    return suite;
}
