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

// The server's own choice, and the kernel that takes any product.
static const char *const all_kernels[] = {NULL, "general"};

#define PICK(random, array) ((array)[random_below(random, COUNT_OF(array))])

static inline sp_host_matrix form_of(sp_format format, sp_type type) {
    return (sp_host_matrix){.format = format, .type = type};
}

// Reads rows such as "1 . 2-3i; . nan 0", in which a dot is an absent entry.
Reference matrix_of(const char *text);

Reference matrix_of_ones(int64_t rows, int64_t cols);

// Exact in the type. Each part is between 1/2 and 1 in size, so that no lost term hides in a sum.
Value random_value(Random *random, sp_type type);

// Entries at random places, so unsorted and perhaps repeated.
Reference random_entries(Random *random, int64_t rows, int64_t cols, int64_t count, sp_type type);

// Sorted, with at most `count` entries, each exact in the type.
Reference random_matrix(Random *random, int64_t rows, int64_t cols, int64_t count, sp_type type);

// From 1 to `limit`, with each power of two as likely as the next.
int64_t random_size(Random *random, int64_t limit);

#endif
