// A sparse product needs room for its operands and its result, a tenth more, and 1 MiB. A filler
// takes the rest of this server's memory.
#include "tests/server/spgemm/filtering.h"
#include "tests/server/spgemm/sweeps.h"

#define MIB (UINT64_C(1) << 20)
#define LIMIT (128 * MIB)

// Leaves this many bytes free, or a little more. Derived forms count as free.
static sp_matrix leave_free(uint64_t bytes) {
    enum { ROUNDING = 1024 };
    ck_assert_uint_gt(LIMIT, stored_bytes() + bytes + ROUNDING);
    Reference row = {
        .rows = 1, .cols = (int64_t)((LIMIT - stored_bytes() - bytes - ROUNDING) / sizeof(double))};
    sp_matrix empty = upload(&row, SP_F64);
    sp_matrix filler = convert(empty, (sp_options){.format = SP_DENSE});
    release(empty);
    return filler;
}

static uint64_t csr_bytes(const Reference *matrix, sp_type type) {
    size_t index = matrix->cols > INT32_MAX ? sizeof(int64_t) : sizeof(int32_t);
    return (matrix->rows + 1) * index + matrix->count * (index + sp_type_size(type));
}

static uint64_t transpose_bytes(const Operand *operand) {
    return operand->kind.op & SP_TRANSPOSED ? csr_bytes(&operand->entries, operand->kind.type) : 0;
}

// The server must hold nothing but the operands.
static sp_matrix leave_room_for(const Problem *problem, const Reference *result) {
    uint64_t made = csr_bytes(result, problem_type(problem)) + transpose_bytes(problem->a) +
                    transpose_bytes(problem->b);
    return leave_free(made + (stored_bytes() + made) / 10 + MIB);
}

static void assert_fits(const Problem *problem, const Reference *sum) {
    Reference expected = problem_filtered(problem, sum);
    sp_matrix filler = leave_room_for(problem, &expected);
    sp_info info = assert_gives(problem, &expected);
    assert_foretold(*problem, &info);
    ck_assert_uint_le(report().memory_used, LIMIT);
    release(filler);
    reference_free(&expected);
}

static Reference even_rows(Random *random, int64_t rows, int64_t cols, int64_t length) {
    Reference matrix = {.cols = cols};
    while (matrix.rows < rows)
        add_random_row(random, &matrix, length, 0, cols);
    return matrix;
}

// Each shape strains another kind of scratch.
enum {
    MANY_SHORT_ROWS,
    MANY_PRODUCTS,
    SCATTERED,
    ONE_LONG_ROW,
    LONG_ROW_OF_A,
    LARGE_B,
    HYPERSPARSE,
    LARGE_RESULT
};

// A has `a_length` entries in each row, and B `b_length`.
static const struct {
    int64_t rows, inner, cols, a_length, b_length;
} shapes[] = {
    [MANY_SHORT_ROWS] = {200000, 1000, 1000, 1, 1},
    [MANY_PRODUCTS] = {200, 200, 200, 200, 200},
    [SCATTERED] = {1500, 3000, POWER(22), 20, 15},
    [ONE_LONG_ROW] = {1, 300, POWER(22), 300, 1000},
    [LONG_ROW_OF_A] = {1, 200000, 3000, 200000, 1},
    [LARGE_B] = {40, 30000, 30000, 800, 10},
    [HYPERSPARSE] = {200, 10000, POWER(40), 50, 20},
    [LARGE_RESULT] = {700, 2, 700, 2, 500},
};

typedef struct Pair {
    Random random;
    Operand a, b;
    Reference product;
} Pair;

// The values are whole.
static Pair pair_of(int shape, Kind left, Kind right) {
    Pair pair = {.random = {shape}};
    Reference a =
        even_rows(&pair.random, shapes[shape].rows, shapes[shape].inner, shapes[shape].a_length);
    Reference b =
        even_rows(&pair.random, shapes[shape].inner, shapes[shape].cols, shapes[shape].b_length);
    randomize_whole(&pair.random, &a, left.type, 3);
    randomize_whole(&pair.random, &b, right.type, 3);
    pair.a = operand_of(&pair.random, &a, left);
    pair.b = operand_of(&pair.random, &b, right);
    pair.product = reference_product(&a, &b);
    reference_free(&a);
    reference_free(&b);
    return pair;
}

static Pair plain_pair(int shape, sp_type type) {
    Kind kind = {.format = SP_CSR, .type = type};
    return pair_of(shape, kind, kind);
}

static void pair_free(Pair *pair) {
    operand_free(&pair->a);
    operand_free(&pair->b);
    reference_free(&pair->product);
}

START_TEST(a_plain_product_of_every_shape) {
    static const sp_type types[] = {SP_F64, SP_F32, SP_C128};
    Pair pair = plain_pair(_i, types[_i % COUNT_OF(types)]);
    assert_fits(&(Problem){.a = &pair.a, .b = &pair.b}, &pair.product);
    pair_free(&pair);
}
END_TEST

START_TEST(filters_need_no_room_for_what_they_drop) {
    Pair pair = plain_pair(_i, SP_F64);
    assert_fits(&(Problem){.a = &pair.a, .b = &pair.b, .options.top = 10}, &pair.product);
    assert_fits(&(Problem){.a = &pair.a, .b = &pair.b, .options.min = SP_SCALAR(9)}, &pair.product);

    Reference pattern = {.rows = pair.product.rows, .cols = pair.product.cols};
    for (int64_t k = 0; k < pair.product.count; k += 1 + random_below(&pair.random, 40))
        reference_add(&pattern, pair.product.entries[k].row, pair.product.entries[k].col, 1);
    Operand mask = csr_operand(&pattern, SP_F32);
    Problem problem = {.a = &pair.a, .b = &pair.b, .mask = &mask};
    assert_fits(&problem, &pair.product);
    problem.options = (sp_options){.complement = true, .no_diagonal = true, .top = 3};
    assert_fits(&problem, &pair.product);
    operand_free(&mask);
    reference_free(&pattern);
    pair_free(&pair);
}
END_TEST

START_TEST(rows_of_every_size_in_one_product) {
    Factors factors = sampler_factors(SP_F64, POWER(22));
    Operand a = csr_operand(&factors.a, SP_F64), b = csr_operand(&factors.b, SP_F64);
    Reference product = reference_product(&factors.a, &factors.b);
    assert_fits(&(Problem){.a = &a, .b = &b, .options.top = _i ? 50 : 0}, &product);
    reference_free(&product);
    operand_free(&a);
    operand_free(&b);
    factors_free(&factors);
}
END_TEST

START_TEST(a_transpose_counts_as_an_operand) {
    int rest = _i;
    Kind left = {SP_CSR, SP_C64, take_digit(&rest, 2) ? SP_ADJOINT : SP_PLAIN, SP_DEFAULT_ORDER, 0};
    Kind right = left;
    right.op = left.op ? SP_PLAIN : SP_TRANSPOSED;
    Pair pair = pair_of(rest ? LARGE_RESULT : LARGE_B, left, right);
    assert_fits(&(Problem){.a = &pair.a, .b = &pair.b, .options.top = rest ? 10 : 0},
                &pair.product);
    pair_free(&pair);
}
END_TEST

START_TEST(with_scalars_and_an_addend) {
    Pair pair = plain_pair(SCATTERED, SP_F64);
    Reference value = even_rows(&pair.random, pair.product.rows, pair.product.cols, 30);
    randomize_whole(&pair.random, &value, SP_F64, 3);
    Operand c = csr_operand(&value, SP_F64);
    Problem problem = {&pair.a, &pair.b, &c, NULL, {.alpha = SP_SCALAR(2), .beta = SP_SCALAR(-4)}};
    Reference sum = problem_sum(&problem);
    problem.options.top = _i ? 10 : 0;
    assert_fits(&problem, &sum);
    reference_free(&sum);
    reference_free(&value);
    operand_free(&c);
    pair_free(&pair);
}
END_TEST

START_TEST(a_result_that_cannot_fit_is_refused_with_advice) {
    Pair pair = plain_pair(LARGE_RESULT, SP_F64);
    Problem problem = {.a = &pair.a, .b = &pair.b, .options.top = _i ? 400 : 0};
    Reference expected = problem_filtered(&problem, &pair.product);
    sp_info real = assert_gives(&problem, &expected);
    pair_free(&pair);

    pair = plain_pair(LARGE_RESULT, SP_F64);
    leave_free(real.bytes / 10 * 9);
    uint64_t before = stored_bytes();
    sp_status status = problem_try(&problem, NULL, NULL);
    assert_refused(status, SP_ERROR_MEMORY, "--top");
    assert_refused(status, SP_ERROR_MEMORY, "--mask");
    assert_refused(status, SP_ERROR_MEMORY, "--min");
    assert_message_gives_size((double)real.bytes);
    ck_assert_uint_eq(stored_bytes(), before);

    assert_foretold(problem, &real);
    problem.options.top = 5;
    assert_filters(&problem, &pair.product);
    reference_free(&expected);
    pair_free(&pair);
}
END_TEST

START_TEST(a_plan_makes_room) {
    Pair pair = plain_pair(LARGE_RESULT, SP_F64);
    Problem problem = {.a = &pair.a, .b = &pair.b};
    for (int run = 0; run < 2; run++)
        assert_gives(&problem, &pair.product);
    ck_assert_uint_gt(derived_bytes(pair.a.matrix, "plan"), 0);
    release(leave_free(64 << 10));
    ck_assert_uint_eq(derived_bytes(pair.a.matrix, "plan"), 0);
    for (int run = 0; run < 3; run++)
        assert_fits(&problem, &pair.product);
    pair_free(&pair);
}
END_TEST

// The product fits in one block, which makes a plan or finds one, and only its sum does not.
START_TEST(a_plan_gives_way_to_its_own_product) {
    enum { SIDE = 1500, HALF = SIDE / 2, ENTRIES = SIDE * HALF };
    Random random = {1};
    Reference column = even_rows(&random, SIDE, 1, 1), row = {.rows = 1, .cols = SIDE};
    Reference rest = {.rows = SIDE, .cols = row.cols};
    for (int64_t col = 0; col < HALF; col++)
        reference_add(&row, 0, col, 1);
    for (int64_t k = 0; k < ENTRIES; k++)
        reference_add(&rest, k / HALF, HALF + k % HALF, 1);
    randomize_whole(&random, &column, SP_F32, 3);
    Operand a = csr_operand(&column, SP_F32), b = csr_operand(&row, SP_F32),
            c = csr_operand(&rest, SP_F32);
    Problem problem = {.a = &a, .b = &b, .add = &c};
    Reference sum = problem_sum(&problem);
    sp_matrix filler = leave_room_for(&problem, &sum);
    if (_i)
        release(multiply(a.matrix, b.matrix, NULL));
    ck_assert_str_ne(assert_gives(&problem, &sum).kernel, "reuse");
    release(filler);
    Reference *references[] = {&column, &row, &rest, &sum};
    for (int i = 0; i < COUNT_OF(references); i++)
        reference_free(references[i]);
    operand_free(&a);
    operand_free(&b);
    operand_free(&c);
}
END_TEST

START_TEST(short_memory_changes_no_bit_of_a_repeatable_product) {
    Factors factors = factors_new(1, SP_F32, POWER(16));
    factors_add_mixture(&factors, 400000);
    factors_finish(&factors);
    sp_options options = {.repeatable = true, .top = _i ? 20 : 0};
    sp_matrix roomy =
        multiply_with(upload(&factors.a, SP_F32), upload(&factors.b, SP_F32), options);
    sp_matrix a = upload(&factors.a, SP_F32), b = upload(&factors.b, SP_F32);
    uint64_t result = describe(roomy).bytes;
    leave_free(result + (describe(a).bytes + describe(b).bytes + result) / 10 + MIB);
    assert_same_bits(roomy, multiply_with(a, b, options));
    factors_free(&factors);
}
END_TEST

// Whichever allocation is the one to fail, the product is right or is refused without a trace.
static bool try_with_free(uint64_t bytes, const Problem *problem, const Reference *expected) {
    sp_matrix filler = leave_free(bytes), result;
    uint64_t before = stored_bytes();
    sp_info info;
    sp_status status = problem_try(problem, &info, &result);
    if (status) {
        assert_refused(status, SP_ERROR_MEMORY, "is free. "); // the device is not to blame
        ck_assert_uint_eq(stored_bytes(), before);
    }
    release(filler);
    if (!status)
        assert_result(problem, result, &info, expected);
    return !status;
}

START_TEST(every_amount_of_free_memory) {
    Random random = {_i};
    Operand terms[4];
    for (int i = 0; i < COUNT_OF(terms); i++) {
        Kind kind = random_kind(&random, PICK(&random, sparse_formats));
        Reference value = ragged_matrix(&random, i == 1 ? 60 : 12, i == 0 ? 60 : 900, 200);
        randomize_whole(&random, &value, kind.type, 3);
        terms[i] = operand_of(&random, &value, kind);
        reference_free(&value);
    }
    Problem problem = {&terms[0],
                       &terms[1],
                       _i & 1 ? &terms[2] : NULL,
                       _i & 2 ? &terms[3] : NULL,
                       {.complement = _i & 2 && _i & 8, .top = _i & 4 ? 7 : 0}};
    problem.options.min = _i % 3 ? NULL : SP_SCALAR(1);
    Reference sum = problem_sum(&problem), expected = problem_filtered(&problem, &sum);
    leave_free(4 * MIB);
    int refusals = 0;
    for (uint64_t bytes = 3000; bytes < MIB; bytes += bytes / 4)
        refusals += !try_with_free(bytes, &problem, &expected);
    ck_assert_int_gt(refusals, 0);
    ck_assert(try_with_free(3 * MIB, &problem, &expected));
    for (int i = 0; i < COUNT_OF(terms); i++)
        operand_free(&terms[i]);
    reference_free(&sum);
    reference_free(&expected);
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = server_suite("bounded", &(TestServerOptions){.memory = "128M"});
    TCase *tests = server_case(suite, "bounded");
    tcase_add_loop_test(tests, a_plain_product_of_every_shape, 0, COUNT_OF(shapes));
    tcase_add_loop_test(tests, filters_need_no_room_for_what_they_drop, 0, COUNT_OF(shapes));
    tcase_add_loop_test(tests, rows_of_every_size_in_one_product, 0, 2);
    tcase_add_loop_test(tests, a_transpose_counts_as_an_operand, 0, 4);
    tcase_add_loop_test(tests, with_scalars_and_an_addend, 0, 2);
    tcase_add_loop_test(tests, a_result_that_cannot_fit_is_refused_with_advice, 0, 2);
    tcase_add_test(tests, a_plan_makes_room);
    tcase_add_loop_test(tests, a_plan_gives_way_to_its_own_product, 0, 2);
    tcase_add_loop_test(tests, short_memory_changes_no_bit_of_a_repeatable_product, 0, 2);
    tcase_add_loop_test(server_case(suite, "shortage"), every_amount_of_free_memory, 0, 16);
    return suite;
}
