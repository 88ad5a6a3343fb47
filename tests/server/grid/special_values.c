// NaN and Inf reach the entries that they take part in, and no others.
#include <math.h>

#include "tests/server/grid/cases.h"

enum { ROWS = 21, INNER = 37, COLS = 9 };

// Memory that a later result of this size may be given.
static void leave_nan_behind(void) {
    enum { COPIES = 3 };
    sp_matrix held[COPIES * COUNT_OF(all_types)];
    sp_host_matrix host = {.format = SP_DENSE, .rows = ROWS, .cols = COLS};
    host.values = allocate_spoiled((size_t)ROWS * COLS, sp_type_size(SP_C128));
    for (int i = 0; i < COUNT_OF(held); i++) {
        host.type = all_types[i / COPIES];
        assert_ok(sp_upload(db, &host, NULL, &held[i]));
    }
    for (int i = 0; i < COUNT_OF(held); i++)
        release(held[i]);
    sp_host_free(&host);
}

static Operand spoiled_operand(Random *random, int64_t rows, int64_t cols, Kind kind) {
    static const double specials[] = {NAN, INFINITY, -INFINITY, 0};
    Reference value = random_matrix(random, rows, cols, rows * cols / 6, kind.type);
    for (int i = 0; i < COUNT_OF(specials); i++)
        value.entries[random_below(random, value.count)].value = specials[i];
    Operand operand = operand_of(random, &value, kind);
    reference_free(&value);
    return operand;
}

// Every other column is empty, and so are the first and last blocks' columns and many rows.
static Operand gappy_operand(Random *random, Kind kind) {
    Reference value = {.cols = INNER};
    while (value.rows < ROWS)
        add_random_row(random, &value, value.rows / 8 == 1 ? 0 : random_below(random, 5), 4, 16);
    for (int64_t k = 0; k < value.count; k++)
        value.entries[k].col *= 2;
    Operand operand = operand_of(random, &value, kind);
    reference_free(&value);
    return operand;
}

START_TEST(in_either_factor) {
    Random random = {_i};
    for (int number = 0; number < KIND_COUNT; number++) {
        Kind kind = kind_at(number);
        Kind other = random_kind(&random, _i & 2 ? SP_DENSE : PICK(&random, sparse_formats));
        other.type = number % 4 ? kind.type : other.type;
        Operand a = spoiled_operand(&random, ROWS, INNER, _i & 1 ? other : kind);
        Operand b = spoiled_operand(&random, INNER, COLS, _i & 1 ? kind : other);
        assert_solves(&(Problem){.a = &a, .b = &b});
        operand_free(&a);
        operand_free(&b);
    }
}
END_TEST

START_TEST(in_stale_memory_and_in_rows_that_only_padding_meets) {
    Random random = {_i};
    for (int number = 0; number < KIND_COUNT; number++) {
        Kind kind = kind_at(number);
        Operand a = gappy_operand(&random, kind);
        Operand x = partner_of(&random, &a, _i & 1 ? 1 : COLS, (Kind){.type = kind.type});
        if (_i & 2) {
            operand_transpose(&a);
            operand_transpose(&x);
        }
        if (number % COUNT_OF(all_formats) == _i)
            leave_nan_behind();
        assert_solves(&(Problem){.a = _i & 2 ? &x : &a, .b = _i & 2 ? &a : &x});
        operand_free(&a);
        operand_free(&x);
    }
}
END_TEST

// The addend is not read with beta = 0, nor the factors with alpha = 0.
START_TEST(behind_a_zero_scalar) {
    Random random = {_i};
    for (int trial = 0; trial < 18; trial++) {
        Kind kinds[3];
        for (int i = 0; i < COUNT_OF(kinds); i++) {
            kinds[i] = random_kind(&random, _i >> i & 1 ? SP_DENSE : PICK(&random, sparse_formats));
            kinds[i].type = all_types[trial % COUNT_OF(all_types)];
        }
        Operand a = spoiled_operand(&random, ROWS, INNER, kinds[0]);
        Operand b = spoiled_operand(&random, INNER, COLS, kinds[1]);
        Operand c = spoiled_operand(&random, ROWS, COLS, kinds[2]);
        assert_solves(&(Problem){&a, &b, &c, NULL, {.beta = SP_SCALAR(0)}});
        assert_solves(&(Problem){&a, &b, &c, NULL, {.alpha = SP_SCALAR(0)}});
        assert_solves(&(Problem){&a, &b, NULL, NULL, {.alpha = SP_SCALAR(0)}});
        operand_free(&a);
        operand_free(&b);
        operand_free(&c);
    }
}
END_TEST

// The sum in f32 may pass beyond f16 and come back.
START_TEST(products_overflow_silently_and_only_at_the_end) {
    int rest = _i;
    sp_matrix a = upload_text_in("300 -300; -300 -300", TAKE(&rest, all_formats), SP_F16);
    sp_matrix b = upload_text_in("300 300; 299 -1", TAKE(&rest, all_formats), SP_F16);
    assert_text(multiply(a, b, NULL), "300 inf; -inf -inf");
}
END_TEST

void add_special_value_tests(TCase *tests) {
    int formats = COUNT_OF(all_formats);
    tcase_add_loop_test(tests, in_either_factor, 0, 4);
    tcase_add_loop_test(tests, in_stale_memory_and_in_rows_that_only_padding_meets, 0, 4);
    tcase_add_loop_test(tests, behind_a_zero_scalar, 0, 8);
    tcase_add_loop_test(tests, products_overflow_silently_and_only_at_the_end, 0,
                        formats * formats);
}
