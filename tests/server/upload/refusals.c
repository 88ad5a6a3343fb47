// A bad upload is refused with its cause, and the server carries on as it was.
#include "tests/server/upload/cases.h"

static void assert_nothing_changed(void) {
    ck_assert_uint_eq(stored_bytes(), 0);
    sp_matrix a = upload_text(SAMPLE, SP_F64, NULL);
    assert_text(multiply(a, a, NULL), SAMPLE_SQUARED);
}

START_TEST(an_index_outside_the_matrix) {
    // The last would be in range if it were cut to 32 bits.
    static const int64_t outside[] = {3, -1, INT32_MAX - 1, INT32_MIN, (INT64_C(1) << 32) + 1};
    bool in_row = _i % 3 == 2;
    sp_host_matrix form = form_of(_i % 3 ? SP_COO : SP_CSR, SP_F64);
    form.base = _i / 3 % 2;
    form.index_bits = _i / 6 ? 64 : 32;
    for (int i = 0; i < COUNT_OF(outside) - (form.index_bits == 32); i++) {
        Reference matrix = matrix_of(SAMPLE);
        *(in_row ? &matrix.entries[3].row : &matrix.entries[3].col) = outside[i];
        assert_refused(try_upload(&matrix, form, NULL, NULL), SP_ERROR_INVALID,
                       in_row ? "row" : "column");
        ck_assert_int_eq(sp_error_entry(db), 4);
        reference_free(&matrix);
    }
    assert_nothing_changed();
}
END_TEST

START_TEST(the_first_of_many_bad_entries_is_named) {
    Random random = {1};
    Reference matrix = random_entries(&random, 500, 500, 200000, SP_F32);
    for (int64_t k = 77776; k < matrix.count; k += 13)
        matrix.entries[k].col = 500;
    assert_refused(try_upload(&matrix, form_of(SP_COO, SP_F32), NULL, NULL), SP_ERROR_INVALID,
                   "500");
    ck_assert_int_eq(sp_error_entry(db), 77777);
    reference_free(&matrix);
}
END_TEST

START_TEST(offsets_that_do_not_rise_from_the_base_to_the_count) {
    static const int32_t bad[][4] = {{0, 3, 2, 5}, {1, 2, 3, 5},         {0, 2, 3, 4},
                                     {0, 2, 3, 6}, {0, -1, 3, 5},        {-1, 2, 3, 5},
                                     {0, 0, 0, 0}, {0, INT32_MAX, 3, 5}, {0, INT32_MIN, 3, 5}};
    sp_host_matrix host = {.format = SP_CSR,
                           .type = SP_F64,
                           .rows = 3,
                           .cols = 3,
                           .nnz = 5,
                           .offsets = bad[0],
                           .col_indices = (int32_t[]){0, 2, 1, 0, 2},
                           .values = (double[]){1, 2, 3, 4, 5}};
    for (int i = 0; i < COUNT_OF(bad); i++) {
        host.offsets = bad[i];
        assert_refused(sp_upload(db, &host, NULL, NULL), SP_ERROR_INVALID, "offset");
    }
    host.offset_bits = 64;
    host.offsets = (int64_t[]){0, (INT64_C(1) << 32) + 2, 3, 5};
    assert_refused(sp_upload(db, &host, NULL, NULL), SP_ERROR_INVALID, "offset");
    assert_nothing_changed();
}
END_TEST

START_TEST(a_triangle_that_contradicts_its_symmetry) {
    static const struct {
        sp_symmetry symmetry;
        const char *given;
        int64_t first, last; // the entries that may be blamed
    } samples[] = {
        {SP_SYMMETRIC, "1 . .; . 1 2; . 2 1", 3, 4},
        {SP_SKEW, ". . 2; . . .; -2 . .", 1, 2},
        {SP_SKEW, ". .; 2 1", 2, 2},
        {SP_HERMITIAN, "1 .; 2+1i 3+1i", 3, 3},
    };
    for (int i = 0; i < COUNT_OF(samples); i++) {
        Reference given = matrix_of(samples[i].given);
        sp_host_matrix form = form_of(_i ? SP_COO : SP_CSR, SP_C128);
        form.symmetry = samples[i].symmetry;
        assert_refused(try_upload(&given, form, NULL, NULL), SP_ERROR_INVALID, "");
        ck_assert_int_ge(sp_error_entry(db), samples[i].first);
        ck_assert_int_le(sp_error_entry(db), samples[i].last);
        reference_free(&given);
    }
    assert_nothing_changed();
}
END_TEST

START_TEST(a_change_of_type_that_would_lose_a_value) {
    static const struct {
        sp_type sent, kept;
        const char *given, *words;
    } samples[] = {
        {SP_C128, SP_F64, "1 2+1e-300i", "imaginary"},
        {SP_C64, SP_F32, "1 0+1i", "imaginary"},
        {SP_F64, SP_F32, "1 -1e39", "f32"},
        {SP_C128, SP_C64, "1 1+1e39i", "c64"},
        {SP_F32, SP_F16, "1 65520", "f16"},
        {SP_BF16, SP_F16, "1 -65536", "f16"},
        {SP_F32, SP_BF16, "1 0x1.ffp127", "bf16"},
        {SP_C64, SP_BF16, "1 1+1e-44i", "imaginary"},
    };
    for (int i = 0; i < COUNT_OF(samples); i++)
        for (int kept = 0; kept < COUNT_OF(all_formats); kept++) {
            Reference given = matrix_of(samples[i].given);
            sp_options options = {.type = samples[i].kept, .format = all_formats[kept]};
            assert_refused(
                try_upload(&given, form_of(all_formats[_i], samples[i].sent), &options, NULL),
                SP_ERROR_INVALID, samples[i].words);
            sp_matrix stored = upload_in(&given, all_formats[_i], samples[i].sent);
            assert_refused(sp_convert(db, stored, &options, NULL), SP_ERROR_INVALID,
                           samples[i].words);
            release(stored);
            reference_free(&given);
        }
    assert_nothing_changed();
}
END_TEST

START_TEST(duplicates_whose_sum_overflows) {
    static const double halves[] = {[SP_F16] = 4e4,  [SP_BF16] = 3e38, [SP_F32] = 3e38,
                                    [SP_C64] = 3e38, [SP_F64] = 1e308, [SP_C128] = 1e308};
    sp_type type = all_types[_i];
    Reference given = {.rows = 1, .cols = 1};
    reference_add(&given, 0, 0, halves[type]);
    reference_add(&given, 0, 0, halves[type]);
    for (int i = 0; i < COUNT_OF(sparse_formats); i++)
        assert_refused(try_upload(&given, form_of(sparse_formats[i], type), NULL, NULL),
                       SP_ERROR_INVALID, sp_type_name(type));
    reference_free(&given);
}
END_TEST

START_TEST(a_small_upload_that_would_become_huge) {
    int64_t huge = INT64_C(1) << (_i ? 62 : 44);
    Reference matrix = {.rows = huge, .cols = huge};
    reference_add(&matrix, 5, 5, 1);
    sp_host_matrix form = {.format = SP_COO, .type = SP_F64, .index_bits = 64};
    assert_refused(try_upload(&matrix, form, NULL, NULL), SP_ERROR_MEMORY, "an offset for each");
    matrix.rows = 6;
    assert_refused(try_upload(&matrix, form, &(sp_options){.format = SP_DENSE}, NULL),
                   SP_ERROR_MEMORY, "");
    sp_matrix wide = upload_as(&matrix, form, NULL);
    assert_refused(sp_open(db, sp_transposed(wide), NULL, NULL), SP_ERROR_MEMORY,
                   "an offset for each");
    assert_ok(sp_release(db, wide));
    assert_nothing_changed();
    reference_free(&matrix);
}
END_TEST

void add_refusal_tests(TCase *tests) {
    tcase_add_loop_test(tests, an_index_outside_the_matrix, 0, 12);
    tcase_add_test(tests, the_first_of_many_bad_entries_is_named);
    tcase_add_test(tests, offsets_that_do_not_rise_from_the_base_to_the_count);
    tcase_add_loop_test(tests, a_triangle_that_contradicts_its_symmetry, 0, 2);
    tcase_add_loop_test(tests, a_change_of_type_that_would_lose_a_value, 0, COUNT_OF(all_formats));
    tcase_add_loop_test(tests, duplicates_whose_sum_overflows, 0, COUNT_OF(all_types));
    tcase_add_loop_test(tests, a_small_upload_that_would_become_huge, 0, 2);
}
