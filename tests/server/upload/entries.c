// What becomes of unsorted, repeated, zero and mirrored entries.
#include "tests/server/upload/cases.h"

static sp_matrix upload_entries(int64_t rows, int64_t cols, Entry *entries, int count,
                                sp_host_matrix form) {
    return upload_as(&(Reference){rows, cols, count, count, entries}, form, NULL);
}

START_TEST(duplicates_are_summed) {
    Entry entries[] = {{0, 1, 2, 0}, {0, 0, 1, 0}, {0, 1, 5, 0}};
    sp_host_matrix form = form_of(plain_formats[_i], SP_F64);
    assert_text(upload_entries(1, 2, entries, COUNT_OF(entries), form), "1 7");
}
END_TEST

// In f64, 1e16 + 1 is 1e16. So each sum tells where its 1 came.
START_TEST(duplicates_are_summed_in_the_order_given) {
    enum { COLS = 3000 };
    static const double terms[][3] = {{1e16, 1, -1e16}, {1e16, -1e16, 1}};
    Reference given = {.rows = 1, .cols = COLS}, expected = given;
    for (int term = 0; term < 3; term++)
        for (int col = COLS - 1; col >= 0; col--)
            reference_add(&given, 0, col, terms[col % 2][term]);
    for (int col = 0; col < COLS; col++)
        reference_add(&expected, 0, col, col % 2);
    assert_stored(upload_as(&given, form_of(plain_formats[_i], SP_F64), NULL), SP_DEFAULT_FORMAT,
                  SP_F64, &expected);
    reference_free(&given);
    reference_free(&expected);
}
END_TEST

START_TEST(duplicates_are_summed_in_f64) {
    Entry entries[] = {{0, 0, 0x1p24, 0}, {0, 0, 1, 0}, {0, 0, 1, 0}};
    sp_host_matrix form = form_of(plain_formats[_i], SP_F32);
    assert_text(upload_entries(1, 1, entries, COUNT_OF(entries), form), "16777218");
}
END_TEST

START_TEST(explicit_and_cancelled_zeros_stay) {
    Entry entries[] = {{1, 1, 4, 0}, {0, 1, 0, 0}, {1, 1, -4, 0}};
    sp_host_matrix form = form_of(plain_formats[_i], SP_F64);
    assert_text(upload_entries(2, 2, entries, COUNT_OF(entries), form), ". 0; . 0");
}
END_TEST

START_TEST(dense_to_sparse_drops_only_zeros) {
    Reference matrix = matrix_of("0 1 -0; 0 0 0; nan 0+1i 1e-320");
    sp_options options = {.format = plain_formats[_i]};
    assert_text(upload_as(&matrix, form_of(SP_DENSE, SP_C128), &options),
                ". 1 .; . . .; nan 0+1i 1e-320");
    reference_free(&matrix);
}
END_TEST

START_TEST(infinity_and_nan_survive_a_change_of_type) {
    assert_text(upload_text("inf -inf nan 1e-300", SP_F64, &(sp_options){.type = SP_F32}),
                "inf -inf nan 0");
}
END_TEST

START_TEST(a_triangle_stands_for_both) {
    static const struct {
        sp_symmetry symmetry;
        const char *given, *whole;
    } samples[] = {
        {SP_SYMMETRIC, "1 .; 2+1i 3", "1 2+1i; 2+1i 3"},
        {SP_SYMMETRIC, ". 2 .; . . .; 5 0 4", ". 2 5; 2 . 0; 5 0 4"},
        {SP_SKEW, ". 2+1i; . .", ". 2+1i; -2-1i ."},
        {SP_SKEW, "0 .; 2 .", "0 -2; 2 ."},
        {SP_HERMITIAN, "1 .; 2+1i 3", "1 2-1i; 2+1i 3"},
    };
    for (int i = 0; i < COUNT_OF(samples); i++) {
        Reference given = matrix_of(samples[i].given);
        sp_host_matrix form = form_of(plain_formats[_i], SP_C64);
        form.symmetry = samples[i].symmetry;
        assert_text(upload_as(&given, form, NULL), samples[i].whole);
        reference_free(&given);
    }
}
END_TEST

// Moves each entry to the side chosen for its pair, and makes the diagonal fit the symmetry.
static void make_triangle(Reference *matrix, sp_symmetry symmetry, int sides) {
    for (int64_t k = 0; k < matrix->count; k++) {
        Entry *entry = &matrix->entries[k];
        int64_t row = entry->row, col = entry->col;
        bool lower = sides < 2 ? sides : (row + col) % 2;
        if (lower != (row > col)) {
            entry->row = col;
            entry->col = row;
        }
        if (row == col && symmetry != SP_SYMMETRIC)
            entry->value = symmetry == SP_SKEW ? 0 : creall(entry->value);
    }
}

START_TEST(random_triangles) {
    Random random = {_i};
    sp_format format = PICK(&random, plain_formats);
    sp_host_matrix form = form_of(format, PICK(&random, all_types));
    form.symmetry = (sp_symmetry)(SP_SYMMETRIC + _i % 3);
    form.base = _i % 2;
    int64_t size = random_size(&random, 200);
    Reference given = random_entries(&random, size, size, random_size(&random, 5000), form.type);
    make_triangle(&given, form.symmetry, _i / 3 % 3);
    sp_host_matrix host = reference_to_host(&given, form);
    Reference expected = reference_from_host(&host);
    sp_options options = {.format = PICK(&random, all_formats)};
    assert_stored(upload_as(&given, form, &options), options.format, form.type, &expected);
    sp_host_free(&host);
    reference_free(&given);
    reference_free(&expected);
}
END_TEST

void add_entry_tests(TCase *tests) {
    int formats = COUNT_OF(plain_formats);
    tcase_add_loop_test(tests, duplicates_are_summed, 0, formats);
    tcase_add_loop_test(tests, duplicates_are_summed_in_the_order_given, 0, formats);
    tcase_add_loop_test(tests, duplicates_are_summed_in_f64, 0, formats);
    tcase_add_loop_test(tests, explicit_and_cancelled_zeros_stay, 0, formats);
    tcase_add_loop_test(tests, dense_to_sparse_drops_only_zeros, 0, formats);
    tcase_add_test(tests, infinity_and_nan_survive_a_change_of_type);
    tcase_add_loop_test(tests, a_triangle_stands_for_both, 0, formats);
    tcase_add_loop_test(tests, random_triangles, 0, 36);
}
