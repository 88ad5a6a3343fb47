// An immutable matrix in device memory. Its arrays are counted one by one, so matrices share
// whichever they have in common.
#ifndef STORE_MATRIX_H
#define STORE_MATRIX_H

#include "proto/layout.h"
#include "server/store/memory.h"

// Arrays are as layout.h has them: checked, sorted, based at 0, of one width, and without gaps.
typedef struct Storage {
    sp_format format;
    int64_t rows, cols;
    int64_t nnz;                    // entries, without padding
    sp_order order;                 // dense only
    int64_t block, slots, ell_cols; // padded formats only; `slots` is the number of indices
    Indices offsets, row_indices, col_indices;
    Values values;
} Storage;

static inline Indices storage_indices(const Storage *storage) {
    return storage->format == SP_CSC ? storage->row_indices : storage->col_indices;
}

// 0 if it is dense.
static inline uint32_t storage_index_bits(const Storage *storage) {
    return storage->format == SP_DENSE ? 0 : storage_indices(storage).wide ? 64 : 32;
}

Wire__Layout storage_layout(const Storage *storage);
int64_t storage_count(const Storage *storage, Part part); // of elements
uint64_t storage_bytes(const Storage *storage); // which needs no arrays, only their widths

// NULL where the format has no such array.
Array *storage_array(const Storage *storage, Part part);

// What matrices that differ only in their values have in common.
typedef struct Pattern {
    Object object;
    DerivedCache *cache;
    uint64_t id; // equal only for equal patterns
    bool is_product;
    atomic_uint plans_made;
    atomic_bool has_new_values; // so it is worth keeping what the next values will need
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

// What the budget is charged for the arrays that `matrix` does not share with `other`, which may be
// NULL.
uint64_t matrix_charge_beyond(const Matrix *matrix, const Matrix *other);

#endif
