// Matrices that strain a kernel which cuts the entries into equal tiles, or compresses them.
#include <math.h>
#include <sys/param.h>

#include "tests/server/dense/cases.h"

static void add_rows(Random *random, Reference *matrix, int64_t count, int64_t length) {
    for (int64_t i = 0; i < count; i++)
        add_random_row(random, matrix, length, 1, matrix->cols);
}

static Reference runs_of_empty_rows(Random *random) {
    Reference matrix = {.cols = 500};
    for (int64_t run = 2100; run > 0; run /= 2) {
        add_rows(random, &matrix, run, 0);
        add_rows(random, &matrix, 16, random_size(random, 200));
    }
    add_rows(random, &matrix, 2100, 0);
    return matrix;
}

static Reference rows_around_powers_of_two(Random *random) {
    Reference matrix = {.cols = 20011};
    for (int64_t power = 1; power <= POWER(14); power *= 2)
        for (int64_t length = power - 1; length <= power + 1; length++)
            add_rows(random, &matrix, 1, length);
    add_rows(random, &matrix, 1, 20000);
    add_rows(random, &matrix, 1, 1);
    return matrix;
}

// Rows that end exactly where a tile of any power of two does, some with empty ones after them.
static Reference rows_that_fill_tiles(Random *random) {
    Reference matrix = {.cols = 4100};
    for (int64_t length = 4096; length >= 4; length /= 4) {
        add_rows(random, &matrix, 4096 / length, length);
        add_rows(random, &matrix, length % 3 + length / 256, 0);
    }
    return matrix;
}

static Reference diagonal(Random *random) {
    Reference matrix = {.cols = 4099};
    while (matrix.rows < matrix.cols)
        add_random_row(random, &matrix, 1, matrix.rows, matrix.rows + 1);
    return matrix;
}

Reference stencil_matrix(Random *random, int64_t side) {
    const int64_t steps[] = {-side, -1, 0, 1, side};
    Reference matrix = {.rows = side * side, .cols = side * side};
    for (int64_t row = 0; row < matrix.rows; row++)
        for (int i = 0; i < COUNT_OF(steps); i++)
            if (row + steps[i] >= 0 && row + steps[i] < matrix.cols)
                reference_add(&matrix, row, row + steps[i], random_value(random, SP_C128));
    return matrix;
}

static Reference stencil(Random *random) {
    return stencil_matrix(random, 61);
}

// As many diagonals as a mask has bits, with holes, in a matrix that is higher than it is wide.
static Reference many_diagonals(Random *random) {
    Reference matrix = {.rows = 1030, .cols = 900};
    for (int64_t row = 0; row < matrix.rows; row++)
        for (int64_t i = 0; i < 32; i++) {
            int64_t col = row + i * i - 400;
            if (col >= 0 && col < matrix.cols && random_below(random, 9))
                reference_add(&matrix, row, col, random_value(random, SP_C128));
        }
    return matrix;
}

static Reference ragged(Random *random) {
    return ragged_matrix(random, 1500, 1300, 60);
}

// Stretches of rows whose columns span just under and over 8 and 16 bits, then all of them.
static Reference scattered(Random *random) {
    static const int64_t spans[] = {255, 257, 32767, 32769, 65535, 65536, 65537, 3000000};
    Reference matrix = {.cols = 3000017};
    for (int i = 0; i < COUNT_OF(spans); i++)
        for (int64_t first = random_below(random, matrix.cols - spans[i]), n = 0; n < 300; n++) {
            reference_add(&matrix, matrix.rows, first, random_value(random, SP_C128));
            add_random_row(random, &matrix, 6, first + 1, first + spans[i]);
            reference_add(&matrix, matrix.rows - 1, first + spans[i],
                          random_value(random, SP_C128));
        }
    return matrix;
}

static const struct {
    Reference (*make)(Random *);
    int64_t widest;
} patterns[] = {
    {runs_of_empty_rows, 33},
    {rows_around_powers_of_two, 33},
    {rows_that_fill_tiles, 128},
    {diagonal, 8},
    {stencil, 32},
    {many_diagonals, 16},
    {ragged, 128},
    {scattered, 2},
};

static void assert_widths(Random *random, const Reference *value, Kind kind, int64_t wide) {
    Tally tally = {0};
    Operand a = operand_of(random, value, kind);
    assert_each_kernel_at(random, &a, 1, SP_ROW_ORDER, &tally);
    assert_each_kernel_at(random, &a, wide, SP_DEFAULT_ORDER, &tally);
    operand_free(&a);
}

// The widest product is in f32, and the one in f64 is through a transpose.
START_TEST(uneven_rows) {
    Random random = {_i};
    Reference value = patterns[_i].make(&random);
    for (int i = 0; i < COUNT_OF(all_types); i++) {
        Kind kind = {.format = SP_CSR, .type = all_types[i]};
        kind.op = kind.type == SP_F64 ? SP_TRANSPOSED : SP_PLAIN;
        int64_t wide = kind.type == SP_F32 ? patterns[_i].widest : 2 + (i + _i) % 3;
        assert_widths(&random, &value, kind, MIN(wide, patterns[_i].widest));
    }
    reference_free(&value);
}
END_TEST

typedef enum Values { ALL_ONE, ALL_EQUAL, ALL_NAN, FEW, FIT_F32, FIT_F16, VALUES_COUNT } Values;

static Value regular_value(Values values, int64_t k, Value old) {
    return values == ALL_ONE     ? 1
           : values == ALL_EQUAL ? 0.3 - 0.7 * I
           : values == ALL_NAN   ? NAN
           : values == FEW       ? 0.1L * (long double)(1 + k % 7)
                                 : value_round(old, values == FIT_F32 ? SP_C64 : SP_F16);
}

// A second time, one entry breaks the rule by less than f32 can tell.
START_TEST(values_that_compress) {
    static const sp_type types[] = {SP_F64, SP_C128, SP_F32};
    Random random = {_i};
    Reference value = _i % 2 ? stencil_matrix(&random, 37) : ragged_matrix(&random, 700, 600, 40);
    for (int64_t k = 0; k < value.count; k++)
        value.entries[k].value = regular_value((Values)(_i / 2), k, value.entries[k].value);
    for (int i = 0; i < COUNT_OF(types); i++)
        assert_widths(&random, &value, (Kind){.format = SP_CSR, .type = types[i]}, 4);
    value.entries[value.count - 1 - _i].value *= 1 + 0x1p-30L;
    assert_widths(&random, &value, (Kind){.format = SP_CSR, .type = SP_F64}, 4);
    reference_free(&value);
}
END_TEST

// Each is exact in f64, and all but these few fit f32.
START_TEST(values_beyond_the_range_of_f32) {
    static const double extremes[] = {0x1p200, 0x1p-200, 0x1.8p-149, INFINITY};
    Random random = {_i};
    Reference value = diagonal(&random);
    reference_round(&value, SP_F32);
    value.entries[1234].value = extremes[_i];
    assert_widths(&random, &value, (Kind){.format = SP_CSR, .type = SP_F64}, 4);
    reference_free(&value);
}
END_TEST

void add_pattern_tests(TCase *tests) {
    tcase_add_loop_test(tests, uneven_rows, 0, COUNT_OF(patterns));
    tcase_add_loop_test(tests, values_that_compress, 0, 2 * VALUES_COUNT);
    tcase_add_loop_test(tests, values_beyond_the_range_of_f32, 0, 4);
}
