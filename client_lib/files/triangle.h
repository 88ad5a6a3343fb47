// The lower triangle of a square dense matrix, packed by columns. A skew one has no diagonal.
#ifndef FILES_TRIANGLE_H
#define FILES_TRIANGLE_H

#include "client_lib/files/array.h"

static inline int64_t triangle_size(int64_t n, sp_symmetry symmetry) {
    return n * (symmetry == SP_SKEW ? n - 1 : n + 1) / 2;
}

// Where an element or its mirror image lies in the triangle; -1 on a skew diagonal.
int64_t triangle_position(int64_t n, sp_symmetry symmetry, int64_t row, int64_t col);

// Replaces the triangle, of f64 or c128 values, with the whole matrix in column order.
sp_status triangle_expand(Array *values, sp_type type, int64_t n, sp_symmetry symmetry, int threads,
                          Fault *fault);

#endif
