// Filtering the entries of CSR.
#ifndef OPS_PRODUCTS_SIEVE_H
#define OPS_PRODUCTS_SIEVE_H

#include "server/ops/products/product.h"

// A byte for each entry, whose content is undefined.
Array *verdicts_new(Work *work, int64_t entries);

// `entries` and `mask` are the same rows of larger matrices, from `first_row` on. `verdicts`, if it
// is not NULL, has those of an earlier filter.
Csr sieve(Work *work, const Csr *entries, Array *verdicts, const Filters *filters, const Csr *mask,
          int64_t first_row);

#endif
