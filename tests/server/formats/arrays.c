// The arrays of each format, written out, and what becomes of untidy ones.
#include <math.h>

#include "tests/server/formats/cases.h"

#define PICTURE "1 2 . . 3; . 4 . . .; . . 5 . ."

#define INDICES(...) ((const int32_t[]){__VA_ARGS__})
#define VALUES(...) ((const double[]){__VA_ARGS__})
#define ARRAYS_OF(name) .format = SP_##name, .type = SP_F64, .rows = 3, .cols = 5

// clang-format off
static const sp_host_matrix tidy[] = {
    {ARRAYS_OF(CSR), .nnz = 5, .offsets = INDICES(0, 3, 4, 5),
     .col_indices = INDICES(0, 1, 4, 1, 2), .values = VALUES(1, 2, 3, 4, 5)},
    {ARRAYS_OF(CSC), .nnz = 5, .offsets = INDICES(0, 1, 3, 4, 4, 5),
     .row_indices = INDICES(0, 0, 1, 2, 0), .values = VALUES(1, 2, 4, 5, 3)},
    {ARRAYS_OF(COO), .nnz = 5, .row_indices = INDICES(0, 0, 0, 1, 2),
     .col_indices = INDICES(0, 1, 4, 1, 2), .values = VALUES(1, 2, 3, 4, 5)},
    {ARRAYS_OF(BSR), .block = 2, .nnz = 3, .offsets = INDICES(0, 2, 3),
     .col_indices = INDICES(0, 2, 1), .values = VALUES(1, 2, 0, 4,  3, 0, 0, 0,  5, 0, 0, 0)},
    {ARRAYS_OF(BELL), .block = 2, .ell_cols = 4, .col_indices = INDICES(0, 2, 1, -1),
     .values = VALUES(1, 2, 3, 0,  0, 4, 0, 0,  5, 0, 0, 0,  0, 0, 0, 0)},
    {ARRAYS_OF(SELL), .block = 2, .nnz = 8, .offsets = INDICES(0, 6, 8),
     .col_indices = INDICES(0, 1, 1, -1, 4, -1,  2, -1), .values = VALUES(1, 4, 2, 0, 3, 0,  5, 0)},
};

static const struct {
    sp_host_matrix given;
    int becomes;
} untidy[] = {
    // Blocks in column order, with NaN beyond the shape.
    {{ARRAYS_OF(BSR), .block = 2, .order = SP_COL_ORDER, .nnz = 3, .offsets = INDICES(0, 2, 3),
      .col_indices = INDICES(0, 2, 1),
      .values = VALUES(1, 0, 2, 4,  3, 0, NAN, 9,  5, NAN, 0, 9)}, 3},
    // Unsorted and repeated blocks, based at 1.
    {{ARRAYS_OF(BSR), .block = 2, .base = 1, .nnz = 4, .offsets = INDICES(1, 4, 5),
      .col_indices = INDICES(1, 3, 1, 2),
      .values = VALUES(1, 1, 7, 0,  3, 0, 0, 0,  0, 1, -7, 4,  5, 0, 0, 0)}, 3},
    // Unsorted, with padding first and in the middle.
    {{ARRAYS_OF(BELL), .block = 2, .ell_cols = 6, .col_indices = INDICES(2, -1, 0,  -1, -1, 1),
      .values = VALUES(3, 9, NAN, 9, 1, 2,  0, 9, 9, 9, 0, 4,  9, 9, 9, NAN, 5, 0,
                       9, 9, 9, 9, 9, 9)}, 4},
    {{ARRAYS_OF(SELL), .block = 2, .nnz = 14, .offsets = INDICES(0, 10, 14),
      .col_indices = INDICES(4, -1, -1, 1, 0, -1, 1, -1, 4, -1,  -1, -1, 2, -1),
      .values = VALUES(1, NAN, 9, 4, 1, 9, 2, 9, 2, 9,  NAN, 9, 5, 9)}, 5},
};
// clang-format on

static void assert_same_array(const void *found, const void *wanted, size_t bytes) {
    if (wanted)
        ck_assert_mem_eq(found, wanted, bytes);
}

static void assert_arrays(sp_matrix matrix, const sp_host_matrix *wanted) {
    sp_host_matrix found = download(matrix);
    ck_assert_int_eq(found.format, wanted->format);
    ck_assert_int_eq(found.block, wanted->block);
    ck_assert_int_eq(found.ell_cols, wanted->ell_cols);
    ck_assert_int_eq(host_index_count(&found), host_index_count(wanted));
    size_t index_bytes = host_index_count(wanted) * sizeof(int32_t);
    assert_same_array(found.offsets, wanted->offsets, host_offset_count(wanted) * sizeof(int32_t));
    assert_same_array(found.row_indices, wanted->row_indices, index_bytes);
    assert_same_array(found.col_indices, wanted->col_indices, index_bytes);
    assert_same_array(found.values, wanted->values, host_value_count(wanted) * sizeof(double));
    sp_host_free(&found);
}

// The last line holds the tests' own reading of the arrays to the same standard.
START_TEST(tidy_arrays_are_what_goes_in_and_comes_out) {
    const sp_host_matrix *host = &tidy[_i];
    sp_matrix csr = upload_text(PICTURE, SP_F64, NULL), sent = upload_arrays(host);
    assert_arrays(convert(csr, (sp_options){.format = host->format, .block = host->block}), host);
    assert_arrays(sent, host);
    ck_assert_int_eq(describe(sent).nnz, format_has_blocks(host->format) ? 8 : 5);
    assert_text(convert(sent, (sp_options){.format = SP_DENSE}), PICTURE);
    assert_text(sent, PICTURE);
}
END_TEST

START_TEST(untidy_arrays_are_rebuilt_with_the_least_padding) {
    assert_arrays(upload_arrays(&untidy[_i].given), &tidy[untidy[_i].becomes]);
}
END_TEST

START_TEST(sorted_arrays_keep_their_spare_padding) {
    sp_host_matrix bell = {ARRAYS_OF(BELL), .block = 3, .ell_cols = 9,
                           .col_indices = INDICES(1, -1, -1)};
    double bell_values[3][9] = {{1, 2}, {3, 4}, {5, 6}};
    bell.values = bell_values;
    assert_arrays(upload_arrays(&bell), &bell);

    sp_host_matrix sell = {ARRAYS_OF(SELL), .block = 3, .nnz = 9, .offsets = INDICES(0, 9)};
    sell.col_indices = INDICES(4, -1, 0, -1, -1, -1, -1, -1, -1);
    sell.values = VALUES(1, NAN, 2, 9, 9, 9, INFINITY, 9, 9);
    sp_matrix stored = upload_arrays(&sell);
    sell.values = VALUES(1, 0, 2, 0, 0, 0, 0, 0, 0);
    assert_arrays(stored, &sell);
    ck_assert_int_eq(describe(stored).nnz, 2);
}
END_TEST

// Padding that is too large for the type, or complex, must not count against the conversion.
START_TEST(padding_is_not_converted) {
    double complex values[16];
    const sp_host_matrix *model = &tidy[4 + _i];
    sp_host_matrix host = *model;
    for (int64_t k = 0; k < host_value_count(model); k++) {
        bool padding = _i ? index_at(model->col_indices, 32, k) == PADDING : k >= 10 || k % 4 == 3;
        values[k] = padding ? 1e300 + 1e300 * I : value_at(model->values, SP_F64, k);
    }
    host.type = SP_C128;
    host.values = values;
    sp_matrix stored;
    assert_ok(sp_upload(db, &host, &(sp_options){.type = SP_F16}, &stored));
    assert_text(stored, PICTURE);
}
END_TEST

START_TEST(random_untidy_arrays) {
    static const sp_format formats[] = {SP_BSR, SP_BELL, SP_SELL};
    Random random = {_i};
    sp_format format = formats[_i % COUNT_OF(formats)];
    int64_t rows = random_size(&random, 100), cols = random_size(&random, 100);
    sp_type type = PICK(&random, all_types);
    Reference given = random_entries(&random, rows, cols, random_size(&random, 2000), type);
    if (_i % 2) {
        reference_sort(&given);
        randomize(&random, &given, type);
    }
    for (int64_t k = 2; k < given.count && format_has_padding(format); k += 5)
        given.entries[k].col = PADDING;
    sp_host_matrix host = reference_to_host(&given, random_form(&random, format, type, &given));
    Reference expected = reference_from_host(&host);
    assert_stored(upload_arrays(&host), format, type, &expected);
    sp_host_free(&host);
    reference_free(&given);
    reference_free(&expected);
}
END_TEST

void add_array_tests(TCase *tests) {
    tcase_add_loop_test(tests, tidy_arrays_are_what_goes_in_and_comes_out, 0, COUNT_OF(tidy));
    tcase_add_loop_test(tests, untidy_arrays_are_rebuilt_with_the_least_padding, 0,
                        COUNT_OF(untidy));
    tcase_add_test(tests, sorted_arrays_keep_their_spare_padding);
    tcase_add_loop_test(tests, padding_is_not_converted, 0, 2);
    tcase_add_loop_test(tests, random_untidy_arrays, 0, 36);
}
