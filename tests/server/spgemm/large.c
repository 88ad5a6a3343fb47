// Sizes that overflow 32 bits somewhere. They need a GPU with about 40 GB free.
#include <string.h>

#include "tests/server/fixture.h"

START_TEST(more_products_than_32_bits_count) {
    int64_t size = _i ? 1700 : 1300;
    sp_matrix ones = upload_ones(size, size, SP_F64, NULL);
    assert_full_of(multiply(ones, ones, NULL), size, size, (double)size);
}
END_TEST

// The result takes 26 GB, so thin factors look at it in place of a download.
START_TEST(more_entries_than_32_bits_count) {
    enum { SIZE = 46341 };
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

START_TEST(a_large_dense_matrix_keeps_its_entries) {
    assert_full_of(upload_ones(60000, 1001, SP_F32, NULL), 60000, 1001, 1);
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = server_suite("large", NULL);
    if (strcmp(server.backend, "cuda") != 0) {
        srunner_free(srunner_create(suite));
        suite_skip("these sizes need a GPU");
    }
    TCase *tests = server_case(suite, "large");
    tcase_add_loop_test(tests, more_products_than_32_bits_count, 0, 2);
    tcase_add_test(tests, more_entries_than_32_bits_count);
    tcase_add_test(tests, a_large_dense_matrix_keeps_its_entries);
    return suite;
}
