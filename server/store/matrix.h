// An immutable matrix in device memory. Its arrays are counted one by one, so matrices share
// whichever they have in common.
#ifndef STORE_MATRIX_H
#define STORE_MATRIX_H

#include "proto/layout.h"
#include "server/store/memory.h"

// Arrays are as layout.h has them: checked, sorted, based at 0, of one width, and without gaps.
typedef struct Storage {
    sp_format format;
    int64_t rows, cols, nnz;
    sp_order order; // dense only
    Indices offsets, row_indices, col_indices;
    Values values;
} Storage;

// 0 if it is dense.
static inline uint32_t storage_index_bits(const Storage *storage) {
    return storage->format == SP_DENSE ? 0 : storage->col_indices.wide ? 64 : 32;
}

// What matrices that differ only in their values have in common.
typedef struct Pattern {
    Object object;
    DerivedCache *cache;
    uint64_t id; // never reused
    Derived derived[DERIVED_KIND_COUNT];
} Pattern;

typedef struct Matrix {
    Object object;
    Storage is;
    Pattern *pattern;
    Derived derived[DERIVED_KIND_COUNT];
    atomic_uint dense_products; // those that it has served as the sparse factor
    _Atomic Kernel last_kernel;
} Matrix;

// Retains the arrays, and the pattern if one is given. NULL if the host is out of memory.
Matrix *matrix_new(const Storage *storage, Pattern *pattern);

// NULL where the format has no such array.
Array *matrix_array(const Matrix *matrix, Part part);

uint64_t matrix_bytes(const Matrix *matrix);

// What the budget is charged for the arrays that `matrix` does not share with `other`.
uint64_t matrix_charge_beyond(const Matrix *matrix, const Matrix *other);

#endif
