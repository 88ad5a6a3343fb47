// What products leave in the cache, as sp_info shows it.
#include "tests/server/formats/cases.h"

static sp_matrix upload_sample(sp_format format, sp_type type) {
    return upload_text_in(SAMPLE, format, type);
}

// Multiplies, and gives the size of that form of `a`.
static uint64_t cached_by_product(sp_matrix a, sp_matrix b, const char *kind) {
    uint64_t stored = stored_bytes();
    release(multiply(a, b, "general"));
    ck_assert_uint_eq(stored_bytes(), stored);
    a.op = SP_PLAIN;
    uint64_t bytes = derived_bytes(a, kind);
    ck_assert_uint_ge(report().memory_derived, bytes);
    return bytes;
}

START_TEST(another_format_leaves_its_csr_view) {
    sp_format format = sparse_formats[_i];
    sp_matrix a = upload_sample(format, SP_F64), b = upload_sample(SP_CSR, SP_F64);
    ck_assert_int_eq(describe(a).derived_count, 0);
    uint64_t bytes = cached_by_product(a, b, "csr");
    ck_assert_int_eq(bytes > 0, format != SP_CSR);
    ck_assert_uint_eq(cached_by_product(a, b, "csr"), bytes);
    ck_assert_int_eq(describe(a).format, format);
}
END_TEST

START_TEST(a_transposed_factor_leaves_its_transpose) {
    sp_matrix a = upload_sample(SP_CSR, SP_C64);
    sp_matrix b = upload_sample(_i ? SP_DENSE : SP_CSR, SP_C64);
    uint64_t bytes = cached_by_product(sp_transposed(a), b, "transpose");
    ck_assert_uint_ge(bytes, 5 * sp_type_size(SP_C64));
    ck_assert_uint_eq(cached_by_product(sp_adjoint(a), b, "transpose"), bytes);
}
END_TEST

START_TEST(a_promoted_factor_leaves_its_wider_copy) {
    sp_matrix a = upload_sample(SP_CSR, SP_F32), b = upload_sample(SP_CSR, SP_F64);
    ck_assert_uint_ge(cached_by_product(a, b, "f64"), 5 * sizeof(double));
    ck_assert_uint_ge(cached_by_product(sp_transposed(a), b, "transpose/f64"), 5 * sizeof(double));
    ck_assert_int_eq(describe(a).type, SP_F32);
}
END_TEST

// The transpose of CSC is CSR on the same arrays.
START_TEST(a_view_is_not_listed_but_its_forms_are) {
    sp_matrix a = upload_sample(SP_CSC, SP_F32), b = upload_sample(SP_CSR, SP_F64);
    ck_assert_uint_gt(cached_by_product(sp_transposed(a), b, "transpose/f64"), 0);
    sp_info info = describe(a);
    for (int i = 0; i < info.derived_count; i++)
        ck_assert_str_ne(info.derived[i].kind, "transpose");
}
END_TEST

void add_derived_form_tests(TCase *tests) {
    tcase_add_loop_test(tests, another_format_leaves_its_csr_view, 0, COUNT_OF(sparse_formats));
    tcase_add_loop_test(tests, a_transposed_factor_leaves_its_transpose, 0, 2);
    tcase_add_test(tests, a_promoted_factor_leaves_its_wider_copy);
    tcase_add_test(tests, a_view_is_not_listed_but_its_forms_are);
}
