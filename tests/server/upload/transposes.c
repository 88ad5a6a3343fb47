// Ops on a stored matrix, and the derived forms that they leave.
#include "tests/server/upload/cases.h"

START_TEST(every_op_in_every_format_and_type) {
    Random random = {_i};
    sp_format format = all_formats[_i % COUNT_OF(all_formats)];
    sp_type type = all_types[_i / COUNT_OF(all_formats) % COUNT_OF(all_types)];
    int64_t rows = random_size(&random, 200), cols = random_size(&random, 200);
    Reference matrix = random_matrix(&random, rows, cols, random_size(&random, 5000), type);
    sp_matrix stored = upload_in(&matrix, format, type);
    for (stored.op = SP_PLAIN; stored.op <= SP_ADJOINT; stored.op++) {
        Reference expected = reference_apply(&matrix, stored.op);
        sp_matrix opened;
        assert_stored(stored, format, type, &expected);
        assert_ok(sp_open(db, stored, NULL, &opened));
        assert_stored(opened, format, type, &expected);
        reference_free(&expected);
    }
    reference_free(&matrix);
}
END_TEST

START_TEST(ops_compose) {
    sp_matrix m = upload_text("1+2i 3", SP_C64, NULL);
    assert_text(sp_transposed(sp_transposed(m)), "1+2i 3");
    assert_text(sp_adjoint(sp_transposed(m)), "1-2i 3");
    assert_text(sp_adjoint(m), "1-2i; 3");
}
END_TEST

START_TEST(the_transpose_is_cached_once) {
    sp_matrix a = upload_text(SAMPLE, SP_F64, NULL);
    uint64_t stored = stored_bytes();
    ck_assert_int_eq(describe(a).derived_count, 0);
    assert_text(sp_transposed(a), "1 . 4; . 3 .; 2 . 5");
    ck_assert_uint_gt(derived_bytes(a, "transpose"), 0);
    uint64_t cached = report().memory_derived;
    ck_assert_uint_gt(cached, 0);
    assert_text(sp_adjoint(a), "1 . 4; . 3 .; 2 . 5");
    ck_assert_uint_eq(report().memory_derived, cached);
    ck_assert_uint_eq(stored_bytes(), stored);
}
END_TEST

START_TEST(a_dense_transpose_is_the_same_values_in_the_other_order) {
    static const double values[] = {1, 2, 3, 4, 5, 6};
    sp_host_matrix back;
    sp_matrix a = upload_text("1 2 3; 4 5 6", SP_F64, &(sp_options){.format = SP_DENSE});
    assert_ok(sp_download(db, sp_transposed(a), &back));
    ck_assert(back.rows == 3 && back.cols == 2 && back.order == SP_COL_ORDER);
    ck_assert_mem_eq(back.values, values, sizeof values);
    sp_host_free(&back);
}
END_TEST

START_TEST(an_opened_transpose_outlives_its_source) {
    sp_matrix a = upload_text("1 2", SP_F64, NULL), transpose;
    assert_ok(sp_open(db, sp_transposed(a), NULL, &transpose));
    assert_ok(sp_release(db, a));
    assert_text(transpose, "1; 2");
    assert_text(sp_transposed(transpose), "1 2");
}
END_TEST

void add_transpose_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_op_in_every_format_and_type, 0,
                        2 * COUNT_OF(all_formats) * COUNT_OF(all_types));
    tcase_add_test(tests, ops_compose);
    tcase_add_test(tests, the_transpose_is_cached_once);
    tcase_add_test(tests, a_dense_transpose_is_the_same_values_in_the_other_order);
    tcase_add_test(tests, an_opened_transpose_outlives_its_source);
}
