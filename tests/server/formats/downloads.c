// sp_download_as gives a matrix in any form, and leaves it as it is on the server.
#include "tests/server/formats/cases.h"

static void assert_is_form(const sp_host_matrix *found, const sp_host_matrix *asked) {
    ck_assert(found->format == asked->format && found->type == asked->type);
    ck_assert(found->base == asked->base && found->block == asked->block);
    ck_assert(!asked->order || found->order == asked->order);
    ck_assert(!asked->leading || found->leading == asked->leading);
    ck_assert(!asked->index_bits || found->index_bits == asked->index_bits);
    if (asked->offset_bits && host_offset_count(found))
        ck_assert_int_eq(found->offset_bits, asked->offset_bits);
}

START_TEST(from_every_format_in_every_form) {
    Random random = {_i};
    int rest = _i;
    sp_format from = TAKE(&rest, all_formats), to = TAKE(&rest, all_formats);
    sp_type type = all_types[_i % COUNT_OF(all_types)];
    Reference matrix = random_matrix(&random, 17, 30, 90, sp_type_is_complex(type) ? SP_F32 : type);
    Reference held = reference_held_as(&matrix, from == SP_DENSE ? SP_CSR : from, 2);
    sp_matrix stored = upload_in(&matrix, from, type);
    uint64_t before = stored_bytes();
    for (int i = 0; i < 2 * COUNT_OF(all_types); i++) {
        sp_host_matrix asked = random_form(&random, to, all_types[i / 2], &matrix);
        if (to == SP_BSR || (to == SP_DENSE && !asked.order))
            asked.order = to == SP_BSR ? SP_DEFAULT_ORDER : SP_ROW_ORDER;
        sp_host_matrix found = asked;
        assert_ok(sp_download_as(db, stored, &found));
        assert_is_form(&found, &asked);
        assert_matches(&found, &held);
        sp_host_free(&found);
    }
    ck_assert_uint_eq(stored_bytes(), before);
    assert_stored(stored, from, type, &matrix);
    reference_free(&matrix);
    reference_free(&held);
}
END_TEST

START_TEST(into_the_callers_array_around_its_gaps) {
    static const float wanted[][8] = {
        [SP_ROW_ORDER] = {1, 0, 3, -7, 4, 5, 0, -7}, [SP_COL_ORDER] = {1, 4, -7, 0, 5, -7, 3, 0}};
    int rest = _i;
    sp_matrix stored = upload_text_in("1 . 3; 4 5 .", TAKE(&rest, all_formats), SP_F64);
    float values[8] = {-7, -7, -7, -7, -7, -7, -7, -7};
    sp_host_matrix host = {.format = SP_DENSE, .type = SP_F32, .rows = 2, .cols = 3};
    host.order = TAKE(&rest, all_orders);
    host.leading = host.order == SP_ROW_ORDER ? 4 : 3;
    host.values = values;
    assert_ok(sp_download_as(db, stored, &host));
    assert_refused(sp_download_as(db, sp_transposed(stored), &host), SP_ERROR_SHAPE, "3 x 2");
    ck_assert_ptr_eq(host.values, values);
    ck_assert_mem_eq(values, wanted[host.order], sizeof values);
}
END_TEST

// The last column is 2^31 - 1 from 0, which fits, and 2^31 from 1, which does not.
START_TEST(indices_are_never_cut_to_32_bits) {
    Reference matrix = {.rows = 1, .cols = POWER(31) + _i};
    reference_add(&matrix, 0, matrix.cols - 1, 7);
    sp_matrix stored = upload(&matrix, SP_F32);
    sp_host_matrix host = {.index_bits = 32, .base = 1 - _i};
    ck_assert_int_ne(sp_download_as(db, stored, &host), SP_OK);
    ck_assert_ptr_nonnull(strstr(sp_error_message(db), "32"));
    ck_assert(!host.values && host.index_bits == 32);
    host.index_bits = 64;
    assert_ok(sp_download_as(db, stored, &host));
    assert_matches(&host, &matrix);
    sp_host_free(&host);
    reference_free(&matrix);
}
END_TEST

void add_download_tests(TCase *tests) {
    int formats = COUNT_OF(all_formats);
    tcase_add_loop_test(tests, from_every_format_in_every_form, 0, formats * formats);
    tcase_add_loop_test(tests, into_the_callers_array_around_its_gaps, 0, 2 * formats);
    tcase_add_loop_test(tests, indices_are_never_cut_to_32_bits, 0, 2);
}
