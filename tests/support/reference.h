// Matrices as plain lists of entries in long double: slow, and simple enough to trust.
#ifndef TESTS_SUPPORT_REFERENCE_H
#define TESTS_SUPPORT_REFERENCE_H

#include "tests/support/host.h"

typedef struct Entry {
    int64_t row, col;
    Value value;
    double slack; // how far rounding may move the value, in units of sum_epsilon
} Entry;

// Start with `Reference m = {.rows = ..., .cols = ...};`.
typedef struct Reference {
    int64_t rows, cols;
    int64_t count, capacity;
    Entry *entries;
} Reference;

void reference_add(Reference *matrix, int64_t row, int64_t col, Value value);
void reference_free(Reference *matrix);

// Orders entries by row, then column, in the manner of qsort.
int entry_compare(const void *left, const void *right);

// Whether each entry comes after the one before it.
bool reference_is_sorted(const Reference *matrix);

// Sorts the entries by row and column, and sums those that share a place.
void reference_sort(Reference *matrix);

// Rounds each value to the type.
void reference_round(Reference *matrix, sp_type type);
void reference_drop_zeros(Reference *matrix);

// By zero it does not read the values, so NaN and Inf become zero too.
void reference_scale(Reference *matrix, Value factor);

// Each of these gives a new, sorted matrix. All but the first two need sorted ones.
Reference reference_from_host(const sp_host_matrix *host); // with both triangles
Reference reference_apply(const Reference *matrix, sp_op op);
Reference reference_product(const Reference *a, const Reference *b);
Reference reference_sum(const Reference *a, const Reference *b);

// With the zeros that the format would hold as entries: all of them, or those inside its blocks.
Reference reference_held_as(const Reference *matrix, sp_format format, int64_t block);

// The entries, in their order, as arrays of the format, type, widths, base, order, leading
// dimension and block that `form` gives. Gaps and padding hold NaN. Free it with sp_host_free.
//
// Unsorted entries give unsorted blocks, and repeated entries repeated blocks. In BELL and SELL, an
// entry in the column PADDING gives a slot of padding.
sp_host_matrix reference_to_host(const Reference *matrix, sp_host_matrix form);

// Fails the test unless `host` holds exactly these entries in its format's order, each within its
// slack. It must be zero in its padding, in the rest of its blocks, and elsewhere if it is dense.
// Where complex arithmetic gives NaN or Inf, any value that is not finite will do.
void assert_matches(const sp_host_matrix *host, const Reference *expected);

#endif
