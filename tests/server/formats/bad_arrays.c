// In every format, a wrong index or offset is refused, and the server carries on.
#include "tests/server/formats/cases.h"

static sp_host_matrix host;

// Takes the format, the base and the widths from the number. Every line and slice has entries.
static void make_good_arrays(int number) {
    Reference matrix =
        matrix_of("1 . 2 . 3; . 4 . . .; 5 . . 6 .; . . 7 . .; . 8 . . 9; 1 . . . .; . . . 2 .");
    sp_host_matrix form = form_of(TAKE(&number, sparse_formats), SP_F64);
    form.base = take_digit(&number, 2);
    form.offset_bits = form.index_bits = number ? 64 : 32;
    host = reference_to_host(&matrix, form);
    reference_free(&matrix);
}

static void assert_refused_with(const void *array, int64_t place, int64_t wrong,
                                const char *words) {
    int bits = host.index_bits;
    int64_t right = index_at(array, bits, place);
    if (bits == 32 && wrong != (int32_t)wrong)
        return;
    note_case("%s with %lld at %lld", sp_format_name(host.format), (long long)wrong,
              (long long)place);
    index_put((void *)array, bits, place, wrong);
    for (int i = 0; i < COUNT_OF(all_formats); i += 2)
        assert_refused(sp_upload(db, &host, &(sp_options){.format = all_formats[i]}, NULL),
                       SP_ERROR_INVALID, words);
    assert_refused(sp_upload(db, &host, NULL, NULL), SP_ERROR_INVALID, words);
    index_put((void *)array, bits, place, right);
}

static void assert_good_arrays_pass(void) {
    ck_assert_uint_eq(stored_bytes(), 0);
    assert_ok(sp_upload(db, &host, NULL, NULL));
    sp_host_free(&host);
}

START_TEST(an_index_outside_the_matrix) {
    make_good_arrays(_i);
    bool rows = host.format == SP_CSC;
    int64_t past = rows ? host.rows : format_has_blocks(host.format) ? 3 : host.cols;
    int64_t before = format_has_padding(host.format) && !host.base ? -2 : host.base - 1;
    // The last would be in range if it were cut to 32 bits, and the one before it if doubled.
    const int64_t wrong[] = {past + host.base,      before,       INT32_MAX, INT32_MIN,
                             INT64_MIN + host.base, POWER(32) + 1};
    for (int i = 0; i < COUNT_OF(wrong); i++)
        assert_refused_with(rows ? host.row_indices : host.col_indices, i, wrong[i],
                            rows ? "row" : "column");
    assert_good_arrays_pass();
}
END_TEST

START_TEST(offsets_that_do_not_rise_from_the_base_to_the_count) {
    make_good_arrays(_i);
    int64_t last = host_offset_count(&host) - 1, end = host.nnz + host.base;
    const int64_t wrong[][2] = {
        {0, host.base + 2}, {0, host.base - 2}, {last, end + 2}, {last, end - 2},
        {2, host.base},     {1, end + 2},       {1, -2},         {1, POWER(32) + 2 + host.base},
    };
    for (int i = 0; i < COUNT_OF(wrong); i++)
        assert_refused_with(host.offsets, wrong[i][0], wrong[i][1], "offset");
    if (host.format == SP_SELL)
        assert_refused_with(host.offsets, 1, index_at(host.offsets, host.offset_bits, 1) - 1, "");
    assert_good_arrays_pass();
}
END_TEST

START_TEST(sizes_that_do_not_suit_the_format) {
    make_good_arrays(_i);
    sp_host_matrix wrong = host;
    wrong.block = 0;
    assert_refused(sp_upload(db, &wrong, NULL, NULL), SP_ERROR_INVALID, "block");
    wrong = host;
    wrong.cols = wrong.rows;
    wrong.symmetry = SP_SYMMETRIC;
    assert_refused(sp_upload(db, &wrong, NULL, NULL), SP_ERROR_INVALID, "triangle");
    wrong = host;
    wrong.ell_cols--;
    if (host.format == SP_BELL)
        assert_refused(sp_upload(db, &wrong, NULL, NULL), SP_ERROR_INVALID, "ell_cols");
    assert_good_arrays_pass();
}
END_TEST

void add_bad_array_tests(TCase *tests) {
    for (int i = 0; i < 4 * COUNT_OF(sparse_formats); i++) {
        sp_format format = sparse_formats[i % COUNT_OF(sparse_formats)];
        tcase_add_loop_test(tests, an_index_outside_the_matrix, i, i + 1);
        if (format != SP_COO && format != SP_BELL)
            tcase_add_loop_test(tests, offsets_that_do_not_rise_from_the_base_to_the_count, i,
                                i + 1);
        if (format_has_size(format))
            tcase_add_loop_test(tests, sizes_that_do_not_suit_the_format, i, i + 1);
    }
}
