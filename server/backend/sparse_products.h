// A backend's products of two sparse matrices, and the choice of each row's largest entries.
#ifndef BACKEND_SPARSE_PRODUCTS_H
#define BACKEND_SPARSE_PRODUCTS_H

#include "server/backend/arrays.h"
#include "server/backend/task.h"

// C = A B. The factors have one index width and one type, which is not a 16-bit one.
typedef struct Spgemm {
    Csr a, b;
    bool conjugate_a, conjugate_b;
    bool repeatable; // a row's bits then depend on nothing but the factors
    uint64_t room;   // for scratch, in bytes: optional scratch should stay well within it
    Opaque plan;     // what count leaves for fill
} Spgemm;

typedef struct SparseProducts {
    // Past this many columns, and far more than it has entries, B's columns are renumbered.
    int64_t plain_cols;

    // Gives the entries of C, and in `starts` the 64-bit offsets of its rows. What it keeps serves
    // any number of fills, with any factors of the same patterns and type.
    int64_t (*count)(Task *task, Spgemm *product, Indices *starts);
    // Writes C's values and, unless an earlier fill has, its indices, which have either
    // width, and its offsets if it has an array for them.
    void (*fill)(Task *task, const Spgemm *product, const Csr *c, bool has_indices);

    // Writes the values of C, whose pattern is a mask's, and a verdict for each: whether any
    // product falls there. Gives false, having done nothing, if the whole product must be filtered
    // instead.
    bool (*add_masked)(Task *task, const Spgemm *product, const Csr *c, uint8_t *verdicts);

    // Of each row's entries that have a verdict, leaves it to the `top` that rank highest.
    void (*keep_top)(Task *task, const Csr *c, int64_t top, uint8_t *verdicts);

    // May be NULL. C has equal room for each row. Writes its offsets, and in each row the entries
    // of the product that rank highest, with a verdict; slots that are left get the last column and
    // none. Gives false as add_masked does.
    bool (*add_top)(Task *task, const Spgemm *product, const Csr *c, uint8_t *verdicts);
} SparseProducts;

#endif
