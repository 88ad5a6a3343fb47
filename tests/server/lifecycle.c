// Starting and stopping. Each test has a CPU server of its own, which starts at once.
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/server/fixture.h"

enum { EXIT_USAGE = 2 };

static void start(TestServerOptions options) {
    options.backend = "cpu";
    test_server_start(&server, &options);
    db = connect_to(&server, NULL);
}

static void start_plain(void) {
    start((TestServerOptions){.tcp = true});
}

static void reconnect(void) {
    sp_disconnect(db);
    db = connect_to(&server, NULL);
}

static void stop(void) {
    sp_disconnect(db);
    ck_assert(test_server_stop(&server));
}

// The server must leave by itself or on the signal, cleanly. It is then started again.
static void assert_leaves(int signal) {
    ck_assert_int_eq(test_server_end(&server, signal), 0);
    ck_assert_int_ne(access(server.socket.text, F_OK), 0);
    test_server_restart(&server);
    reconnect();
}

// Runs a second server at a private address, with up to four more arguments.
static void assert_start_fails(const char *address, const char *const more[4], int status,
                               const char *words) {
    Path program = program_path("spserver"), log = path_join(server.directory.text, "log");
    const char *arguments[] = {program.text, "--backend", "cpu",   "--listen", address,
                               more[0],      more[1],     more[2], more[3],    NULL};
    pid_t second = process_start(arguments, log.text);
    for (Patience patience = {0}; !process_has_ended(second);)
        ck_assert_msg(keep_waiting(&patience), "it started, though it should say %s", words);
    int found = process_wait(second);

    char text[4096] = {0};
    FILE *file = fopen(log.text, "r");
    ck_assert(file && fread(text, 1, sizeof text - 1, file) > 0);
    fclose(file);
    ck_assert_msg(found == status && strstr(text, words), "status %d and \"%s\", not %d and \"%s\"",
                  found, text, status, words);
}

static const char *const nothing_more[4];

static Path spare_address(void) {
    Path address;
    snprintf(address.text, sizeof address.text, "%s-spare", server.address);
    return address;
}

START_TEST(the_socket_is_private) {
    struct stat status;
    ck_assert_int_eq(stat(server.socket.text, &status), 0);
    ck_assert_int_eq(status.st_mode & (S_IRWXG | S_IRWXO), 0);
}
END_TEST

START_TEST(it_starts_over_a_stale_socket) {
    test_server_end(&server, SIGKILL);
    ck_assert_int_eq(access(server.socket.text, F_OK), 0);
    assert_refused(sp_report(db, &(sp_server_info){0}), SP_ERROR_CONNECTION, "");
    test_server_restart(&server);
    reconnect();
    assert_text(upload_text(SAMPLE, SP_F64, NULL), SAMPLE);
}
END_TEST

START_TEST(it_does_not_displace_a_live_server) {
    upload_text(SAMPLE, SP_F64, &(sp_options){.name = "A"});
    assert_start_fails(server.address, nothing_more, EXIT_FAILURE, server.socket.text);
    Path tokens = path_join(server.directory.text, "tokens");
    assert_start_fails(server.tcp_address, (const char *[4]){"--tokens", tokens.text}, EXIT_FAILURE,
                       server.tcp_address);
    reconnect();
    assert_text(sp_by_name("A"), SAMPLE);
}
END_TEST

START_TEST(it_does_not_displace_a_file) {
    Path file = scratch_write(&server.directory, "socket-spare", "precious");
    assert_start_fails(spare_address().text, nothing_more, EXIT_FAILURE, file.text);
    struct stat status;
    ck_assert(stat(file.text, &status) == 0 && status.st_size == strlen("precious"));
}
END_TEST

START_TEST(a_signal_ends_it_cleanly) {
    upload_text(SAMPLE, SP_F64, &(sp_options){.name = "A"});
    assert_leaves(_i ? SIGINT : SIGTERM);
}
END_TEST

// Number 0 sends the signal, once it has seen the server at work.
static void work_until_the_end(int number) {
    sp_status status = SP_OK;
    for (int round = 0; !status; round++) {
        sp_matrix a = sp_by_name("A");
        sp_host_matrix host = {0};
        status = number % 2 ? sp_spgemm(db, a, a, NULL, NULL) : sp_download(db, a, &host);
        if (!status && host.values)
            status = sp_upload(db, &host, NULL, NULL);
        sp_host_free(&host);
        if (number == 0 && round == 5)
            kill(server.pid, SIGTERM);
    }
    ck_assert_msg(status == SP_ERROR_CONNECTION, "%s", sp_error_message(db));
}

START_TEST(a_signal_ends_it_cleanly_under_load) {
    upload_ones(200, 200, SP_F64, "A");
    run_together(6, work_until_the_end);
    assert_leaves(0);
}
END_TEST

START_TEST(only_its_own_user_may_stop_it) {
    sp_connection *guest;
    sp_connect_options options = {.address = _i ? server.tcp_address : server.address,
                                  .token = FIRST_TOKEN};
    assert_ok_on(guest, sp_connect(&options, &guest));
    ck_assert_int_eq(sp_stop(guest, NULL), SP_ERROR_DENIED);
    sp_disconnect(guest);

    sp_server_info last;
    assert_ok(sp_stop(db, &last));
    ck_assert_uint_eq(last.pid, server.pid);
    ck_assert_int_ne(access(server.socket.text, F_OK), 0);
    assert_leaves(0);
}
END_TEST

START_TEST(handles_and_temporary_names_do_not_repeat_after_a_restart) {
    sp_info before, after;
    upload_text("1", SP_F64, &(sp_options){.temporary = true, .info = &before});
    assert_leaves(SIGTERM);
    upload_text("2", SP_F64, &(sp_options){.temporary = true, .info = &after});
    ck_assert_str_ne(before.name, after.name);
    assert_refused(sp_open(db, sp_by_handle(before.handle), NULL, NULL), SP_ERROR_NOT_FOUND, "");
}
END_TEST

START_TEST(tcp_needs_a_right_token) {
    static const char *const wrong[] = {NULL, "", "first", (FIRST_TOKEN "0"), &FIRST_TOKEN[1]};
    for (int i = 0; i < COUNT_OF(wrong); i++) {
        sp_connection *guest;
        sp_connect_options options = {.address = server.tcp_address, .token = wrong[i]};
        ck_assert_int_eq(sp_connect(&options, &guest), SP_ERROR_DENIED);
        sp_disconnect(guest);
    }
}
END_TEST

START_TEST(tcp_needs_tokens_and_loopback) {
    char address[ADDRESS_TEXT_MAX];
    snprintf(address, sizeof address, "tcp:127.0.0.1:%d", free_port());
    assert_start_fails(address, nothing_more, EXIT_USAGE, "--tokens");
    snprintf(address, sizeof address, "tcp:0.0.0.0:%d", free_port());
    Path tokens = path_join(server.directory.text, "tokens");
    assert_start_fails(address, (const char *[4]){"--tokens", tokens.text}, EXIT_USAGE, "loopback");
}
END_TEST

START_TEST(a_bad_tokens_file_is_refused_with_its_line) {
    static const char *const bad[] = {"first " FIRST_TOKEN "\nsecond\n",
                                      "first " FIRST_TOKEN "\n1000 " SECOND_TOKEN "\n"};
    for (int i = 0; i < COUNT_OF(bad); i++) {
        Path tokens = scratch_write(&server.directory, "bad", bad[i]);
        assert_start_fails(spare_address().text, (const char *[4]){"--tokens", tokens.text},
                           EXIT_FAILURE, "bad:2");
    }
}
END_TEST

START_TEST(a_wrong_command_line_exits_with_2) {
    static const struct {
        const char *arguments[4], *words;
    } wrong[] = {
        {{"--colour"}, "--colour"},        {{"stray"}, "stray"},
        {{"--memory"}, "--memory"},        {{"--memory", "lots"}, "lots"},
        {{"--backend", "tpu"}, "tpu"},     {{"--device", "-1"}, "-1"},
        {{"--idle-exit", "soon"}, "soon"}, {{"--listen", "nowhere"}, "nowhere"},
    };
    for (int i = 0; i < COUNT_OF(wrong); i++)
        assert_start_fails(spare_address().text, wrong[i].arguments, EXIT_USAGE, wrong[i].words);
}
END_TEST

// Waiting twice the idle time can miss a fault on a slow machine, but cannot invent one.
START_TEST(it_leaves_when_idle_only_once_no_client_or_name_is_left) {
    start((TestServerOptions){.idle_exit = "1"});
    if (_i) {
        upload_text("1", SP_F64, &(sp_options){.name = "A"});
        sp_disconnect(db);
        db = NULL;
    }
    sleep(2);
    ck_assert(!process_has_ended(server.child));
    reconnect();
    remove_all_names(db);
    sp_disconnect(db);
    db = NULL;
    assert_leaves(0);
    stop();
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = suite_create("lifecycle");
    TCase *tests = suite_add_case(suite, "lifecycle");
    tcase_add_checked_fixture(tests, start_plain, stop);
    tcase_add_test(tests, the_socket_is_private);
    tcase_add_test(tests, it_starts_over_a_stale_socket);
    tcase_add_test(tests, it_does_not_displace_a_live_server);
    tcase_add_test(tests, it_does_not_displace_a_file);
    tcase_add_loop_test(tests, a_signal_ends_it_cleanly, 0, 2);
    tcase_add_loop_test(tests, a_signal_ends_it_cleanly_under_load, 0, 3);
    tcase_add_loop_test(tests, only_its_own_user_may_stop_it, 0, 2);
    tcase_add_test(tests, handles_and_temporary_names_do_not_repeat_after_a_restart);
    tcase_add_test(tests, tcp_needs_a_right_token);
    tcase_add_test(tests, tcp_needs_tokens_and_loopback);
    tcase_add_test(tests, a_bad_tokens_file_is_refused_with_its_line);
    tcase_add_test(tests, a_wrong_command_line_exits_with_2);
    tcase_add_loop_test(suite_add_case(suite, "idle"),
                        it_leaves_when_idle_only_once_no_client_or_name_is_left, 0, 2);
    return suite;
}
