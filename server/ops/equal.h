#ifndef OPS_EQUAL_H
#define OPS_EQUAL_H

#include "server/ops/work.h"

// Whether two matrices have the same form and the same bits.
bool matrices_equal(Work *work, const Matrix *a, const Matrix *b);

#endif
