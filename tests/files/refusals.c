// Damaged and foreign files: each gives its place and its cause.
#include <sys/resource.h>

#include "tests/files/fixture.h"
#include "tests/support/random.h"

#define ONE_ENTRY GENERAL "3 4 1\n"
#define ONE_INTEGER BANNER("array integer general") "1 1\n"

static const struct {
    const char *text, *message;
} damaged[] = {
    {"", "a: the file is empty"},
    {"\n \n", "a: expected a banner"},
    {"\n3 3 1\n1 1 1\n", "a:2: expected a banner"},
    {"%%MatrixMarked matrix coordinate real general\n1 1 0\n", "a:1: expected a banner"},
    {"%%MatrixMarket tensor array real general\n", "a:1: the banner's object is \"tensor\""},
    {BANNER("sparse real general"), "a:1: the banner's format is \"sparse\""},
    {BANNER("array text general"), "a:1: the banner's field is \"text\""},
    {BANNER("array real"), "a:1: the banner lacks the symmetry"},
    {BANNER("array real general base0"), "a:1: unexpected \"base0\""},
    {BANNER("array pattern general"), "a:1: an array lists values"},
    {BANNER("coordinate pattern skew-symmetric"), "a:1: a pattern has no signs"},
    {"%%MatrixMarket vector array real symmetric\n1\n1\n", "a:1: a vector cannot be symmetric"},

    {GENERAL "% only\n", "a:2: the file ends before the size line"},
    {GENERAL "3 three 1\n1 1 1\n", "a:2: the column count is \"three\""},
    {GENERAL "-3 3 1\n1 1 1\n", "a:2: the row count is \"-3\""},
    {GENERAL "3 3\n1 1 1\n", "a:2: the size line lacks the entry count"},
    {GENERAL "3 3 1 1\n", "a:2: unexpected \"1\" after the entry count"},
    {BANNER("array real general") "1 1 1\n1\n", "a:2: unexpected \"1\" after the column count"},
    {BANNER("coordinate real symmetric") "2 3 0\n", "a:2: a symmetric matrix must be square"},
    {BANNER("array real hermitian") "3 2\n", "a:2: a hermitian matrix must be square"},

    {GENERAL "3 3 4\n1 1 1\n2 2 2\n", "a:4: the file ends after 2 of the 4 entries that line 2"},
    {ONE_ENTRY "1 1 1\n\n2 2 2\n", "a:5: more entries than the 1 that line 2 declares"},
    {GENERAL "3 3 0\n1 1 1\n", "a:3: more entries than the 0"},
    {ONE_ENTRY "0 1 1\n", "a:3: the row index is \"0\", but indices start at 1"},
    {ONE_ENTRY "1 -1 1\n", "a:3: the column index is \"-1\", but indices start at 1"},
    {ONE_ENTRY "4 1 1\n", "a:3: the row index \"4\" is past the last row, 3"},
    {ONE_ENTRY "1 5 1\n", "a:3: the column index \"5\" is past the last column, 4"},
    {ONE_ENTRY "4294967297 1 1\n", "a:3: the row index \"4294967297\" is past"},
    {ONE_ENTRY "18446744073709551617 1 1\n", "a:3: the row index \"18446744073709551617\" is past"},
    {ONE_ENTRY "1 1.5 1\n", "a:3: the column index \"1.5\" is not a whole number"},
    {ONE_ENTRY "1,1,1\n", "a:3: the row index \"1,1,1\" is not a whole number"},
    {ONE_ENTRY "1", "a:3: a field is missing: by the banner, an entry is ROW COLUMN VALUE"},
    {ONE_ENTRY "1 1\n1\n", "a:3: a field is missing"},
    {ONE_ENTRY "1 1 1 2\n", "a:3: extra field \"2\""},
    {BANNER("coordinate pattern general") "1 1 1\n1 1 5\n", "a:3: extra field \"5\""},
    {BANNER("array complex general") "1 1\n5\n",
     "a:3: a field is missing: by the banner, an entry is REAL IMAGINARY"},

    {ONE_ENTRY "1 1 1,5\n", "a:3: the value \"1,5\" is not a number"},
    {ONE_ENTRY "1 1 1e\n", "a:3: the value \"1e\" is not a number"},
    {ONE_ENTRY "1 1 1d\n", "a:3: the value \"1d\" is not a number"},
    {ONE_ENTRY "1 1 +-1\n", "a:3: the value \"+-1\" is not a number"},
    {ONE_ENTRY "1 1 +\n", "a:3: the value \"+\" is not a number"},
    {ONE_ENTRY "1 1 0x1p-9999\n", "a:3: the value \"0x1p-9999\" is not a number"},
    {ONE_ENTRY "1 1 infx\n", "a:3: the value \"infx\" is not a number"},
    {ONE_ENTRY "1 1 1.8e308\n", "a:3: the value \"1.8e308\" is too large for f64"},
    {ONE_ENTRY "1 1 -1D999\n", "a:3: the value \"-1D999\" is too large for f64"},
    {ONE_ENTRY "1 1 \x1b[2J\xc2\x9b\n", "a:3: the value \"\\x1b[2J\\xc2\\x9b\" is not a number"},
    {ONE_INTEGER "1.5\n", "a:3: the value \"1.5\" is not an integer"},
    {ONE_INTEGER "nan\n", "a:3: the value \"nan\" is not an integer"},
    {ONE_INTEGER "-9007199254740993\n",
     "a:3: the value \"-9007199254740993\" would be rounded as f64; to allow that, give --type"},

    {"version https://git-lfs.github.com/spec/v1\n", "a: this is a Git LFS pointer"},
    {"\xff\xfe%", "a: this is UTF-16"},
    {"\xfe\xff", "a: this is UTF-16"},
    {"BZh91AY&SY", "a: this is bzip2 data"},
    {"\3757zXZ", "a: this is xz data"},
    {"\x28\xb5\x2f\xfd", "a: this is zstd data"},
    {"PK\3\4", "a: this is a zip"},
};

START_TEST(damage_is_named) {
    put_text("a", damaged[_i].text);
    assert_refused("a", 0, SP_ERROR_FILE, damaged[_i].message);
}
END_TEST

START_TEST(binary_files_are_named) {
    put_bytes("a", "%\0%\0M\0", 6);
    assert_refused("a", 0, SP_ERROR_FILE, "a: this is binary data or UTF-16");
    char tar[1024] = "a.mtx";
    memcpy(tar + 257, "ustar", sizeof "ustar");
    append_gzip("b", tar, sizeof tar);
    assert_refused("b", 0, SP_ERROR_FILE, "b: this is a tar archive");
}
END_TEST

START_TEST(sizes_have_limits) {
    put_text("a", GENERAL "4611686018427387905 1 0\n");
    assert_refused("a", 0, SP_ERROR_LIMIT, "a:2: the row count is \"4611686018427387905\", past");
    put_text("a", BANNER("array real general") "4294967296 4294967296\n");
    assert_refused("a", 0, SP_ERROR_LIMIT, "a:2: a 4294967296 x 4294967296 array is past");
}
END_TEST

static long peak_kib(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

// One claim could be met, at 4 GB, and the other could not.
START_TEST(a_claim_allocates_nothing) {
    long before = peak_kib();
    put_text("a", GENERAL "9 9 250000000\n1 1 1\n");
    assert_refused("a", 0, SP_ERROR_FILE, "a:3: the file ends after 1 of the 250,000,000 entries");
    put_text("a", BANNER("array real symmetric") "2000000000 2000000000\n1\n");
    assert_refused("a", 0, SP_ERROR_FILE, "a:3: the file ends after 1 of");
    ck_assert_int_lt(peak_kib() - before, 64 << 10);
}
END_TEST

START_TEST(paths_are_explained_safely) {
    assert_refused(".", 0, SP_ERROR_FILE, ".: cannot read: Is a directory");
    assert_refused("caf\xc3\xa9\x1b\xc2\x9b\xff", 0, SP_ERROR_FILE,
                   "caf\xc3\xa9\\x1b\\xc2\\x9b\\xff: cannot open: No such file");
    char path[3000] = "";
    memset(path, '\1', sizeof path - 1);
    spfile_error error;
    ck_assert_int_eq(spfile_read(path, NULL, &(sp_host_matrix){0}, &error), SP_ERROR_FILE);
    ck_assert_ptr_nonnull(strstr(error.message, "...: cannot open: File name too long"));
}
END_TEST

START_TEST(wrong_arguments_are_refused) {
    put_text("a", GENERAL "0 0 0\n");
    sp_host_matrix matrix;
    const spfile_read_options wrong[] = {{.threads = -1}, {.type = 99}, {.reserved[15] = 1}};
    for (int i = 0; i < COUNT_OF(wrong); i++)
        ck_assert_int_eq(spfile_read("a", &wrong[i], &matrix, NULL), SP_ERROR_INVALID);
    ck_assert_int_eq(spfile_read(NULL, NULL, &matrix, &(spfile_error){0}), SP_ERROR_INVALID);
    ck_assert_int_eq(spfile_read("a", NULL, NULL, NULL), SP_ERROR_INVALID);
    ck_assert_int_eq(spfile_read("a", NULL, &matrix, NULL), SP_OK);
}
END_TEST

static void assert_sound_or_explained(const char *path) {
    sp_host_matrix matrix;
    spfile_error error;
    if (spfile_read(path, NULL, &matrix, &error)) {
        for (const char *c = error.message; *c; c++)
            if (*c < ' ' || *c > '~')
                ck_abort_msg("the message has byte %d", *c);
        return;
    }
    must_write("/dev/null", &matrix, 1); // which checks every index
    sp_host_free(&matrix);
}

START_TEST(mutations_are_sound_or_explained) {
    static const char bytes[] = "0123456789 \t\r\n%+-.eDn(\x1b\xff";
    Random random = {1};
    for (int round = 0; round < 2000; round++) {
        char text[] =
            BANNER("coordinate complex general") "9 12 3\n1 2 .5 -1e3\n9 12 nan(0x1) 2D1\n"
                                                 "% c\n3 3 1e-400 inf\n";
        int start = round % 8 ? (int)strcspn(text, "\n") : 0;
        for (int changes = 1 + round % 3; changes--;)
            text[start + random_below(&random, COUNT_OF(text) - 1 - start)] =
                bytes[random_below(&random, sizeof bytes)];
        put_bytes("a", text, sizeof text - 1 - (round % 5 ? 0 : random_below(&random, 40)));
        assert_sound_or_explained("a");
        remove("a");
    }
}
END_TEST

void add_refusal_tests(Suite *suite) {
    TCase *tests = add_file_case(suite, "refusals");
    tcase_add_loop_test(tests, damage_is_named, 0, COUNT_OF(damaged));
    tcase_add_test(tests, binary_files_are_named);
    tcase_add_test(tests, sizes_have_limits);
    tcase_add_test(tests, a_claim_allocates_nothing);
    tcase_add_test(tests, paths_are_explained_safely);
    tcase_add_test(tests, wrong_arguments_are_refused);
    tcase_add_test(tests, mutations_are_sound_or_explained);
}
