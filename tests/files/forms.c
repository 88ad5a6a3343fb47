// Each kind of Matrix Market file, and each way to spell one.
#include "tests/files/fixture.h"

// What is read is checked by writing it out again; writing.c pins that text down on its own.
static void assert_reads_as(const char *text, const char *plain) {
    sp_host_matrix matrix = must_read_text(text);
    must_write("plain.mtx", &matrix, 1);
    assert_holds("plain.mtx", plain);
    sp_host_free(&matrix);
}

#define REAL_ARRAY BANNER("array real general")
#define COMPLEX_ARRAY BANNER("array complex general")

static const struct {
    const char *text, *plain;
} kinds[] = {
    {BANNER("coordinate double general") "2 2 1\n2 1 .5\n", GENERAL "2 2 1\n2 1 0.5\n"},
    {BANNER("coordinate integer general") "1 2 2\n1 2 -7\n1 1 3.0e+01\n",
     GENERAL "1 2 2\n1 2 -7\n1 1 30\n"},
    {BANNER("coordinate unsigned-integer general") "1 1 1\n1 1 7\n", GENERAL "1 1 1\n1 1 7\n"},
    {BANNER("coordinate pattern symmetric") "2 2 2\n2 1\n2 2\n",
     BANNER("coordinate real symmetric") "2 2 2\n2 1 1\n2 2 1\n"},
    {BANNER("coordinate complex hermitian") "2 2 1\n2 1 1. -2.\n",
     BANNER("coordinate complex hermitian") "2 2 1\n2 1 1 -2\n"},
    {BANNER("coordinate integer skew-symmetric") "2 2 1\n2 1 4\n",
     BANNER("coordinate real skew-symmetric") "2 2 1\n2 1 4\n"},
    {BANNER("coordinate pattern general") "0 0 0", GENERAL "0 0 0\n"},
    {"%%MatrixMarket vector coordinate real general\n4 1\n3 9\n", GENERAL "4 1 1\n3 1 9\n"},
    {"%%MatrixMarket vector coordinate pattern general\n4 1\n3\n", GENERAL "4 1 1\n3 1 1\n"},
    {"%%MatrixMarket vector array complex general\n1\n3 9\n", COMPLEX_ARRAY "1 1\n3 9\n"},
    {BANNER("array integer general") "1 2\n1\n2\n", REAL_ARRAY "1 2\n1\n2\n"},
    {BANNER("array real general") "3 0\n", REAL_ARRAY "3 0\n"},
    {BANNER("array real symmetric") "0 0\n", REAL_ARRAY "0 0\n"},
    {BANNER("array real symmetric") "3 3\n1\n2\n3\n4\n5\n6\n",
     REAL_ARRAY "3 3\n1\n2\n3\n2\n4\n5\n3\n5\n6\n"},
    {BANNER("array real skew-symmetric") "1 1\n", REAL_ARRAY "1 1\n0\n"},
    {BANNER("array real skew-symmetric") "3 3\n1\n2\n3\n",
     REAL_ARRAY "3 3\n0\n1\n2\n-1\n0\n3\n-2\n-3\n0\n"},
    {BANNER("array complex symmetric") "2 2\n1 2\n3 4\n5 6\n",
     COMPLEX_ARRAY "2 2\n1 2\n3 4\n3 4\n5 6\n"},
    {BANNER("array complex skew-symmetric") "2 2\n3 4\n",
     COMPLEX_ARRAY "2 2\n0 0\n3 4\n-3 -4\n0 0\n"},
    {BANNER("array complex hermitian") "2 2\n1 0\n3 4\n5 0\n",
     COMPLEX_ARRAY "2 2\n1 0\n3 4\n3 -4\n5 0\n"},
};

START_TEST(every_kind_is_read) {
    assert_reads_as(kinds[_i].text, kinds[_i].plain);
}
END_TEST

#define PLAIN GENERAL "2 3 2\n1 3 1.5\n2 1 -20\n"

static const char *const spellings[] = {
    "\xef\xbb\xbf" PLAIN,
    "\n  \n% made by a script\n" PLAIN,
    PLAIN "\n\n% the end",
    "%%MatrixMarket matrix coordinate real general\r\n2 3 2\r\n1 3 1.5\r\n2 1 -20\r\n",
    "%%MatrixMarket matrix coordinate real general\r2 3 2\r1 3 1.5\r2 1 -20\r",
    "%%MATRIXMARKET Matrix COORDINATE Real GENERAL\n2 3 2\n1 3 15E-1\n2 1 -2e1\n",
    "%MatrixMarket\tmatrix\tcoordinate\treal\tgeneral\t\n2\t3\t2\n1\t3\t1.5\n2\t1\t-20\t\n",
    "  " GENERAL "   2  3  2\n \t 1  3   1.5  \n   2  1 -20\n",
    GENERAL "%\n\n2 3 2 % sizes\n\n1 3 1.5% one\n  % caf\xc3\xa9\n \n2 1 -20 % two\n",
    GENERAL "+2 +3 +2\n+1 +3 +1.5\n2 1 -2e+1\n",
    GENERAL "2 3 2\n01 000000000000000000000003 01.50\n00000002 000000001 -20.\n",
    GENERAL "2 3 2\n1 3 0.15D+01\n2 1 -.2d2\n",
    GENERAL "2 3 2\n1 3 1.5\n2 1 -20",
    GENERAL "2 3 2\r\r\n1 3 1.5\n\r2 1 -20\r\n",
};

START_TEST(spelling_changes_nothing) {
    assert_reads_as(spellings[_i], PLAIN);
}
END_TEST

START_TEST(entries_stay_as_listed) {
    sp_host_matrix matrix = must_read_text(GENERAL "1 2 3\n1 2 2\n1 1 1\n1 2 5\n");
    ck_assert(matrix.format == SP_COO && matrix.type == SP_F64 && matrix.base == 1);
    ck_assert(matrix.rows == 1 && matrix.cols == 2 && matrix.nnz == 3 && matrix.index_bits == 32);
    const int32_t *rows = matrix.row_indices, *cols = matrix.col_indices;
    ck_assert(rows[0] == 1 && rows[1] == 1 && rows[2] == 1);
    ck_assert(cols[0] == 2 && cols[1] == 1 && cols[2] == 2);
    const double *values = matrix.values;
    ck_assert(values[0] == 2 && values[1] == 1 && values[2] == 5);
    sp_host_free(&matrix);
}
END_TEST

START_TEST(indices_widen_only_past_32_bits) {
    static const int64_t sizes[] = {99999999, 100000000, INT32_MAX, INT32_MAX + 1L, 1L << 62};
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        char text[256];
        snprintf(text, sizeof text, "%s1 %ld 1\n1 %ld 2\n", GENERAL, sizes[i], sizes[i]);
        sp_host_matrix matrix = must_read_text(text);
        ck_assert_int_eq(matrix.index_bits, sizes[i] > INT32_MAX ? 64 : 32);
        ck_assert_int_eq(index_at(matrix.col_indices, matrix.index_bits, 0), sizes[i]);
        sp_host_free(&matrix);
    }
}
END_TEST

START_TEST(a_large_triangle_is_expanded) {
    enum { N = 603 };
    FILE *file = create_file("a.mtx");
    fprintf(file, "%s%d %d\n", BANNER("array integer skew-symmetric"), N, N);
    for (int col = 0; col < N; col++)
        for (int row = col + 1; row < N; row++)
            fprintf(file, "%d\n", row * row - col * col);
    fclose(file);
    sp_host_matrix matrix = must_read("a.mtx", 3);
    for (int col = 0; col < N; col++)
        for (int row = 0; row < N; row++)
            if (value_at(matrix.values, SP_F64, host_position(&matrix, row, col)) !=
                row * row - col * col)
                ck_abort_msg("(%d, %d) is wrong", row, col);
    sp_host_free(&matrix);
}
END_TEST

START_TEST(an_entry_leads_to_its_line) {
    put_text("a.mtx", GENERAL "% c\n2 2 2\n\n1 1 1\r\n% c\n2 2 2");
    static const int64_t lines[] = {0, 5, 7, 0};
    for (int entry = 0; entry < COUNT_OF(lines); entry++)
        ck_assert_int_eq(spfile_line_of_entry("a.mtx", entry), lines[entry]);

    put_text("a.mtx", BANNER("array real skew-symmetric") "3 3\n1\n2\n3\n");
    static const int64_t mirrored[] = {0, 3, 4, 3, 0, 5, 4, 5, 0, 0};
    for (int k = 0; k < COUNT_OF(mirrored); k++)
        ck_assert_int_eq(spfile_line_of_entry("a.mtx", k + 1), mirrored[k]);
    ck_assert_int_eq(spfile_line_of_entry("absent.mtx", 1), 0);
}
END_TEST

void add_form_tests(Suite *suite) {
    TCase *tests = add_file_case(suite, "forms");
    tcase_add_loop_test(tests, every_kind_is_read, 0, COUNT_OF(kinds));
    tcase_add_loop_test(tests, spelling_changes_nothing, 0, COUNT_OF(spellings));
    tcase_add_test(tests, entries_stay_as_listed);
    tcase_add_test(tests, indices_widen_only_past_32_bits);
    tcase_add_test(tests, a_large_triangle_is_expanded);
    tcase_add_test(tests, an_entry_leads_to_its_line);
}
