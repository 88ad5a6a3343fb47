#ifndef OPS_SPGEMM_H
#define OPS_SPGEMM_H

#include "server/ops/step.h"

// op(A) op(B) as CSR of the given type. `general` forces the backend's 64-bit kernel.
Matrix *spgemm(Work *work, const Operand *a, const Operand *b, sp_type type, bool general);

#endif
