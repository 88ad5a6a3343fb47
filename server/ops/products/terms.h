// The operands of a sparse product as the backend takes them: untransposed CSR of one type.
#ifndef OPS_PRODUCTS_TERMS_H
#define OPS_PRODUCTS_TERMS_H

#include "server/ops/products/product.h"

typedef struct Terms {
    Spgemm factors;
    Csr addend, mask;
    Indices old_columns; // present if B's columns were renumbered: the old number of each
    Csr plain_b;         // as it was before that
    bool is_part;        // the factors are not those of the whole product
} Terms;

// Some consecutive rows of the result, or some consecutive columns of one row.
typedef struct Region {
    int64_t first_row, rows, first_col, cols;
} Region;

Terms terms_of(Work *work, const Product *product);

// What one region needs of them. Its rows are numbered from 0, and its columns as in the result.
Terms terms_in(Work *work, const Product *product, const Terms *whole, Region region);

#endif
