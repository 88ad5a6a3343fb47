// The operands of a sparse product as the backend takes them: untransposed CSR of one type.
#ifndef OPS_PRODUCTS_TERMS_H
#define OPS_PRODUCTS_TERMS_H

#include "server/ops/products/product.h"

typedef struct Terms {
    Spgemm factors;
    Csr addend, mask;
    Indices old_columns; // present if B's columns were renumbered: the old number of each
    bool is_renumbered;  // B's columns, or the inner dimension
} Terms;

Terms terms_of(Work *work, const Product *product);

#endif
