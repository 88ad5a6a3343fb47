// Inputs of the kinds that other sparse libraries have got wrong, each with its right value. Those
// that need gigabytes are in large.c, and the one that needs a limit on memory in store/memory.c.
#include "tests/server/fixture.h"

static sp_matrix dense_text(const char *text, sp_type type) {
    return upload_text_in(text, SP_DENSE, type);
}

static void assert_times_1_2_3(sp_matrix sample) {
    assert_text(multiply(sample, dense_text("1; 2; 3", SP_F64), NULL), "7; 6; 19");
}

// Runs `check` on the product by the server's own choice, and by each kernel that applies.
static void check_each_kernel(sp_matrix a, sp_matrix x, void (*check)(sp_matrix product)) {
    sp_info info = describe(a);
    for (int i = -1; i < info.kernel_count; i++) {
        sp_options options = {.kernel = i < 0 ? NULL : info.kernels[i]};
        sp_matrix product;
        note_case("kernel %s", i < 0 ? "any" : options.kernel);
        sp_status status = sp_multiply(db, a, x, &options, &product);
        if (status && i >= 0) {
            assert_refused(status, SP_ERROR_INVALID, "does not apply");
            continue;
        }
        assert_ok(status);
        check(product);
        release(product);
    }
}

static void check_row_sums(sp_matrix product) {
    static const float sums[] = {3, 3, 9};
    sp_host_matrix host = download(product);
    ck_assert(host.rows == 3 && host.cols >= 1048560 && host.order == SP_COL_ORDER);
    for (int64_t k = 0; k < host.rows * host.cols; k++)
        if (value_at(host.values, SP_F32, k) != sums[k % 3])
            ck_abort_msg("%scolumn %d is wrong", noted_case(), (int)(k / 3));
    sp_host_free(&host);
}

START_TEST(more_dense_columns_than_a_grid_has_blocks) {
    sp_matrix ones = convert(upload_ones(3, 1048560 + _i, SP_F32, NULL),
                             (sp_options){.format = SP_DENSE, .order = SP_COL_ORDER});
    check_each_kernel(upload_text(SAMPLE, SP_F32, NULL), ones, check_row_sums);
}
END_TEST

START_TEST(an_adjoint_conjugates_and_a_transpose_does_not) {
    int rest = _i;
    sp_matrix m = upload_text_in("1+2i 0+3i; . 4-1i", TAKE(&rest, all_formats), SP_C128);
    sp_matrix x = upload_text_in("1; 0+1i", rest ? SP_DENSE : SP_CSR, SP_C128);
    assert_text(multiply(sp_adjoint(m), x, NULL), "1-2i; -1+1i");
    assert_text(multiply(sp_transposed(m), x, NULL), "1+2i; 1+7i");
}
END_TEST

START_TEST(coo_listed_by_column) {
    assert_times_1_2_3(upload_arrays(&(sp_host_matrix){.format = SP_COO,
                                                       .type = SP_F64,
                                                       .rows = 3,
                                                       .cols = 3,
                                                       .nnz = 5,
                                                       .row_indices = (int32_t[]){0, 2, 1, 0, 2},
                                                       .col_indices = (int32_t[]){0, 0, 1, 2, 2},
                                                       .values = (double[]){1, 4, 3, 2, 5}}));
}
END_TEST

static void check_padded_product(sp_matrix product) {
    assert_text(product, "7; 7; 10; 10");
}

START_TEST(bell_padding_is_not_block_column_0) {
    sp_host_matrix host = {
        .format = SP_BELL, .type = SP_F64, .rows = 4, .cols = 4, .block = 2, .ell_cols = 4};
    host.col_indices = (int32_t[]){1, -1, 0, 1};
    host.values = (double[]){1, 1, 9, 9, 1, 1, 9, 9, 1, 1, 1, 1, 1, 1, 1, 1};
    sp_type type = all_types[_i];
    check_each_kernel(convert(upload_arrays(&host), (sp_options){.type = type}),
                      dense_text("1; 2; 3; 4", type), check_padded_product);
}
END_TEST

START_TEST(bell_values_are_one_array_in_row_order) {
    sp_host_matrix host = {
        .format = SP_BELL, .type = SP_F64, .rows = 2, .cols = 4, .block = 2, .ell_cols = 4};
    host.col_indices = (int32_t[]){1, 0};
    host.values = (double[]){1, 2, 3, 4, 5, 6, 7, 8};
    assert_text(convert(upload_arrays(&host), (sp_options){.format = SP_DENSE}),
                "3 4 1 2; 7 8 5 6");
}
END_TEST

START_TEST(a_strided_vector_on_both_sides) {
    static const double x[] = {1, -7, -7, -7, 2, -7, -7, -7, 3, -7, -7, -7};
    static const double wanted[] = {7, -7, -7, -7, 6, -7, -7, -7, 19, -7, -7, -7};
    double y[COUNT_OF(x)];
    memcpy(y, x, sizeof x);
    sp_host_matrix host = {.format = SP_DENSE,
                           .type = SP_F64,
                           .rows = 3,
                           .cols = 1,
                           .order = SP_ROW_ORDER,
                           .leading = 4,
                           .values = x};
    sp_matrix product = multiply(upload_text(SAMPLE, SP_F64, NULL), upload_arrays(&host), NULL);
    host.values = y;
    assert_ok(sp_download_as(db, product, &host));
    ck_assert_mem_eq(y, wanted, sizeof y);
}
END_TEST

static void check_6000(sp_matrix product) {
    assert_text(product, "6000");
}

static void check_1024(sp_matrix product) {
    assert_text(product, "1024");
}

START_TEST(sums_in_16_bits_do_not_stall) {
    int rest = _i;
    sp_options row = {.format = TAKE(&rest, all_formats)};
    bool brain = take_digit(&rest, 2), transposed = rest;
    int64_t count = brain ? 1024 : 6000;
    sp_matrix ones = upload_ones(count, 1, brain ? SP_BF16 : SP_F16, NULL);
    sp_matrix a =
        transposed ? sp_transposed(convert(ones, row)) : convert(sp_transposed(ones), row);
    void (*check)(sp_matrix) = brain ? check_1024 : check_6000;
    check_each_kernel(a, convert(ones, (sp_options){.format = SP_DENSE}), check);
    check(multiply(a, ones, NULL));
}
END_TEST

static void check_just_over_one(sp_matrix product) {
    assert_full_of(product, 32, 32, 1 + 0x1p-20);
}

START_TEST(f32_never_runs_as_tf32) {
    Reference scaled = {.rows = 32, .cols = 32};
    for (int64_t k = 0; k < scaled.rows; k++)
        reference_add(&scaled, k, k, 1 + 0x1p-20);
    sp_options options = {.format = all_formats[_i]};
    options.block = format_has_size(options.format) ? 16 : 0;
    sp_matrix a = convert(upload(&scaled, SP_F32), options),
              ones = upload_ones(32, 32, SP_F32, NULL);
    check_each_kernel(a, convert(ones, (sp_options){.format = SP_DENSE}), check_just_over_one);
    check_just_over_one(multiply(a, ones, NULL));
    reference_free(&scaled);
}
END_TEST

START_TEST(every_routine_sums_duplicates) {
    Entry entries[] = {{0, 1, 2, 0}, {0, 0, 1, 0}, {0, 1, 5, 0}};
    sp_matrix a = upload_in(&(Reference){1, 2, 3, 3, entries}, sparse_formats[_i], SP_F64);
    assert_text(convert(a, (sp_options){.format = SP_DENSE}), "1 7");
    assert_text(multiply(a, dense_text("1; 10", SP_F64), NULL), "71");
    assert_text(multiply(a, upload_text("1; 10", SP_F64, NULL), NULL), "71");
}
END_TEST

START_TEST(a_bad_index_is_not_fatal) {
    int32_t offsets[] = {0, 2, 3, 5}, indices[] = {0, 2, 1, 0, 2};
    sp_host_matrix host = {.format = SP_CSR,
                           .type = SP_F64,
                           .rows = 3,
                           .cols = 3,
                           .nnz = 5,
                           .offsets = offsets,
                           .col_indices = indices,
                           .values = (double[]){1, 2, 3, 4, 5}};
    sp_matrix good = upload_arrays(&host);
    for (indices[1] = 3; indices[1] >= -1; indices[1] -= 4)
        assert_refused(sp_upload(db, &host, NULL, NULL), SP_ERROR_INVALID, "column");
    indices[1] = 2;
    host.offsets = (int32_t[]){0, 3, 2, 5};
    assert_refused(sp_upload(db, &host, NULL, NULL), SP_ERROR_INVALID, "offset");
    assert_times_1_2_3(good);
}
END_TEST

START_TEST(vectors_that_start_one_element_into_a_buffer) {
    _Alignas(16) char buffer[4 * sizeof(double)] = {0};
    sp_type type = _i & 1 ? SP_F64 : SP_F32;
    sp_host_matrix y = {.format = SP_DENSE,
                        .type = type,
                        .rows = 3,
                        .cols = 1,
                        .order = SP_ROW_ORDER,
                        .values = buffer + sp_type_size(type)};
    sp_options options = {.beta = SP_SCALAR(_i >> 1), .add = upload_arrays(&y)};
    sp_matrix product =
        multiply_with(upload_text(SAMPLE, type, NULL), dense_text("1; 2; 3", type), options);
    assert_ok(sp_download_as(db, product, &y));
    static const double wanted[] = {0, 7, 6, 19};
    for (int k = 0; k < COUNT_OF(wanted); k++)
        ck_assert(value_at(buffer, type, k) == wanted[k]);
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = server_suite("known_faults", NULL);
    TCase *tests = server_case(suite, "known_faults");
    int formats = COUNT_OF(all_formats);
    tcase_add_loop_test(tests, more_dense_columns_than_a_grid_has_blocks, 0, 2);
    tcase_add_loop_test(tests, an_adjoint_conjugates_and_a_transpose_does_not, 0, 2 * formats);
    tcase_add_test(tests, coo_listed_by_column);
    tcase_add_loop_test(tests, bell_padding_is_not_block_column_0, 0, COUNT_OF(all_types));
    tcase_add_test(tests, bell_values_are_one_array_in_row_order);
    tcase_add_test(tests, a_strided_vector_on_both_sides);
    tcase_add_loop_test(tests, sums_in_16_bits_do_not_stall, 0, 4 * formats);
    tcase_add_loop_test(tests, f32_never_runs_as_tf32, 0, formats);
    tcase_add_loop_test(tests, every_routine_sums_duplicates, 0, COUNT_OF(sparse_formats));
    tcase_add_test(tests, a_bad_index_is_not_fatal);
    tcase_add_loop_test(tests, vectors_that_start_one_element_into_a_buffer, 0, 4);
    return suite;
}
