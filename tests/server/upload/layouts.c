// Every way to send a matrix, and every way to keep it, gives the same matrix back.
#include "tests/server/upload/cases.h"

static void assert_round_trip(const Reference *matrix, sp_host_matrix form, sp_options options) {
    sp_info info;
    options.info = &info;
    sp_matrix stored = upload_as(matrix, form, &options);
    sp_format format = options.format          ? options.format
                       : form.format == SP_COO ? SP_CSR
                                               : form.format;
    sp_type type = options.type ? options.type : form.type;
    Reference sorted = reference_apply(matrix, SP_PLAIN);
    note_case("%s %s to %s %s", sp_format_name(form.format), sp_type_name(form.type),
              sp_format_name(format), sp_type_name(type));
    assert_converted(stored, &sorted, form, format, type);
    ck_assert(info.rows == matrix->rows && info.cols == matrix->cols);
    ck_assert(info.format == format && info.type == type);
    release(stored);
    reference_free(&sorted);
}

START_TEST(every_pair_of_formats_and_of_types) {
    sp_format sent = all_formats[_i % COUNT_OF(all_formats)],
              kept = all_formats[_i / COUNT_OF(all_formats)];
    Random random = {_i};
    for (int from = 0; from < COUNT_OF(all_types); from++)
        for (int to = 0; to < COUNT_OF(all_types); to++) {
            sp_type type = all_types[from];
            Reference matrix = random_matrix(&random, 13, 41, 150, type);
            for (int64_t k = 0; k < matrix.count && !sp_type_is_complex(all_types[to]); k++)
                matrix.entries[k].value = creall(matrix.entries[k].value);
            assert_round_trip(&matrix, random_form(&random, sent, type, &matrix),
                              (sp_options){.format = kept, .type = all_types[to]});
            reference_free(&matrix);
        }
}
END_TEST

START_TEST(index_widths_and_bases_in_any_mix) {
    Reference matrix = matrix_of(SAMPLE);
    sp_host_matrix form = form_of(sparse_formats[_i / 8], SP_F32);
    form.offset_bits = _i & 1 ? 64 : 32;
    form.index_bits = _i & 2 ? 64 : 32;
    form.base = _i & 4 ? 1 : 0;
    sp_matrix stored = upload_as(&matrix, form, NULL);
    assert_text(stored, SAMPLE);
    ck_assert_int_eq(describe(stored).index_bits, 32);
    reference_free(&matrix);
}
END_TEST

START_TEST(dense_orders_with_gaps) {
    static const double by_order[][6] = {
        [SP_ROW_ORDER] = {1, 2, 3, 4, 5, 6}, [SP_COL_ORDER] = {1, 4, 2, 5, 3, 6}};
    Reference matrix = matrix_of("1 2 3; 4 5 6");
    sp_host_matrix back, form = {.format = SP_DENSE, .type = SP_F64, .leading = 5};
    form.order = _i % 2 ? SP_COL_ORDER : SP_ROW_ORDER;
    sp_order wanted = (sp_order)(_i / 2), order = wanted ? wanted : form.order;
    assert_ok(sp_download(db, upload_as(&matrix, form, &(sp_options){.order = wanted}), &back));
    ck_assert_int_eq(back.order, order);
    ck_assert_mem_eq(back.values, by_order[order], sizeof by_order[order]);
    sp_host_free(&back);
    reference_free(&matrix);
}
END_TEST

START_TEST(matrices_without_entries) {
    Reference matrix = {.rows = _i & 1 ? 3 : 0, .cols = _i & 2 ? 4 : 0};
    for (int sent = 0; sent < COUNT_OF(all_formats); sent++)
        for (int kept = 0; kept < COUNT_OF(all_formats); kept++)
            assert_round_trip(&matrix, form_of(all_formats[sent], SP_F64),
                              (sp_options){.format = all_formats[kept]});
}
END_TEST

// CSC is left out, for its offset for each column.
START_TEST(columns_past_32_bits) {
    static const int64_t sizes[] = {INT32_MAX, POWER(31), POWER(32) + 5, POWER(62)};
    static const sp_format formats[] = {SP_CSR, SP_COO, SP_BSR, SP_BELL, SP_SELL};
    Random random = {_i};
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        Reference matrix = random_entries(&random, 40, sizes[i], 500, SP_F64);
        reference_add(&matrix, 39, sizes[i] - 1, 7);
        reference_add(&matrix, 39, sizes[i] - 1, 2);
        sp_host_matrix form = random_form(&random, formats[_i], SP_F64, &matrix);
        for (int kept = 0; kept < COUNT_OF(formats); kept++)
            assert_round_trip(&matrix, form, (sp_options){.format = formats[kept]});
        sp_matrix csr = upload_as(&matrix, form, &(sp_options){.format = SP_CSR});
        if (sizes[i] != POWER(31))
            ck_assert_int_eq(describe(csr).index_bits, i ? 64 : 32);
        reference_free(&matrix);
    }
}
END_TEST

START_TEST(rows_past_32_bits_in_csc) {
    Random random = {1};
    Reference matrix = random_matrix(&random, POWER(44), 40, 500, SP_F32);
    sp_host_matrix form = {.format = SP_CSC, .type = SP_F32, .index_bits = 64};
    sp_matrix stored = upload_as(&matrix, form, NULL);
    assert_stored(stored, SP_CSC, SP_F32, &matrix);
    reference_free(&matrix);
}
END_TEST

START_TEST(payloads_of_many_megabytes) {
    Random random = {_i};
    sp_format format = all_formats[_i];
    int64_t count = format_has_blocks(format) ? 70001 : 300001;
    Reference matrix = format == SP_DENSE ? random_matrix(&random, 701, 603, 100000, SP_C128)
                                          : random_entries(&random, 30011, 5003, count, SP_C128);
    sp_host_matrix form = random_form(&random, format, SP_C128, &matrix);
    form.block = form_of(format, SP_C128).block;
    assert_round_trip(&matrix, form, (sp_options){0});
    reference_free(&matrix);
}
END_TEST

START_TEST(random_matrices_in_random_forms) {
    Random random = {_i};
    for (int trial = 0; trial < 10; trial++) {
        sp_format format = PICK(&random, all_formats);
        sp_type type = PICK(&random, all_types);
        int64_t rows = random_size(&random, 200), cols = random_size(&random, 200);
        bool sorted = format == SP_DENSE || random_below(&random, 3) == 0;
        Reference matrix = (sorted ? random_matrix : random_entries)(
            &random, rows, cols, random_size(&random, 5000), type);
        sp_options options = {.format =
                                  (sp_format)random_below(&random, COUNT_OF(all_formats) + 1)};
        assert_round_trip(&matrix, random_form(&random, format, type, &matrix), options);
        reference_free(&matrix);
    }
}
END_TEST

void add_layout_tests(TCase *tests) {
    int formats = COUNT_OF(all_formats);
    tcase_add_loop_test(tests, every_pair_of_formats_and_of_types, 0, formats * formats);
    tcase_add_loop_test(tests, index_widths_and_bases_in_any_mix, 0, 8 * COUNT_OF(sparse_formats));
    tcase_add_loop_test(tests, dense_orders_with_gaps, 0, 6);
    tcase_add_loop_test(tests, matrices_without_entries, 0, 4);
    tcase_add_loop_test(tests, columns_past_32_bits, 0, 5);
    tcase_add_test(tests, rows_past_32_bits_in_csc);
    tcase_add_loop_test(tests, payloads_of_many_megabytes, 0, formats);
    tcase_add_loop_test(tests, random_matrices_in_random_forms, 0, 20);
}
