// Public files, from many writers, give the verdicts and figures of their expected.tsv.
#include <string.h>

#include <spfile.h>

#include "tests/support/expected.h"
#include "tests/support/suite.h"

static ExpectedTable formats, real;

static void assert_verdict(const Expected *expected) {
    sp_host_matrix matrix;
    spfile_error error;
    sp_status status = spfile_read(expected->path.text, NULL, &matrix, &error);
    ck_assert_msg((status == SP_OK) == expected->ok, "%s: %s", expected->file,
                  status ? error.message : "it should be refused");
    if (expected->ok)
        assert_figures(&matrix, expected);
    else
        ck_assert_ptr_nonnull(strstr(error.message, expected->file));
    sp_host_free(&matrix);
}

START_TEST(format_file) {
    assert_verdict(&formats.rows[_i]);
}
END_TEST

START_TEST(real_matrix) {
    assert_verdict(&real.rows[_i]);
}
END_TEST

Suite *make_suite(void) {
    formats = expected_read("formats");
    real = expected_read("real");
    Suite *suite = suite_create("public_files");
    expected_add_tests(suite_add_case(suite, "formats"), format_file, &formats);
    expected_add_tests(suite_add_case(suite, "real"), real_matrix, &real);
    return suite;
}
