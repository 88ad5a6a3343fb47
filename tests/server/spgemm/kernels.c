// Plain products on every path of every backend.
#include "tests/server/fixture.h"
#include "tests/server/spgemm/sweeps.h"

static void assert_product_in(sp_type type, const Factors *factors, const Reference *expected) {
    sp_matrix a = upload(&factors->a, type), b = upload(&factors->b, type);
    for (int i = 0; i < COUNT_OF(all_kernels); i++) {
        sp_matrix c = multiply(a, b, all_kernels[i]);
        assert_stored(c, SP_CSR, type, expected);
        assert_ok(sp_release(db, c));
    }
    assert_ok(sp_release(db, a));
    assert_ok(sp_release(db, b));
}

// Values that are exact in the narrow type let one reference serve both.
static void run_sweep(int sweep, sp_type narrow, sp_type wide) {
    Factors factors = sweep_factors(sweep, narrow, false);
    Reference expected = reference_product(&factors.a, &factors.b);
    assert_product_in(narrow, &factors, &expected);
    assert_product_in(wide, &factors, &expected);
    reference_free(&expected);
    factors_free(&factors);
}

START_TEST(real_sweep) {
    run_sweep(_i, SP_F32, SP_F64);
}
END_TEST

START_TEST(complex_sweep) {
    run_sweep(_i, SP_C64, SP_C128);
}
END_TEST

// A large product has more classes of rows than a small one, and other bounds between them.
static void add_ballast(Factors *factors) {
    enum { ROWS = 30000, LENGTH = 40, LENGTH_IN_B = 8 };
    Reference *a = &factors->a, *b = &factors->b;
    int64_t first = b->rows;
    for (; b->rows < first + LENGTH; b->rows++)
        for (int64_t i = 0; i < LENGTH_IN_B; i++)
            reference_add(b, b->rows, i + b->rows % 2, random_value(&factors->random, SP_F32));
    a->cols = b->rows;
    for (int row = 0; row < ROWS; row++, a->rows++)
        for (int64_t k = first; k < b->rows; k++)
            reference_add(a, a->rows, k, random_value(&factors->random, SP_F32));
}

START_TEST(sweep_in_a_large_product) {
    Factors factors = sweep_factors(_i, SP_F32, false);
    add_ballast(&factors);
    Reference expected = reference_product(&factors.a, &factors.b);
    assert_product_in(_i % 2 ? SP_F64 : SP_F32, &factors, &expected);
    reference_free(&expected);
    factors_free(&factors);
}
END_TEST

// A GPU takes these rows out of order: they are many and scattered, and B is larger than its cache.
START_TEST(scattered_rows_of_a_large_factor) {
    enum { ROWS = 70000, INNER = 450000, COLS = 1 << 20, LENGTH = 10 };
    Factors factors = factors_new(1, SP_F64, COLS);
    factors.a.cols = INNER;
    for (int row = 0; row < ROWS; row++)
        add_random_row(&factors.random, &factors.a, LENGTH, 0, INNER);
    for (int row = 0; row < INNER; row++)
        add_random_row(&factors.random, &factors.b, LENGTH, 0, COLS);
    randomize(&factors.random, &factors.a, SP_F64);
    randomize(&factors.random, &factors.b, SP_F64);
    Reference expected = reference_product(&factors.a, &factors.b);
    assert_product_in(SP_F64, &factors, &expected);
    reference_free(&expected);
    factors_free(&factors);
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = server_suite("kernels", NULL);
    tcase_add_loop_test(server_case(suite, "real"), real_sweep, 0, SWEEP_COUNT);
    tcase_add_loop_test(server_case(suite, "complex"), complex_sweep, 0, SWEEP_COUNT);
    TCase *large = server_case(suite, "large");
    tcase_add_loop_test(large, sweep_in_a_large_product, 0, SWEEPS_BY_SIZE);
    tcase_add_test(server_case(suite, "scattered"), scattered_rows_of_a_large_factor);
    return suite;
}
