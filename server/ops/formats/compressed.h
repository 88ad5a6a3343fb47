// CSR, and CSC, which is the CSR of the transpose.
#ifndef OPS_FORMATS_COMPRESSED_H
#define OPS_FORMATS_COMPRESSED_H

#include "server/ops/work.h"

// The arrays of CSR as they are; those of CSC as its transpose.
Csr csr_of(const Storage *compressed);
Csr csr_view(const Matrix *csr); // empty for NULL
Matrix *csr_matrix(Work *work, Csr csr);
Storage csr_storage(Csr csr);
Storage csc_storage(Csr transpose);

// Fails if the offsets alone can never fit, which no smaller type would mend.
void csr_require_offsets(Work *work, int64_t rows, bool wide);

// Takes the arrays for a shape, a count and a type. The widths follow from those.
void csr_allocate(Work *work, Csr *csr);

Indices csr_entry_rows(Work *work, const Csr *csr);

// Some of the rows. They share their indices and values with the whole.
Csr csr_rows(Work *work, const Csr *csr, int64_t first, int64_t count);

// A copy of the picked rows, with only their entries in [first_col, end_col). Absent picks are 0,
// 1, ...
Csr csr_pick(Work *work, const Csr *csr, Indices picks, int64_t count, int64_t first_col,
             int64_t end_col);

void csr_set_width(Work *work, Csr *csr, bool wide);

// Entry i of the transpose is entry order[i] of `a`. The caller drops `order`.
Csr csr_transpose(Work *work, const Csr *a, Indices *order);

#endif
