// Any host matrix can be written.
#include <math.h>
#include <unistd.h>
#include <zlib.h>

#include "tests/files/fixture.h"
#include "tests/support/random.h"
#include "tests/support/reference.h"

#define CSR(...) \
    { .format = SP_CSR, .type = SP_F64, .rows = 3, .cols = 3, __VA_ARGS__ }
#define CSC(...)                                                                           \
    {                                                                                      \
        .format = SP_CSC, .type = SP_F64, .rows = 2, .cols = 3, .nnz = 3, .values = reals, \
        __VA_ARGS__                                                                        \
    }
#define COO(...) \
    { .format = SP_COO, .rows = 2, .cols = 2, .nnz = 1, __VA_ARGS__ }
#define DENSE(...) \
    { .format = SP_DENSE, .rows = 2, .cols = 2, __VA_ARGS__ }

static const double reals[] = {0.1, -2, 1e300, 4, 5};
static const float singles[] = {0.1F, -2, NAN, 4, 5};
static const int32_t zero[] = {0}, one[] = {1}, columns[] = {0, 2, 1, 0, 2};

static const struct {
    sp_host_matrix matrix;
    const char *text;
} exact[] = {
    {CSR(.nnz = 3, .offsets = (int32_t[]){0, 2, 2, 3}, .col_indices = columns, .values = reals),
     GENERAL "3 3 3\n1 1 0.1\n1 3 -2\n3 2 1e+300\n"},
    {CSR(.offsets = (int32_t[]){1, 1, 1, 1}, .base = 1), GENERAL "3 3 0\n"},
    {CSC(.offsets = (int32_t[]){0, 0, 2, 3}, .row_indices = (int32_t[]){0, 1, 0}),
     GENERAL "2 3 3\n1 2 0.1\n2 2 -2\n1 3 1e+300\n"},
    {COO(.type = SP_C64, .symmetry = SP_HERMITIAN, .row_indices = one, .col_indices = zero,
         .values = singles),
     BANNER("coordinate complex hermitian") "2 2 1\n2 1 0.1 -2\n"},
    {COO(.type = SP_F64, .symmetry = SP_HERMITIAN, .row_indices = one, .col_indices = zero,
         .values = reals),
     BANNER("coordinate real symmetric") "2 2 1\n2 1 0.1\n"},
    {DENSE(.type = SP_F32, .leading = 3, .values = singles),
     BANNER("array real general") "2 2\n0.1\n4\n-2\n5\n"},
    {{.format = SP_DENSE, .type = SP_C128, .cols = 3}, BANNER("array complex general") "0 3\n"},
};

START_TEST(the_text_is_plain) {
    must_write("a.mtx", &exact[_i].matrix, 0);
    assert_holds("a.mtx", exact[_i].text);
}
END_TEST

static const struct {
    sp_host_matrix matrix;
    const char *message;
} wrong[] = {
    {CSR(.nnz = 5, .offsets = (int32_t[]){0, 3, 2, 5}, .col_indices = columns, .values = reals),
     "a: the offsets fall at the end of row 1"},
    {CSR(.nnz = 5, .offsets = (int32_t[]){0, 2, 3, 6}, .col_indices = columns, .values = reals),
     "a: the offsets must run from 0 to 5"},
    {CSR(.nnz = 1, .offsets = (int32_t[]){0, 1, 1, 1}, .col_indices = (int32_t[]){3},
         .values = reals),
     "a: entry 1 is at (0, 3), outside a 3 x 3 matrix"},
    {COO(.type = SP_F64, .base = 1, .row_indices = zero, .col_indices = one, .values = reals),
     "a: entry 1 is at (0, 1), outside a 2 x 2 matrix based at 1"},
    {COO(.type = SP_F64, .col_indices = one, .values = reals),
     "a: sp_host_matrix.row_indices is NULL"},
    {CSC(.offsets = (int32_t[]){0, 3, 2, 3}, .row_indices = columns),
     "a: the offsets fall at the end of column 1"},
    {CSC(.offsets = (int32_t[]){0, 1, 2, 3}, .row_indices = columns),
     "a: entry 2 is at (2, 1), outside a 2 x 3 matrix"},
    {{.format = SP_BELL, .type = SP_F64, .block = 2}, "a: a bell matrix cannot be written"},
    {DENSE(.type = SP_F64, .leading = 1, .values = reals), "a: the leading dimension is 1"},
    {DENSE(.values = reals), "a: the values need a type"},
};

START_TEST(a_wrong_matrix_leaves_no_file) {
    spfile_error error;
    ck_assert_int_eq(spfile_write("a", &wrong[_i].matrix, NULL, &error), SP_ERROR_INVALID);
    assert_message(&error, wrong[_i].message);
    ck_assert_int_ne(access("a", F_OK), 0);
}
END_TEST

enum { ROWS = 301, COLS = 257 };

static const sp_host_matrix forms[] = {
    {.format = SP_CSR, .type = SP_F64},
    {.format = SP_CSR, .type = SP_C64, .offset_bits = 64, .base = 1},
    {.format = SP_CSR, .type = SP_F32, .index_bits = 64},
    {.format = SP_COO, .type = SP_C128, .index_bits = 64, .base = 1},
    {.format = SP_COO, .type = SP_F32},
    {.format = SP_CSC, .type = SP_BF16},
    {.format = SP_CSC, .type = SP_C64, .offset_bits = 64, .base = 1},
    {.format = SP_DENSE, .type = SP_F16, .leading = COLS + 1},
    {.format = SP_DENSE, .type = SP_F64},
    {.format = SP_DENSE, .type = SP_C64, .order = SP_ROW_ORDER, .leading = COLS + 3},
    {.format = SP_DENSE, .type = SP_C128, .order = SP_COL_ORDER, .leading = ROWS + 1},
    {.format = SP_DENSE, .type = SP_F32, .order = SP_COL_ORDER},
};

// Enough entries for several threads, runs of empty rows, and values that every type holds.
static Reference random_matrix(sp_type type) {
    Random random = {4};
    Reference matrix = {.rows = ROWS, .cols = COLS};
    for (int row = 0; row < ROWS; row++)
        for (int col = 0; col < COLS && row % 10 > 2; col++) {
            Value value = CMPLX((double)random_below(&random, 999) + 0.25, -col);
            if (random_below(&random, 8))
                reference_add(&matrix, row, col, value_round(value, type));
        }
    return matrix;
}

START_TEST(every_form_comes_back) {
    Reference expected = random_matrix(forms[_i].type);
    sp_host_matrix matrix = reference_to_host(&expected, forms[_i]);
    must_write("a.mtx", &matrix, 3);
    sp_host_matrix back = must_read("a.mtx", 0);
    if (back.format == SP_COO) { // which is in the order of the matrix's own format
        Reference sorted = reference_from_host(&back);
        sp_host_matrix in_rows =
            reference_to_host(&sorted, (sp_host_matrix){.format = SP_CSR, .type = back.type});
        sp_host_free(&back);
        reference_free(&sorted);
        back = in_rows;
    }
    assert_matches(&back, &expected);
    sp_host_free(&back);
    sp_host_free(&matrix);
    reference_free(&expected);
}
END_TEST

START_TEST(every_16_bit_value_is_written_exactly) {
    enum { VALUES = UINT16_MAX + 1 };
    sp_type type = _i ? SP_BF16 : SP_F16;
    static uint16_t bits[VALUES];
    for (int i = 0; i < VALUES; i++)
        bits[i] = i;
    must_write("a.mtx",
               &(sp_host_matrix){
                   .format = SP_DENSE, .type = type, .rows = VALUES, .cols = 1, .values = bits},
               0);
    sp_host_matrix back = must_read("a.mtx", 0);
    for (int i = 0; i < VALUES; i++) {
        double found = ((const double *)back.values)[i], expected = half_value(i, type);
        if (isnan(expected) ? !isnan(found)
                            : found != expected || !signbit(found) != !signbit(expected))
            ck_abort_msg("%#x came back as %g, not %g", i, found, expected);
    }
    sp_host_free(&back);
}
END_TEST

// Large enough that the writer prepares space ahead of itself, which must not stay in the file.
START_TEST(threads_and_gzip_change_no_text) {
    char *text = numbered_text(500000, "\n");
    size_t size = strlen(text), written;
    sp_host_matrix matrix = must_read_text(text);
    for (int threads = 1; threads < 10; threads += 4) {
        must_write("b.mtx", &matrix, threads);
        char *found = get_bytes("b.mtx", &written);
        ck_assert(written == size && !memcmp(found, text, size));
        free(found);
    }

    must_write("b.MTX.GZ", &matrix, 5);
    char *found = allocate(size + 1, 1);
    gzFile file = gzopen("b.MTX.GZ", "rb");
    ck_assert_int_eq(gzread(file, found, size + 1), size);
    ck_assert(!gzdirect(file) && !memcmp(found, text, size));
    ck_assert_int_eq(gzclose(file), Z_OK);
    free(found);
    free(text);
    sp_host_free(&matrix);
}
END_TEST

void add_writing_tests(Suite *suite) {
    TCase *tests = add_file_case(suite, "writing");
    tcase_add_loop_test(tests, the_text_is_plain, 0, COUNT_OF(exact));
    tcase_add_loop_test(tests, a_wrong_matrix_leaves_no_file, 0, COUNT_OF(wrong));
    tcase_add_loop_test(tests, every_form_comes_back, 0, COUNT_OF(forms));
    tcase_add_loop_test(tests, every_16_bit_value_is_written_exactly, 0, 2);
    tcase_add_test(tests, threads_and_gzip_change_no_text);
}
