// Files of many blocks. Neither the threads nor where a block ends may change a result or an error.
// Each text is read both as a file and, gzipped, as a stream.
#include "client_lib/files/text.h"
#include "tests/files/fixture.h"

static const int thread_counts[] = {1, 2, 7, 1000};
static const char *const paths[] = {"file", "gzip"};

static void put_both(const char *text) {
    put_text("file", text);
    remove("gzip");
    append_gzip("gzip", text, strlen(text));
}

static void assert_both_refused(sp_status status, int line, const char *cause) {
    for (int p = 0; p < COUNT_OF(paths); p++) {
        char start[256];
        snprintf(start, sizeof start, "%s:%d: %s", paths[p], line, cause);
        for (int t = 0; t < COUNT_OF(thread_counts); t++)
            assert_refused(paths[p], thread_counts[t], status, start);
    }
}

static const struct {
    const char *text;
    int lines;
} separators[] = {{"\n", 1}, {"\r\n", 1}, {"\r", 1}, {"\n  ", 1}, {"\r\n\r\n% 1 1 1\n", 3}};

START_TEST(threads_change_nothing) {
    enum { COUNT = 300000 }; // for arrays past the size of a huge page
    char *text = numbered_text(COUNT, separators[_i].text);
    put_both(text);
    for (int p = 0; p < COUNT_OF(paths); p++) {
        for (int t = 0; t < COUNT_OF(thread_counts); t++)
            assert_numbered(paths[p], thread_counts[t], COUNT);
        ck_assert_int_eq(spfile_line_of_entry(paths[p], COUNT),
                         3 + (COUNT - 1) * separators[_i].lines);
    }
    free(text);
}
END_TEST

START_TEST(the_first_error_is_given) {
    enum { COUNT = 100000, FIRST_BAD = 40000 };
    char *text = numbered_text(COUNT, separators[_i].text);
    for (char *point = strstr(text, " 40000.5"); *point; point++)
        if (*point == '.')
            *point = ',';
    put_both(text);
    assert_both_refused(SP_ERROR_FILE, 3 + FIRST_BAD * separators[_i].lines,
                        "the value \"40000,5\" is not a number");
    free(text);
}
END_TEST

START_TEST(a_wrong_count_is_found_far_in) {
    char *text = numbered_text(100000, "\n"), *count = strstr(text, " 100000\n") + 1;
    count[0] = '0';
    count[1] = '7';
    put_both(text);
    assert_both_refused(SP_ERROR_FILE, 70003, "more entries than the 70,000");
    count[0] = '1';
    put_both(text);
    assert_both_refused(SP_ERROR_FILE, 100002, "the file ends after 100,000 of the 170,000");
    free(text);
}
END_TEST

// A comment of `length` bytes, its percent sign among them, between two texts.
static void put_with_comment(const char *before, int length, const char *after) {
    char *text;
    ck_assert_int_gt(asprintf(&text, "%s%%%*s%s", before, length - 1, "", after), 0);
    put_both(text);
    free(text);
}

#define SIZES "2 1013 2\r\n"
#define ENTRIES "1 1 0.5\r\n2 2 1.5"

static const struct {
    const char *before, *after;
} comment_places[] = {
    {GENERAL, "\r\n" SIZES ENTRIES},
    {GENERAL SIZES, "\r\n" ENTRIES "\r\n"},
    {GENERAL SIZES, "\r" ENTRIES "\r"},
};

static void assert_two_entries_follow_comment(void) {
    for (int p = 0; p < COUNT_OF(paths); p++) {
        assert_numbered(paths[p], 3, 2);
        ck_assert_int_eq(spfile_line_of_entry(paths[p], 2), 5);
    }
}

// Slides each byte of the last lines, and the end of the file, over each place where a read ends.
START_TEST(a_boundary_may_fall_anywhere) {
    static const int boundaries[] = {TEXT_BLOCK_BYTES, TEXT_BLOCK_BYTES + TEXT_STEP_BYTES,
                                     TEXT_BLOCK_BYTES + 2 * TEXT_STEP_BYTES, 2 * TEXT_BLOCK_BYTES};
    const char *before = comment_places[_i].before, *after = comment_places[_i].after;
    for (int b = 0; b < COUNT_OF(boundaries); b++)
        for (int shift = -2; shift < (int)strlen(after) + 2; shift++) {
            put_with_comment(before, boundaries[b] - (int)strlen(before) - shift, after);
            assert_two_entries_follow_comment();
        }
}
END_TEST

START_TEST(lines_have_a_limit) {
    const char *before = comment_places[_i].before, *after = comment_places[_i].after;
    put_with_comment(before, TEXT_LINE_MAX, after);
    assert_two_entries_follow_comment();
    for (int excess = 1; excess < 4 * TEXT_LINE_MAX; excess *= 128) {
        put_with_comment(before, TEXT_LINE_MAX + excess, after);
        assert_both_refused(SP_ERROR_LIMIT, _i ? 3 : 2,
                            "the line is longer than the limit of 1 MiB");
    }
}
END_TEST

START_TEST(a_long_line_is_found_far_in) {
    char *text = numbered_text(100000, "\n");
    put_with_comment(text, 3 * TEXT_LINE_MAX, "\nmore\n");
    assert_both_refused(SP_ERROR_LIMIT, 100003, "the line is longer");
    free(text);
}
END_TEST

void add_block_tests(Suite *suite) {
    TCase *tests = add_file_case(suite, "blocks");
    tcase_add_loop_test(tests, threads_change_nothing, 0, COUNT_OF(separators));
    tcase_add_loop_test(tests, the_first_error_is_given, 0, COUNT_OF(separators));
    tcase_add_test(tests, a_wrong_count_is_found_far_in);
    tcase_add_loop_test(tests, a_boundary_may_fall_anywhere, 0, COUNT_OF(comment_places));
    tcase_add_loop_test(tests, lines_have_a_limit, 0, COUNT_OF(comment_places));
    tcase_add_test(tests, a_long_line_is_found_far_in);
}
