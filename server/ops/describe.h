// What a reply says of a matrix. These give NULL once the work has failed.
#ifndef OPS_DESCRIBE_H
#define OPS_DESCRIBE_H

#include "server/ops/step.h"

// The storage needs no arrays, only their widths.
Wire__MatrixInfo *describe_storage(Work *work, const Step *step, const Storage *is);

// `binding` may be NULL.
Wire__MatrixInfo *describe_value(Work *work, const Step *step, const Value *value,
                                 const Binding *binding);

#endif
