// Sparse times sparse: types, ops, shapes, special values and refusals.
#include <math.h>

#include "tests/server/fixture.h"
#include "tests/server/spgemm/rows.h"

static void assert_product(sp_matrix a, sp_matrix b, sp_type type, const Reference *expected) {
    for (int i = 0; i < COUNT_OF(all_kernels); i++)
        assert_stored(multiply(a, b, all_kernels[i]), SP_CSR, type, expected);
}

static void assert_product_text(sp_type type, const char *a, const char *b, const char *c) {
    for (int i = 0; i < COUNT_OF(all_kernels); i++)
        assert_text(
            multiply(upload_text(a, type, NULL), upload_text(b, type, NULL), all_kernels[i]), c);
}

// Uploads op(matrix), and gives it with the op that undoes that.
static sp_matrix upload_behind(sp_op op, const Reference *matrix, sp_format format, sp_type type) {
    Reference stored = reference_apply(matrix, op);
    sp_host_matrix form = {.format = format, .type = type, .index_bits = 64};
    sp_matrix operand = upload_as(&stored, form, &(sp_options){.format = format});
    reference_free(&stored);
    operand.op = op;
    return operand;
}

START_TEST(known_products) {
    assert_product_text(all_types[_i], SAMPLE, SAMPLE, SAMPLE_SQUARED);
    assert_product_text(all_types[_i], "1 2 3", "4; 5; 6", "32");
    assert_product_text(all_types[_i], "1; .; 3", "4 . 6", "4 . 6; . . .; 12 . 18");
}
END_TEST

START_TEST(every_mix_of_types_and_ops) {
    sp_type a_type = all_types[_i % COUNT_OF(all_types)],
            b_type = all_types[_i / COUNT_OF(all_types)];
    Random random = {_i};
    Reference a = random_matrix(&random, 23, 37, 200, a_type);
    Reference b = random_matrix(&random, 37, 51, 300, b_type);
    Reference expected = reference_product(&a, &b);
    for (sp_op a_op = SP_PLAIN; a_op <= SP_ADJOINT; a_op++)
        for (sp_op b_op = SP_PLAIN; b_op <= SP_ADJOINT; b_op++)
            assert_product(
                upload_behind(a_op, &a, random_below(&random, 2) ? SP_CSR : SP_COO, a_type),
                upload_behind(b_op, &b, random_below(&random, 2) ? SP_CSR : SP_COO, b_type),
                promoted(a_type, b_type), &expected);
    reference_free(&a);
    reference_free(&b);
    reference_free(&expected);
}
END_TEST

START_TEST(conjugates_reach_every_kind_of_row) {
    Factors factors = factors_new(_i, SP_C128, 1 << 20);
    factors_add_mixture(&factors, 40000);
    factors_finish(&factors);
    Reference expected = reference_product(&factors.a, &factors.b);
    assert_product(
        upload_behind(_i & 1 ? SP_CONJUGATED : SP_TRANSPOSED, &factors.a, SP_CSR, SP_C128),
        upload_behind(_i & 2 ? SP_ADJOINT : SP_PLAIN, &factors.b, SP_CSR, SP_C128), SP_C128,
        &expected);
    reference_free(&expected);
    factors_free(&factors);
}
END_TEST

START_TEST(one_matrix_on_both_sides) {
    Random random = {_i};
    sp_type type = PICK(&random, all_types);
    int64_t size = random_size(&random, 400);
    Reference a = random_matrix(&random, size, size, random_size(&random, 20 * size), type);
    sp_matrix left = upload(&a, type), right = left;
    left.op = (sp_op)random_below(&random, SP_ADJOINT + 1);
    right.op = (sp_op)random_below(&random, SP_ADJOINT + 1);
    Reference first = reference_apply(&a, left.op), second = reference_apply(&a, right.op);
    Reference expected = reference_product(&first, &second);
    assert_product(left, right, type, &expected);
    reference_free(&a);
    reference_free(&first);
    reference_free(&second);
    reference_free(&expected);
}
END_TEST

START_TEST(a_product_is_a_factor) {
    sp_matrix a = upload_text(SAMPLE, SP_F64, NULL), square = multiply(a, a, NULL);
    assert_text(multiply(square, sp_transposed(a), NULL), "33 . 96; . 27 .; 90 . 261");
}
END_TEST

// Each bit of _i makes one of the three sizes zero.
START_TEST(empty_shapes) {
    int64_t rows = _i & 1 ? 0 : 3, inner = _i & 2 ? 0 : 4, cols = _i & 4 ? 0 : 5;
    Reference a = matrix_of_ones(rows, inner), b = matrix_of_ones(inner, cols);
    Reference expected = reference_product(&a, &b);
    assert_product(upload(&a, SP_F64), upload(&b, SP_F64), SP_F64, &expected);
    assert_product(upload_behind(SP_ADJOINT, &a, SP_COO, SP_C64),
                   upload_behind(SP_TRANSPOSED, &b, SP_CSR, SP_F32), SP_C64, &expected);
    reference_free(&a);
    reference_free(&b);
    reference_free(&expected);
}
END_TEST

START_TEST(entries_that_never_meet) {
    assert_product_text(SP_F64, ". .; . .", "1 2; 3 4", ". .; . .");
    assert_product_text(SP_F64, "1 2; 3 4", ". .; . .", ". .; . .");
    assert_product_text(SP_F64, "1 .; 2 .", ". .; 3 4", ". .; . .");
}
END_TEST

START_TEST(zeros_stay) {
    assert_product_text(all_types[_i], "1 -1", "2 3; 2 .", "0 3");
    assert_product_text(all_types[_i], "0 .", "2 .; 5 5", "0 .");
}
END_TEST

START_TEST(infinity_and_nan_reach_only_their_own_entries) {
    for (sp_type type = SP_F32; type <= SP_F64; type++) {
        assert_product_text(type, "inf .; . 1; nan .", "2 . 0; . 3 .",
                            "inf . nan; . 3 .; nan . nan");
        assert_product_text(type, "1 1", "inf inf 1; -inf 1 1", "nan inf 2");
    }
    assert_product_text(SP_F32, "1e30", "1e30 -1e30", "inf -inf");
}
END_TEST

// On every path, a NaN in B must spoil the entries that it takes part in and no others.
START_TEST(nan_in_every_kind_of_row) {
    Factors factors = factors_new(1, SP_F64, 1 << 20);
    factors_add_mixture(&factors, 40000);
    factors_finish(&factors);
    for (int64_t k = 0; k < factors.b.count; k += 97)
        factors.b.entries[k].value = NAN;
    Reference expected = reference_product(&factors.a, &factors.b);
    assert_product(upload(&factors.a, SP_F64), upload(&factors.b, SP_F64), SP_F64, &expected);
    reference_free(&expected);
    factors_free(&factors);
}
END_TEST

// Every term is 2^-140, which is subnormal in f32, so every sum is exact unless it is flushed.
START_TEST(subnormals_are_not_flushed) {
    Factors factors = factors_new(2, SP_F32, 1 << 22);
    factors_add_mixture(&factors, 40000);
    factors_add_row(&factors, (RowKind){9, 90000, 70000, WORD_COLUMNS, 0, 0});
    factors_finish(&factors);
    for (int64_t k = 0; k < factors.a.count; k++)
        factors.a.entries[k].value = 0x1p-130;
    for (int64_t k = 0; k < factors.b.count; k++)
        factors.b.entries[k].value = 0x1p-10;
    Reference expected = reference_product(&factors.a, &factors.b);
    sp_type type = _i ? SP_C64 : SP_F32;
    assert_product(upload(&factors.a, type), upload(&factors.b, type), type, &expected);
    reference_free(&expected);
    factors_free(&factors);
}
END_TEST

START_TEST(f32_keeps_all_of_its_bits) {
    assert_product_text(SP_F32, "0x1.00001p0", "1 1", "0x1.00001p0 0x1.00001p0");
}
END_TEST

START_TEST(shapes_must_fit) {
    sp_matrix wide =
        upload_text("1 2 3 4 5 6 7; . . . . . . 8", SP_F64, &(sp_options){.name = "docs"});
    uint64_t before = stored_bytes();
    assert_refused(sp_spgemm(db, sp_by_name("docs"), sp_by_name("docs"), NULL, NULL),
                   SP_ERROR_SHAPE, "docs.T");
    assert_refused(sp_spgemm(db, sp_transposed(wide), sp_transposed(wide), NULL, NULL),
                   SP_ERROR_SHAPE, "7 x 2");
    ck_assert_uint_eq(stored_bytes(), before);
}
END_TEST

START_TEST(bad_operands_and_kernels_are_refused) {
    sp_matrix a = upload_text(SAMPLE, SP_F64, NULL);
    assert_refused(sp_spgemm(db, a, sp_by_name("absent"), NULL, NULL), SP_ERROR_NOT_FOUND,
                   "absent");
    assert_refused(sp_spgemm(db, a, a, &(sp_options){.kernel = "fastest"}, NULL), SP_ERROR_INVALID,
                   "general");
    assert_text(multiply(a, a, NULL), SAMPLE_SQUARED);
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = server_suite("spgemm", NULL);
    TCase *tests = server_case(suite, "spgemm");
    int types = COUNT_OF(all_types);
    tcase_add_loop_test(tests, known_products, 0, types);
    tcase_add_loop_test(tests, every_mix_of_types_and_ops, 0, types * types);
    tcase_add_loop_test(tests, conjugates_reach_every_kind_of_row, 0, 4);
    tcase_add_loop_test(tests, one_matrix_on_both_sides, 0, 30);
    tcase_add_test(tests, a_product_is_a_factor);
    tcase_add_loop_test(tests, empty_shapes, 1, 8);
    tcase_add_test(tests, entries_that_never_meet);
    tcase_add_loop_test(tests, zeros_stay, 0, types);
    tcase_add_test(tests, infinity_and_nan_reach_only_their_own_entries);
    tcase_add_test(tests, nan_in_every_kind_of_row);
    tcase_add_loop_test(tests, subnormals_are_not_flushed, 0, 2);
    tcase_add_test(tests, f32_keeps_all_of_its_bits);
    tcase_add_test(tests, shapes_must_fit);
    tcase_add_test(tests, bad_operands_and_kernels_are_refused);
    return suite;
}
