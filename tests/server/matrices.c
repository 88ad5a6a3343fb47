#include "tests/server/matrices.h"

#include <math.h>
#include <string.h>

#include "tests/support/suite.h"

static Value read_value(const char **text) {
    char *end;
    double real = strtod(*text, &end), imaginary = 0;
    ck_assert_msg(end != *text, "not a number: %s", *text);
    if (*end == '+' || *end == '-') {
        imaginary = strtod(end, &end);
        ck_assert_int_eq(*end++, 'i');
    }
    *text = end;
    return __builtin_complex(real, imaginary);
}

Reference matrix_of(const char *text) {
    Reference matrix = {.rows = 1};
    while (*(text += strspn(text, " "))) {
        if (*text == ';') {
            text++;
            matrix.rows++;
            matrix.cols = 0;
        } else if (*text == '.') {
            text++;
            matrix.cols++;
        } else {
            reference_add(&matrix, matrix.rows - 1, matrix.cols++, read_value(&text));
        }
    }
    return matrix;
}

Reference matrix_of_ones(int64_t rows, int64_t cols) {
    Reference matrix = {.rows = rows, .cols = cols};
    for (int64_t k = 0; k < rows * cols; k++)
        reference_add(&matrix, k / cols, k % cols, 1);
    return matrix;
}

static double random_part(Random *random) {
    double part = random_unit(random) - 0.5;
    return part + copysign(0.5, part);
}

Value random_value(Random *random, sp_type type) {
    double real = random_part(random), imaginary = random_part(random);
    return value_round(__builtin_complex(real, imaginary), type);
}

Reference random_entries(Random *random, int64_t rows, int64_t cols, int64_t count, sp_type type) {
    Reference matrix = {.rows = rows, .cols = cols};
    for (int64_t k = 0; k < count; k++) {
        int64_t row = random_below(random, rows), col = random_below(random, cols);
        reference_add(&matrix, row, col, random_value(random, type));
    }
    return matrix;
}

Reference random_matrix(Random *random, int64_t rows, int64_t cols, int64_t count, sp_type type) {
    Reference matrix = random_entries(random, rows, cols, count, type);
    reference_sort(&matrix);
    for (int64_t k = 0; k < matrix.count; k++) {
        matrix.entries[k].value = random_value(random, type);
        matrix.entries[k].slack = 0;
    }
    return matrix;
}

int64_t random_size(Random *random, int64_t limit) {
    return (int64_t)pow((double)limit + 1, random_unit(random));
}
