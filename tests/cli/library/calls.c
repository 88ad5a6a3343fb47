// What libspclient promises of itself, beyond what the command line can reach.
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/time.h>

#include "tests/cli/library/fixture.h"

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
    assert_fails(sp_open(db, a, &(sp_options){.type = SP_F32}, NULL), invalid, "sp_options.type");
    assert_fails(sp_convert(db, a, &(sp_options){.top = 1}, NULL), invalid, "sp_options.top");
    assert_fails(sp_convert(db, a, &(sp_options){.add = a}, NULL), invalid, "sp_options.add");
    assert_fails(sp_spmv(db, a, a, &(sp_options){.dry_run = true}, &a), invalid, "dry run");
    assert_fails(sp_spmm(db, a, a, &(sp_options){.alpha = SP_SCALAR(1, 0, {1})}, NULL), invalid,
                 "sp_scalar.reserved");
    assert_fails(sp_with_values(db, a, NULL, SP_F64, 1, NULL, NULL), invalid, "`values` is NULL");
    assert_fails(sp_with_values(db, a, "", SP_DEFAULT_TYPE, 1, NULL, NULL), invalid, "a type");
    assert_fails(sp_with_values(db, a, "", SP_F64, -1, NULL, NULL), invalid, "-1 values");
    assert_fails(sp_with_values(db, a, "", SP_F64, 0, &(sp_options){.block = 2}, NULL), invalid,
                 "sp_options.block");
    assert_fails(sp_spgemm(db, a, (sp_matrix){0}, NULL, NULL), invalid, "operand 2");
    assert_fails(sp_release(db, a), invalid, "sp_remove");
    assert_fails(sp_remove(db, (const char *[]){NULL}, 1), invalid, "NULL");
    assert_usable();
}
END_TEST

START_TEST(new_values_are_sent_in_their_own_type) {
    sp_matrix old, new;
    sp_info info;
    const float value = 2.5F;
    assert_ok(upload_number(7, NULL, &old));
    assert_ok(sp_with_values(db, old, &value, SP_F32, 1, NULL, &new));
    ck_assert_double_eq(download_number(new), value);
    ck_assert_double_eq(download_number(old), 7);
    assert_ok(sp_with_values(db, new, &value, SP_F32, 1,
                             &(sp_options){.type = SP_F16, .info = &info}, NULL));
    ck_assert_int_eq(info.type, SP_F16);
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
    connect_to_own_server(&doomed);
    ck_assert(test_server_stop(&doomed));
    for (int call = 0; call < 3; call++)
        assert_fails(sp_upload(db, &scalar, NULL, NULL), SP_ERROR_CONNECTION, "closed the");

    sp_disconnect(db);
    sp_status status = sp_connect(&(sp_connect_options){.address = doomed.address}, &db);
    assert_fails(status, SP_ERROR_NO_SERVER, doomed.address);
    assert_fails(sp_upload(db, &scalar, NULL, NULL), SP_ERROR_CONNECTION, "no server listens");
}
END_TEST

void add_call_tests(Suite *suite) {
    TCase *calls = add_connected_case(suite, "calls");
    tcase_add_test(calls, wrong_arguments_are_named);
    tcase_add_test(calls, new_values_are_sent_in_their_own_type);
    tcase_add_test(calls, an_oversized_request_is_not_sent);
    tcase_add_test(calls, signals_do_not_disturb_a_transfer);
    tcase_add_test(calls, a_lost_connection_keeps_saying_why);
#ifdef __SANITIZE_ADDRESS__
    puts("Skipped the download without memory: a sanitized program cannot run under a limit");
#else
    tcase_add_test(calls, a_download_without_memory_leaves_the_connection_usable);
#endif
}
