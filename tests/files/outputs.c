// A file appears whole or not at all, and what is not a file is written to, never replaced.
#include <dirent.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/files/fixture.h"

static const sp_host_matrix seven = {
    .format = SP_DENSE, .type = SP_F64, .rows = 1, .cols = 1, .values = (double[]){7}};
#define SEVEN BANNER("array real general") "1 1\n7\n"

static const spfile_write_options replace = {.replace = true, .threads = 4};

static int count_files(void) {
    DIR *directory = opendir(".");
    ck_assert_ptr_nonnull(directory);
    int count = -2;
    while (readdir(directory))
        count++;
    closedir(directory);
    return count;
}

static mode_t mode_of(const char *path) {
    struct stat status;
    ck_assert_int_eq(lstat(path, &status), 0);
    return status.st_mode;
}

static void assert_both_refuse(const char *path, const spfile_write_options *options,
                               sp_status status, const char *start) {
    spfile_error error;
    ck_assert_int_eq(spfile_check_output(path, options, &error), status);
    assert_message(&error, start);
    ck_assert_int_eq(spfile_write(path, &seven, options, &error), status);
    assert_message(&error, start);
}

START_TEST(a_new_file_is_all_that_appears) {
    umask(027);
    ck_assert_int_eq(spfile_check_output("a", NULL, NULL), SP_OK);
    ck_assert_int_eq(count_files(), 0);
    ck_assert_int_eq(spfile_write("a", &seven, NULL, NULL), SP_OK);
    assert_holds("a", SEVEN);
    ck_assert_int_eq(mode_of("a"), S_IFREG | 0640);
    ck_assert_int_eq(count_files(), 1);
}
END_TEST

START_TEST(only_replace_overwrites) {
    put_text("a", "precious");
    ck_assert_int_eq(chmod("a", 0660), 0);
    assert_both_refuse("a", NULL, SP_ERROR_EXISTS, "a: the file exists");
    ck_assert_int_eq(spfile_check_output("a", &replace, NULL), SP_OK);
    assert_holds("a", "precious");
    must_write("a", &seven, 0);
    assert_holds("a", SEVEN);
    ck_assert_int_eq(mode_of("a"), S_IFREG | 0660);
    ck_assert_int_eq(count_files(), 1);
}
END_TEST

START_TEST(links_are_followed_and_kept) {
    ck_assert(!mkdir("in", 0700) && !symlink("../real", "in/link") && !symlink("in/link", "a"));
    ck_assert_int_eq(spfile_write("a", &seven, NULL, NULL), SP_OK);
    assert_both_refuse("a", NULL, SP_ERROR_EXISTS, "a: the file exists");
    must_write("a", &seven, 0);
    assert_holds("real", SEVEN);
    ck_assert(S_ISLNK(mode_of("a")) && S_ISLNK(mode_of("in/link")));
}
END_TEST

START_TEST(a_hopeless_path_is_found_first) {
    ck_assert(!mkdir("in", 0700) && !symlink("loop", "loop"));
    assert_both_refuse("in", &replace, SP_ERROR_FILE, "in: cannot write: Is a directory");
    assert_both_refuse("no/a", NULL, SP_ERROR_FILE, "no/a: cannot create the file: No such file");
    assert_both_refuse("loop", &replace, SP_ERROR_FILE, "loop: cannot write: Too many levels");
    assert_both_refuse("", NULL, SP_ERROR_FILE, "\"\": cannot write: No such file");
    assert_both_refuse("a.npz", NULL, SP_ERROR_INVALID, "a.npz: cannot write a zip or .npz");
    assert_both_refuse("a.mtx.zst", NULL, SP_ERROR_INVALID, "a.mtx.zst: cannot write zstd data");
    ck_assert_int_eq(count_files(), 2);
}
END_TEST

// A limit on file size fails a write part of the way through, as a full disk does.
START_TEST(a_failed_write_keeps_the_old_file) {
    char *text = numbered_text(200000, "\n");
    sp_host_matrix matrix = must_read_text(text);
    put_text("a.mtx", "precious");
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){3 << 20, limit.rlim_max}), 0);
    spfile_error error;
    ck_assert_int_eq(spfile_write("a.mtx", &matrix, &replace, &error), SP_ERROR_FILE);
    assert_message(&error, "a.mtx: cannot write: File too large");
    assert_holds("a.mtx", "precious");
    ck_assert_int_eq(count_files(), 1);
    sp_host_free(&matrix);
    free(text);
}
END_TEST

START_TEST(a_full_device_is_an_error) {
    spfile_error error;
    ck_assert_int_eq(spfile_write("/dev/full", &seven, NULL, &error), SP_ERROR_FILE);
    assert_message(&error, "/dev/full: cannot write: No space left on device");
}
END_TEST

START_TEST(a_fifo_is_written_to) {
    ck_assert_int_eq(mkfifo("fifo", 0600), 0);
    ck_assert_int_eq(spfile_check_output("fifo", NULL, NULL), SP_OK); // with no reader yet
    int reader = open("fifo", O_RDONLY | O_NONBLOCK);
    must_write("fifo", &seven, 0);
    char text[256] = "";
    ck_assert_int_gt(read(reader, text, sizeof text - 1), 0);
    ck_assert_str_eq(text, SEVEN);
    ck_assert(S_ISFIFO(mode_of("fifo")));
}
END_TEST

START_TEST(standard_output_may_be_a_file) {
    char *text = numbered_text(100000, "\n");
    sp_host_matrix matrix = must_read_text(text);
    int saved = dup(STDOUT_FILENO);
    dup2(open("out", O_WRONLY | O_CREAT, 0600), STDOUT_FILENO);
    dprintf(STDOUT_FILENO, "%% before\n");
    ck_assert_int_eq(spfile_write("/dev/stdout", &matrix, NULL, NULL), SP_OK);
    dprintf(STDOUT_FILENO, "%% after\n");
    dup2(saved, STDOUT_FILENO);
    assert_numbered("out", 0, 100000);
    ck_assert_int_eq(spfile_line_of_entry("out", 1), 4);
    sp_host_free(&matrix);
    free(text);
}
END_TEST

START_TEST(a_closed_pipe_is_an_error_not_a_signal) {
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    ck_assert_int_eq(spfile_check_output(path, NULL, NULL), SP_ERROR_FILE); // the wrong end
    close(ends[0]);
    snprintf(path, sizeof path, "/dev/fd/%d", ends[1]);
    spfile_error error;
    ck_assert_int_eq(spfile_write(path, &seven, NULL, &error), SP_ERROR_FILE);
    ck_assert_ptr_nonnull(strstr(error.message, "cannot write: Broken pipe"));
}
END_TEST

void add_output_tests(Suite *suite) {
    TCase *tests = add_file_case(suite, "outputs");
    tcase_add_test(tests, a_new_file_is_all_that_appears);
    tcase_add_test(tests, only_replace_overwrites);
    tcase_add_test(tests, links_are_followed_and_kept);
    tcase_add_test(tests, a_hopeless_path_is_found_first);
    tcase_add_test(tests, a_failed_write_keeps_the_old_file);
    tcase_add_test(tests, a_full_device_is_an_error);
    tcase_add_test(tests, a_fifo_is_written_to);
    tcase_add_test(tests, standard_output_may_be_a_file);
    tcase_add_test(tests, a_closed_pipe_is_an_error_not_a_signal);
}
