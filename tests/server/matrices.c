#include "tests/server/matrices.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "tests/support/suite.h"

sp_host_matrix random_form(Random *random, sp_format format, sp_type type,
                           const Reference *matrix) {
    static const int widths[] = {0, 32, 64};
    static const int64_t blocks[] = {1, 2, 3, 4, 5, 8}, slices[] = {1, 2, 7, 32};
    sp_host_matrix form = form_of(format, type);
    if (format == SP_DENSE || format == SP_BSR)
        form.order = (sp_order)random_below(random, SP_COL_ORDER + 1);
    if (format == SP_DENSE) {
        int64_t length = form.order == SP_COL_ORDER ? matrix->rows : matrix->cols;
        form.leading = random_below(random, 2) ? 0 : length + random_below(random, 4);
        return form;
    }
    form.offset_bits = PICK(random, widths);
    form.index_bits = matrix->cols >= INT32_MAX ? 64 : PICK(random, widths);
    form.base = (int)random_below(random, 2);
    if (format_has_size(format))
        form.block = format == SP_SELL ? PICK(random, slices) : PICK(random, blocks);
    return form;
}

sp_type promoted(sp_type a, sp_type b) {
    if (a == b)
        return a;
    bool wide = type_epsilon(a) == DBL_EPSILON || type_epsilon(b) == DBL_EPSILON;
    if (sp_type_is_complex(a) || sp_type_is_complex(b))
        return wide ? SP_C128 : SP_C64;
    return wide ? SP_F64 : SP_F32;
}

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

void randomize(Random *random, Reference *matrix, sp_type type) {
    for (int64_t k = 0; k < matrix->count; k++) {
        matrix->entries[k].value = random_value(random, type);
        matrix->entries[k].slack = 0;
    }
}

void randomize_whole(Random *random, Reference *matrix, sp_type type, int64_t limit) {
    for (int64_t k = 0; k < matrix->count; k++) {
        double real = (double)(random_below(random, 2 * limit + 1) - limit);
        double imaginary = (double)(random_below(random, 2 * limit + 1) - limit);
        matrix->entries[k].value =
            __builtin_complex(real, sp_type_is_complex(type) ? imaginary : 0);
        matrix->entries[k].slack = 0;
    }
}

Reference random_matrix(Random *random, int64_t rows, int64_t cols, int64_t count, sp_type type) {
    Reference matrix = random_entries(random, rows, cols, rows && cols ? count : 0, type);
    reference_sort(&matrix);
    randomize(random, &matrix, type);
    return matrix;
}

void add_random_row(Random *random, Reference *matrix, int64_t length, int64_t first, int64_t end) {
    length = MIN(length, end - first);
    for (int64_t k = 0, from = first; k < length; k++) {
        int64_t share = (end - from) / (length - k);
        reference_add(matrix, matrix->rows, from + random_below(random, share),
                      random_value(random, SP_C128));
        from += share;
    }
    matrix->rows++;
}

Reference ragged_matrix(Random *random, int64_t rows, int64_t cols, int64_t longest) {
    Reference matrix = {.cols = cols};
    while (matrix.rows < rows)
        add_random_row(random, &matrix, random_below(random, 4) ? random_size(random, longest) : 0,
                       0, cols);
    return matrix;
}

int64_t random_size(Random *random, int64_t limit) {
    return (int64_t)pow((double)limit + 1, random_unit(random));
}
