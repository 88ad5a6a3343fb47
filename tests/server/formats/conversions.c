// From any format and type to any other, on the server.
#include <inttypes.h>

#include "tests/server/formats/cases.h"

static void assert_conversion(sp_matrix source, const Reference *entries, sp_host_matrix form,
                              sp_options options) {
    note_case("%s/%" PRId64 " %s%s to %s/%" PRId64 " %s", sp_format_name(form.format), form.block,
              sp_type_name(form.type), sp_op_suffix(source.op), sp_format_name(options.format),
              options.block, sp_type_name(options.type));
    Reference expected = reference_apply(entries, source.op);
    sp_matrix result = convert(source, options);
    assert_converted(result, &expected, form, options.format, options.type);
    sp_info info = describe(result);
    ck_assert(!options.block || info.block == options.block);
    ck_assert(!options.order || info.order == options.order);
    release(result);
    reference_free(&expected);
}

static sp_options random_target(Random *random, sp_format format, sp_type type) {
    sp_options options = {.format = format, .type = type};
    if (format_has_size(format))
        options.block = random_below(random, 7);
    if (format == SP_DENSE)
        options.order = (sp_order)random_below(random, SP_COL_ORDER + 1);
    return options;
}

START_TEST(every_pair_of_formats_and_of_types) {
    Random random = {_i};
    int rest = _i;
    sp_format from = TAKE(&rest, all_formats), to = TAKE(&rest, all_formats);
    for (int number = 0; number < COUNT_OF(all_types) * COUNT_OF(all_types); number++) {
        rest = number;
        sp_type type = TAKE(&rest, all_types), target = TAKE(&rest, all_types);
        Reference matrix = ragged_matrix(&random, 19, 23, 23);
        reference_round(&matrix, sp_type_is_complex(target) ? SP_C128 : SP_F64);
        reference_round(&matrix, type);
        sp_host_matrix form = random_form(&random, from, type, &matrix);
        sp_matrix source = upload_as(&matrix, form, &(sp_options){.format = from});
        source.op = PICK(&random, all_ops);
        assert_conversion(source, &matrix, form, random_target(&random, to, target));
        release(source);
        reference_free(&matrix);
    }
}
END_TEST

// Each size comes from CSR, and goes on to another size and back to CSR.
START_TEST(any_size_of_block_or_slice) {
    static const sp_format formats[] = {SP_BSR, SP_BELL, SP_SELL};
    static const int64_t sizes[] = {1, 2, 3, 7, 16, 31, 32, 33, 70, 101, 256, 300};
    Random random = {_i};
    int rest = _i;
    sp_host_matrix form = form_of(TAKE(&rest, formats), SP_F32);
    form.block = TAKE(&rest, sizes);
    Reference matrix = ragged_matrix(&random, 70, 101, form.block < 16 ? 101 : 2);
    reference_round(&matrix, SP_F32);
    sp_options options = {.format = form.format, .type = SP_F32, .block = form.block};
    sp_matrix csr = upload(&matrix, SP_F32), sent = upload_as(&matrix, form, NULL);
    assert_conversion(csr, &matrix, form_of(SP_CSR, SP_F32), options);
    assert_same_bits(sent, convert(csr, options));
    assert_conversion(sent, &matrix, form, (sp_options){.format = SP_CSR, .type = SP_F32});
    options.format = PICK(&random, formats);
    options.block = PICK(&random, sizes);
    assert_conversion(sent, &matrix, form, options);
    reference_free(&matrix);
}
END_TEST

START_TEST(very_long_rows_and_runs_of_empty_ones) {
    Random random = {_i};
    Reference matrix = {.rows = 150, .cols = 4001};
    add_random_row(&random, &matrix, 2100, 0, matrix.cols);
    for (int i = 0; i < 50; i++)
        add_random_row(&random, &matrix, random_size(&random, 300), 0, matrix.cols);
    matrix.rows += 100;
    sp_matrix source = upload(&matrix, SP_C128);
    sp_options options = {.format = sparse_formats[_i], .type = SP_C128};
    options.block = format_has_blocks(options.format) ? 2 : 0;
    assert_conversion(source, &matrix, form_of(SP_CSR, SP_C128), options);
    assert_conversion(sp_adjoint(source), &matrix, form_of(SP_CSR, SP_C128), options);
    reference_free(&matrix);
}
END_TEST

static Reference diagonal_blocks(int64_t side) {
    Reference matrix = {.rows = 10 * side, .cols = 10 * side};
    for (int64_t k = 0; k < matrix.rows * side; k++)
        reference_add(&matrix, k / side, k / side / side * side + k % side, 1);
    return matrix;
}

START_TEST(the_default_block_takes_the_fewest_bytes) {
    static const int64_t sides[] = {1, 2, 3, 4, 6, 16, 32};
    for (int i = 0; i < COUNT_OF(sides); i++) {
        Reference matrix = diagonal_blocks(sides[i]);
        sp_options options = {.format = _i ? SP_BELL : SP_BSR};
        ck_assert_int_eq(describe(convert(upload(&matrix, SP_F64), options)).block, sides[i]);
        reference_free(&matrix);
    }
}
END_TEST

START_TEST(defaults_keep_what_the_matrix_has) {
    sp_matrix csr = upload_text(SAMPLE, SP_F16, NULL);
    ck_assert_int_eq(describe(convert(csr, (sp_options){.format = SP_SELL})).block, 32);
    sp_matrix bsr = convert(csr, (sp_options){.format = SP_BSR, .block = 5});
    sp_info bell = describe(convert(bsr, (sp_options){.format = SP_BELL}));
    ck_assert(bell.block == 5 && bell.type == SP_F16);
    sp_info wider = describe(convert(bsr, (sp_options){.type = SP_C64}));
    ck_assert(wider.block == 5 && wider.format == SP_BSR);
    sp_matrix dense = convert(csr, (sp_options){.format = SP_DENSE, .order = SP_COL_ORDER});
    ck_assert_int_eq(describe(convert(dense, (sp_options){.type = SP_F32})).order, SP_COL_ORDER);
    sp_matrix coo = convert(csr, (sp_options){.format = SP_COO});
    ck_assert_int_eq(describe(convert(coo, (sp_options){.type = SP_F32})).format, SP_COO);
}
END_TEST

START_TEST(zeros_in_a_block_are_entries_and_those_of_a_dense_matrix_are_not) {
    sp_matrix csr = upload_text("1 . .; . . .; . . 0", SP_F64, NULL);
    sp_matrix blocks = convert(csr, (sp_options){.format = _i ? SP_BELL : SP_BSR, .block = 2});
    assert_text(convert(blocks, (sp_options){.format = SP_CSR}), "1 0 .; 0 0 .; . . 0");
    sp_matrix dense = convert(blocks, (sp_options){.format = SP_DENSE});
    assert_text(convert(dense, (sp_options){.format = SP_CSR}), "1 . .; . . .; . . .");
}
END_TEST

START_TEST(targets_that_make_no_sense_are_refused) {
    static const sp_options bad[] = {
        {.format = SP_BSR, .block = -1},
        {.format = SP_SELL, .block = POWER(40)},
        {.format = SP_CSR, .block = 2},
        {.format = SP_DENSE, .block = 2},
        {.format = SP_CSC, .order = SP_ROW_ORDER},
        {.format = SP_CSC, .top = 1},
    };
    sp_matrix a = upload_text(SAMPLE, SP_F64, NULL);
    assert_refused(sp_convert(db, a, &bad[_i], NULL), SP_ERROR_INVALID, "");
}
END_TEST

// One long row among a million empty ones.
START_TEST(padding_that_would_not_fit_is_refused_with_its_size) {
    enum { ROWS = 1 << 20, LENGTH = 1 << 16, SIDE = 1 << 19 };
    static const struct {
        sp_options target;
        double bytes;
    } samples[] = {
        {{.format = SP_BELL, .block = 8}, 8.0 * ROWS * LENGTH * sizeof(double)},
        {{.format = SP_SELL, .block = ROWS},
         1.0 * ROWS * LENGTH * (sizeof(double) + sizeof(int64_t))},
        {{.format = SP_BSR, .block = SIDE}, 2.0 * SIDE * SIDE * sizeof(double)},
        {{.format = SP_DENSE}, 1.0 * ROWS * ROWS * sizeof(double)},
    };
    Reference matrix = {.rows = ROWS, .cols = ROWS};
    for (int64_t k = 0; k < LENGTH; k++)
        reference_add(&matrix, 5, k * (ROWS / LENGTH), 1);
    sp_matrix a = upload(&matrix, SP_F64);
    uint64_t before = stored_bytes();
    assert_refused(sp_convert(db, a, &samples[_i].target, NULL), SP_ERROR_MEMORY, "");
    assert_message_gives_size(samples[_i].bytes);
    ck_assert_uint_eq(stored_bytes(), before);
    reference_free(&matrix);
}
END_TEST

void add_conversion_tests(TCase *tests) {
    int formats = COUNT_OF(all_formats);
    tcase_add_loop_test(tests, every_pair_of_formats_and_of_types, 0, formats * formats);
    tcase_add_loop_test(tests, any_size_of_block_or_slice, 0, 3 * 12);
    tcase_add_loop_test(tests, very_long_rows_and_runs_of_empty_ones, 0, COUNT_OF(sparse_formats));
    tcase_add_loop_test(tests, the_default_block_takes_the_fewest_bytes, 0, 2);
    tcase_add_test(tests, defaults_keep_what_the_matrix_has);
    tcase_add_loop_test(tests, zeros_in_a_block_are_entries_and_those_of_a_dense_matrix_are_not, 0,
                        2);
    tcase_add_loop_test(tests, targets_that_make_no_sense_are_refused, 0, 6);
    tcase_add_loop_test(tests, padding_that_would_not_fit_is_refused_with_its_size, 0, 4);
}
