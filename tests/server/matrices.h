// Inputs for the server's tests.
#ifndef TESTS_SERVER_MATRICES_H
#define TESTS_SERVER_MATRICES_H

#include "tests/support/random.h"
#include "tests/support/reference.h"

// A small matrix and its square, for tests that need just any.
#define SAMPLE "1 . 2; . 3 .; 4 . 5"
#define SAMPLE_SQUARED "9 . 12; . 9 .; 24 . 33"

#define AS_MEMBER(constant, ...) SP_##constant,
static const sp_type all_types[] = {SP_TYPES(AS_MEMBER)};
static const sp_format all_formats[] = {SP_FORMATS(AS_MEMBER)};
#undef AS_MEMBER

static const sp_format sparse_formats[] = {SP_CSR, SP_CSC, SP_COO, SP_BSR, SP_BELL, SP_SELL};
static const sp_format plain_formats[] = {SP_CSR, SP_CSC, SP_COO}; // no blocks and no padding
static const sp_op all_ops[] = {SP_PLAIN, SP_TRANSPOSED, SP_ADJOINT};
static const sp_order all_orders[] = {SP_ROW_ORDER, SP_COL_ORDER};

#define POWER(k) (INT64_C(1) << (k))

// The server's own choice, and the kernel that takes any product.
static const char *const all_kernels[] = {NULL, "general"};

#define PICK(random, array) ((array)[random_below(random, COUNT_OF(array))])

// For a loop over every combination: takes the next choice out of a number, as a digit.
#define TAKE(number, array) ((array)[take_digit(number, COUNT_OF(array))])

static inline int take_digit(int *number, int base) {
    int digit = *number % base;
    *number /= base;
    return digit;
}

static inline sp_host_matrix form_of(sp_format format, sp_type type) {
    return (sp_host_matrix){
        .format = format, .type = type, .block = format_has_size(format) ? 2 : 0};
}

// With any order, leading dimension, widths, base and small block that suit the matrix.
sp_host_matrix random_form(Random *random, sp_format format, sp_type type, const Reference *matrix);

// As NumPy does, and f16 with bf16 gives f32.
sp_type promoted(sp_type a, sp_type b);

// Reads rows such as "1 . 2-3i; . nan 0", in which a dot is an absent entry.
Reference matrix_of(const char *text);

Reference matrix_of_ones(int64_t rows, int64_t cols);

// Exact in the type. Each part is between 1/2 and 1 in size, so that no lost term hides in a sum.
Value random_value(Random *random, sp_type type);

// Entries at random places, so unsorted and perhaps repeated.
Reference random_entries(Random *random, int64_t rows, int64_t cols, int64_t count, sp_type type);

// Sorted, with at most `count` entries, each exact in the type.
Reference random_matrix(Random *random, int64_t rows, int64_t cols, int64_t count, sp_type type);

// Adds a last row with that many entries, spread over the columns from `first` to before `end`.
void add_random_row(Random *random, Reference *matrix, int64_t length, int64_t first, int64_t end);

// Sorted, with rows of very different lengths up to `longest`, and a quarter of them empty.
Reference ragged_matrix(Random *random, int64_t rows, int64_t cols, int64_t longest);

// Gives every entry a new random value.
void randomize(Random *random, Reference *matrix, sp_type type);

// Gives every entry whole parts from -limit to limit. Sums of those are exact, and often tie.
void randomize_whole(Random *random, Reference *matrix, sp_type type, int64_t limit);

// From 1 to `limit`, with each power of two as likely as the next.
int64_t random_size(Random *random, int64_t limit);

#endif
