// Products of a CSR matrix and a dense one, and the layouts that repeated ones earn.
#ifndef OPS_SPMM_H
#define OPS_SPMM_H

#include "server/ops/work.h"

// product.a is the view of `csr`, whose layout this supplies. Gives the kernel that ran.
Kernel spmm(Work *work, Matrix *csr, Spmm product);

// Builds now what products with dense matrices of this width and order would come to use.
void spmm_prepare(Work *work, Matrix *csr, int64_t columns, sp_order order);

#endif
