// Matrices as plain lists of entries in long double: slow, and simple enough to trust.
#ifndef TESTS_SUPPORT_REFERENCE_H
#define TESTS_SUPPORT_REFERENCE_H

#include "tests/support/host.h"

typedef struct Entry {
    int64_t row, col;
    Value value;
    double slack; // how far rounding may move the value, in units of the type's epsilon
} Entry;

// Start with `Reference m = {.rows = ..., .cols = ...};`.
typedef struct Reference {
    int64_t rows, cols;
    int64_t count, capacity;
    Entry *entries;
} Reference;

void reference_add(Reference *matrix, int64_t row, int64_t col, Value value);
void reference_free(Reference *matrix);

// Sorts the entries by row and column, and sums those that share a place.
void reference_sort(Reference *matrix);

// Each of these gives a new, sorted matrix. The factors of a product must be sorted.
Reference reference_from_host(const sp_host_matrix *host); // with both triangles
Reference reference_apply(const Reference *matrix, sp_op op);
Reference reference_product(const Reference *a, const Reference *b);

// The entries, in their order, as arrays of the format, type, widths, base, order and leading
// dimension that `form` gives. Gaps in a dense matrix hold NaN. Free it with sp_host_free.
sp_host_matrix reference_to_host(const Reference *matrix, sp_host_matrix form);

// Fails the test unless `host` holds exactly these entries in this order, each within its slack.
// A dense `host` must be zero elsewhere.
void assert_matches(const sp_host_matrix *host, const Reference *expected);

#endif
