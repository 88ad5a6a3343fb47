// Any format and type to any other. Sparse formats convert through CSR.
#ifndef OPS_FORMATS_CONVERT_H
#define OPS_FORMATS_CONVERT_H

#include "server/ops/formats/target.h"
#include "server/ops/step.h"

// op(matrix). These give the matrix itself if that will do, and NULL once the work has failed.
Matrix *convert(Work *work, Matrix *matrix, sp_op op, Target target);
Matrix *convert_operand(Work *work, const Operand *operand, const Wire__Target *asked);

#endif
