// From unchecked arrays to CSR: every index is checked, then entries are sorted and summed.
#ifndef OPS_ASSEMBLE_H
#define OPS_ASSEMBLE_H

#include "server/ops/work.h"

// `offsets` stands in for entries.row if it is present. Arrays that are right as they are become
// part of the result without a copy.
Matrix *assemble(Work *work, Entries entries, Indices offsets, sp_type type);

#endif
