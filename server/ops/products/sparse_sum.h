#ifndef OPS_PRODUCTS_SPARSE_SUM_H
#define OPS_PRODUCTS_SPARSE_SUM_H

#include "server/ops/work.h"

// X + beta Y, on the union of their patterns. They have one shape and one type.
Csr sparse_sum(Work *work, const Csr *x, Number beta, const Csr *y);

#endif
