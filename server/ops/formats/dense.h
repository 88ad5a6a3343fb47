// Dense matrices, and the way to and from CSR.
#ifndef OPS_FORMATS_DENSE_H
#define OPS_FORMATS_DENSE_H

#include "server/ops/work.h"

Dense dense_view(const Storage *dense); // a vector has both strides 1
Dense dense_transposed(Dense dense);
bool dense_has_order(const Dense *dense, sp_order order); // and no gaps; a vector has both

// Its values are undefined.
Storage dense_allocate(Work *work, int64_t rows, int64_t cols, sp_type type, sp_order order);

// Shares the values if they will do. Fails if `type` cannot hold one.
Storage dense_as(Work *work, Dense from, sp_type type, sp_order order, bool conjugate);

Csr dense_to_csr(Work *work, Dense from); // the nonzeros
Storage csr_to_dense(Work *work, const Csr *csr, sp_order order);

#endif
