// The same matrix in another form. Sparse formats convert through CSR.
// Each function gives its input if that will do, and NULL once the work has failed.
#ifndef OPS_FORMS_H
#define OPS_FORMS_H

#include "server/ops/work.h"

// These two are cached as derived forms. From a dense matrix, CSR has the nonzeros.
Matrix *form_csr(Work *work, Matrix *matrix);
Matrix *form_transposed_csr(Work *work, Matrix *matrix);

// op(matrix), in its own format. A dense transpose is the same values in the other order.
Matrix *form_with_op(Work *work, Matrix *matrix, sp_op op);

// `order` is for a dense result.
Matrix *form_in_format(Work *work, Matrix *matrix, sp_format format, sp_order order);

// A dense matrix without gaps, of any type and order, from a strided one.
Matrix *form_dense_copy(Work *work, Dense from, sp_type type, sp_order order);

Csr csr_view(const Matrix *csr); // empty for NULL
Matrix *csr_matrix(Work *work, const Csr *csr);
Dense dense_view(const Storage *dense, int64_t leading); // 0 for no gaps

#endif
