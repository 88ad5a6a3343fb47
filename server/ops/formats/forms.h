// Derived forms: what the kernels read in place of a stored matrix.
// Each function gives its input if that will do, and NULL once the work has failed.
#ifndef OPS_FORMATS_FORMS_H
#define OPS_FORMATS_FORMS_H

#include "server/ops/work.h"

// CSR of the matrix, or of its transpose, cached. From a dense matrix it has the nonzeros.
Matrix *form_csr(Work *work, Matrix *matrix, bool transposed);

// The same for one use: it looks in the cache, but adds nothing to it.
Csr form_csr_once(Work *work, Matrix *matrix, bool transposed);

// `type` must hold every value of the matrix.
Matrix *form_promoted(Work *work, Matrix *matrix, sp_type type);

// BSR of the transpose of a matrix that has blocks.
Matrix *form_transposed_blocks(Work *work, Matrix *matrix);

#endif
