// A connection that a forked child inherits.
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/cli/library/fixture.h"

// A failed check ends a child with another status.
static void assert_child_passed(pid_t child) {
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
}

static void assert_squares_come_back(double first) {
    for (int i = 0; i < 200; i++) {
        sp_matrix number, square;
        assert_ok(upload_number(first + i, NULL, &number));
        assert_ok(sp_spgemm(db, number, number, NULL, &square));
        ck_assert_double_eq(download_number(square), (first + i) * (first + i));
    }
}

START_TEST(parent_and_child_call_at_once) {
    pid_t child = fork();
    assert_squares_come_back(child ? 1 : 1000);
    if (!child)
        _exit(0);
    assert_child_passed(child);
}
END_TEST

START_TEST(a_child_has_names_and_handles_and_frees_nothing) {
    sp_matrix held;
    sp_info info;
    assert_ok(upload_number(7, &(sp_options){.info = &info}, &held));
    assert_ok(upload_number(8, &(sp_options){.name = "forked", .replace = true}, NULL));
    pid_t child = fork();
    if (!child) {
        ck_assert_double_eq(download_number(sp_by_handle(info.handle)), 7);
        ck_assert_double_eq(download_number(sp_by_name("forked")), 8);
        assert_fails(sp_open(db, held, NULL, NULL), SP_ERROR_NOT_FOUND, "holds no matrix");
        assert_ok(sp_release(db, held));
        sp_disconnect(db);
        _exit(0);
    }
    assert_child_passed(child);
    ck_assert_double_eq(download_number(held), 7);
    assert_ok(sp_remove(db, (const char *[]){"forked"}, 1));
}
END_TEST

START_TEST(a_pipeline_is_answered_in_the_parent) {
    sp_matrix number;
    assert_ok(sp_pipeline_begin(db));
    assert_ok(upload_number(7, NULL, &number));
    pid_t child = fork();
    if (!child) {
        assert_fails(sp_pipeline_end(db), SP_ERROR_CONNECTION, "before the fork");
        assert_usable();
        _exit(0);
    }
    assert_child_passed(child);
    assert_ok(sp_pipeline_end(db));
    ck_assert_double_eq(download_number(number), 7);
}
END_TEST

// As a daemon does, the child gives the socket's number to a file of its own.
START_TEST(a_child_keeps_the_files_that_it_opened) {
    sp_disconnect(db);
    int number = open("/dev/null", O_RDONLY | O_CLOEXEC);
    close(number);
    connect_to_server();
    ck_assert_int_ne(fcntl(number, F_GETFD), -1);
    pid_t child = fork();
    if (!child) {
        ck_assert_int_eq(dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), number), number);
        assert_usable();
        char byte;
        ck_assert_int_eq(pread(number, &byte, 1, 0), 0);
        _exit(0);
    }
    assert_child_passed(child);
}
END_TEST

void add_fork_tests(Suite *suite) {
    TCase *tests = add_connected_case(suite, "forks");
    tcase_add_test(tests, parent_and_child_call_at_once);
    tcase_add_test(tests, a_child_has_names_and_handles_and_frees_nothing);
    tcase_add_test(tests, a_pipeline_is_answered_in_the_parent);
    tcase_add_test(tests, a_child_keeps_the_files_that_it_opened);
}
