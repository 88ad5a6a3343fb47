// --dry-run on products without filters. The suites of filters and of memory try it on theirs.
#include "tests/server/problem.h"
#include "tests/server/spgemm/sweeps.h"

// A product comes after the dry run too, in case that leaves something behind.
static void assert_exact(const Problem *problem) {
    sp_info real = assert_solves(problem);
    assert_foretold(*problem, &real);
    assert_solves(problem);
}

START_TEST(every_form_of_operands_and_result) {
    static const int64_t sizes[] = {0, 1, 7, 20, 20, 45};
    Random random = {_i};
    for (int trial = 0; trial < 30; trial++) {
        int64_t sides[] = {PICK(&random, sizes), PICK(&random, sizes), PICK(&random, sizes)};
        const int places[][2] = {{0, 1}, {1, 2}, {0, 2}};
        Operand terms[3];
        for (int i = 0; i < COUNT_OF(terms); i++) {
            sp_format format = _i ? PICK(&random, sparse_formats) : PICK(&random, all_formats);
            terms[i] = random_operand(&random, sides[places[i][0]], sides[places[i][1]],
                                      random_kind(&random, format));
        }
        Problem problem = {&terms[0], &terms[1], trial % 2 ? &terms[2] : NULL, NULL, {0}};
        problem.options.format = (sp_format)_i;
        problem.options.type = trial % 3 ? SP_DEFAULT_TYPE : SP_C128;
        assert_exact(&problem);
        for (int i = 0; i < COUNT_OF(terms); i++)
            operand_free(&terms[i]);
    }
}
END_TEST

START_TEST(every_sweep) {
    Factors factors = sweep_factors(_i, SP_F32, false);
    sp_matrix a = upload(&factors.a, SP_F32), b = upload(&factors.b, SP_F32);
    sp_info foretold, real;
    assert_ok(sp_spgemm(db, a, b, &(sp_options){.dry_run = true, .info = &foretold}, NULL));
    multiply_with(a, b, (sp_options){.info = &real});
    ck_assert_int_eq(foretold.nnz, real.nnz);
    ck_assert_uint_eq(foretold.bytes, real.bytes);
    factors_free(&factors);
}
END_TEST

START_TEST(entries_that_cancel_are_counted) {
    sp_info info;
    assert_ok(sp_spgemm(db, upload_text("1 -1", SP_F64, NULL),
                        upload_text("2 3; 2 .", SP_F64, NULL),
                        &(sp_options){.dry_run = true, .info = &info}, NULL));
    ck_assert_int_eq(info.nnz, 2);
    ck_assert_uint_eq(info.bytes, 2 * sizeof(int32_t) + 2 * (sizeof(int32_t) + sizeof(double)));
}
END_TEST

START_TEST(it_refuses_what_the_product_would) {
    sp_matrix a = upload_text("1 2 3", SP_F64, NULL);
    sp_info info;
    sp_options options = {.dry_run = true, .info = &info};
    assert_refused(sp_spgemm(db, a, a, &options, NULL), SP_ERROR_SHAPE, "1 x 3");
    options.name = "C";
    assert_refused(sp_spgemm(db, a, sp_transposed(a), &options, NULL), SP_ERROR_INVALID, "dry run");
    ck_assert_uint_eq(report().names, 0);
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = server_suite("dry_run", NULL);
    TCase *tests = server_case(suite, "dry_run");
    tcase_add_loop_test(tests, every_form_of_operands_and_result, 0, 1 + COUNT_OF(all_formats));
    tcase_add_loop_test(tests, every_sweep, 0, SWEEP_COUNT);
    tcase_add_test(tests, entries_that_cancel_are_counted);
    tcase_add_test(tests, it_refuses_what_the_product_would);
    return suite;
}
