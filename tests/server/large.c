// Sizes that overflow 32 bits somewhere. They need a GPU with 80 GB. Huge matrices are made on the
// server, and thin factors look at them in place of a download.
#include "tests/server/fixture.h"

enum { SIZE = 46341 }; // the least whose square passes 2^31

START_TEST(more_products_than_32_bits_count) {
    int64_t size = _i ? 1700 : 1300;
    sp_matrix ones = upload_ones(size, size, SP_F64, NULL);
    assert_full_of(multiply(ones, ones, NULL), size, size, (double)size);
}
END_TEST

START_TEST(more_entries_than_32_bits_count) {
    sp_matrix product =
        multiply(upload_ones(SIZE, 1, SP_F32, NULL), upload_ones(1, SIZE, SP_F32, NULL), NULL);
    sp_info info = describe(product);
    ck_assert_int_eq(info.nnz, INT64_C(2147488281));
    ck_assert_int_eq(info.index_bits, 64);

    assert_full_of(multiply(product, upload_ones(SIZE, 1, SP_F32, NULL), NULL), SIZE, 1, SIZE);
    Reference picker = {.rows = 3, .cols = SIZE};
    for (int64_t row = 0; row < picker.rows; row++)
        reference_add(&picker, row, row * (SIZE - 1) / 2, 1);
    assert_full_of(multiply(upload(&picker, SP_F32), product, NULL), picker.rows, SIZE, 1);
    reference_free(&picker);
}
END_TEST

// The whole product has more than 2^31 entries, all of them tied.
START_TEST(a_dry_run_and_a_filter_past_32_bits) {
    sp_matrix column = upload_ones(SIZE, 1, SP_F32, NULL), row = upload_ones(1, SIZE, SP_F32, NULL);
    sp_info info;
    assert_ok(sp_spgemm(db, column, row, &(sp_options){.dry_run = true, .info = &info}, NULL));
    ck_assert_int_eq(info.nnz, INT64_C(2147488281));
    ck_assert_uint_eq(info.bytes,
                      (SIZE + 1 + info.nnz) * sizeof(int64_t) + info.nnz * sizeof(float));

    Reference first_columns = matrix_of_ones(SIZE, 3);
    first_columns.cols = SIZE;
    assert_stored(multiply_with(column, row, (sp_options){.top = 3}), SP_CSR, SP_F32,
                  &first_columns);
    reference_free(&first_columns);
}
END_TEST

static Reference random_signs(Random *random, int64_t rows) {
    Reference column = matrix_of_ones(rows, 1);
    for (int64_t k = 0; k < rows; k++)
        column.entries[k].value = random_below(random, 2) ? 1 : -1;
    return column;
}

// The matrix must be u v.T, by its product with a column of signs. Those sums are small enough to
// be exact in f16, so one wrong entry shows.
static void assert_outer_product(sp_matrix matrix, const Reference *u, const Reference *v) {
    Reference x = random_signs(&(Random){2}, v->rows), row = reference_apply(v, SP_TRANSPOSED);
    Reference dot = reference_product(&row, &x), expected = reference_product(u, &dot);
    assert_stored(multiply(matrix, upload_in(&x, SP_DENSE, SP_F16), NULL), SP_DENSE, SP_F16,
                  &expected);
    reference_free(&x);
    reference_free(&row);
    reference_free(&dot);
    reference_free(&expected);
}

static const sp_options huge_forms[] = {
    {.format = SP_CSR},
    {.format = SP_CSC},
    {.format = SP_COO},
    {.format = SP_BSR, .block = 16},
    {.format = SP_BELL, .block = 32},
    {.format = SP_SELL},
};

// Each form comes from the dense matrix, and CSC is multiplied as its transpose. Sorting this many
// entries into the other order would take 90 GB.
START_TEST(more_entries_than_32_bits_count_in_every_format) {
    Random random = {1};
    Reference u = random_signs(&random, SIZE), v = random_signs(&random, SIZE + 2);
    sp_matrix dense = multiply(upload_in(&u, SP_DENSE, SP_F16),
                               sp_transposed(upload_in(&v, SP_DENSE, SP_F16)), NULL);
    note_case("as %s", sp_format_name(huge_forms[_i].format));
    sp_matrix converted = convert(dense, huge_forms[_i]);
    release(dense);
    ck_assert_int_eq(describe(converted).nnz, u.rows * v.rows);
    if (huge_forms[_i].format == SP_CSC)
        assert_outer_product(sp_transposed(converted), &v, &u);
    else
        assert_outer_product(converted, &u, &v);
    if (huge_forms[_i].format == SP_CSR)
        assert_outer_product(convert(converted, (sp_options){.format = SP_DENSE}), &u, &v);
    reference_free(&u);
    reference_free(&v);
}
END_TEST

static sp_matrix dense_ones(int64_t rows, int64_t cols) {
    return convert(upload_ones(rows, cols, SP_F32, NULL), (sp_options){.format = SP_DENSE});
}

START_TEST(just_under_2_31_entries_times_two_columns) {
    enum { ROWS = 65536, COLS = 32767 };
    sp_matrix ones =
        multiply(upload_ones(ROWS, 1, SP_F32, NULL), upload_ones(1, COLS, SP_F32, NULL), NULL);
    assert_full_of(multiply(ones, dense_ones(COLS, 2), NULL), ROWS, 2, COLS);
}
END_TEST

START_TEST(a_large_dense_matrix_keeps_its_entries) {
    enum { ROWS = 60000, COLS = 1001 };
    sp_matrix dense = multiply(dense_ones(ROWS, 1), dense_ones(1, COLS), NULL);
    sp_matrix csr = convert(dense, (sp_options){.format = SP_CSR});
    ck_assert_int_eq(describe(csr).nnz, 60060000);
    assert_full_of(convert(csr, (sp_options){.format = SP_DENSE}), ROWS, COLS, 1);
}
END_TEST

// Its product shows where the 7 is, and its way back that all the rest is zero.
START_TEST(a_dense_offset_past_32_bits) {
    enum { SIDE = 50000 };
    Reference last = {.rows = SIDE, .cols = SIDE}, column = {.rows = SIDE, .cols = 1};
    reference_add(&last, SIDE - 1, SIDE - 1, 7);
    reference_add(&column, SIDE - 1, 0, 7);
    sp_options options = {.format = SP_DENSE, .type = SP_F16, .order = all_orders[_i]};
    sp_matrix dense = convert(upload(&last, SP_F64), options);
    sp_matrix ones = convert(dense_ones(SIDE, 1), (sp_options){.type = SP_F16});
    assert_stored(multiply(dense, ones, NULL), SP_DENSE, SP_F16, &column);
    assert_stored(convert(dense, (sp_options){.format = SP_CSR}), SP_CSR, SP_F16, &last);
    reference_free(&last);
    reference_free(&column);
}
END_TEST

START_TEST(a_dense_factor_with_more_than_2_31_rows) {
    static const int64_t places[] = {3, POWER(31) - 1, POWER(31), POWER(31) + 4};
    Reference a = {.rows = 2, .cols = POWER(31) + 5}, x = {.rows = 1, .cols = a.cols};
    for (int i = 0; i < COUNT_OF(places); i++) {
        reference_add(&a, i / 3, places[i], 1 + i);
        reference_add(&x, 0, places[i], 10 + i);
    }
    sp_matrix row = convert(upload(&x, SP_F16), (sp_options){.format = SP_DENSE});
    for (int i = 0; i < COUNT_OF(all_kernels); i++)
        assert_text(multiply(upload(&a, SP_F16), sp_transposed(row), all_kernels[i]), "68; 52");
    reference_free(&a);
    reference_free(&x);
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = server_suite("large", NULL);
    if (!on_gpu()) {
        srunner_free(srunner_create(suite));
        suite_skip("these sizes need a GPU");
    }
    TCase *tests = server_case(suite, "large");
    tcase_add_loop_test(tests, more_products_than_32_bits_count, 0, 2);
    tcase_add_test(tests, more_entries_than_32_bits_count);
    tcase_add_test(tests, a_dry_run_and_a_filter_past_32_bits);
    tcase_add_loop_test(tests, more_entries_than_32_bits_count_in_every_format, 0,
                        COUNT_OF(huge_forms));
    tcase_add_test(tests, just_under_2_31_entries_times_two_columns);
    tcase_add_test(tests, a_large_dense_matrix_keeps_its_entries);
    tcase_add_loop_test(tests, a_dense_offset_past_32_bits, 0, COUNT_OF(all_orders));
    tcase_add_test(tests, a_dense_factor_with_more_than_2_31_rows);
    return suite;
}
