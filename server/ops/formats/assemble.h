// From unchecked arrays to CSR: every index is checked, then entries are sorted and summed.
#ifndef OPS_FORMATS_ASSEMBLE_H
#define OPS_FORMATS_ASSEMBLE_H

#include "server/ops/work.h"

// Entry i of the result is the sum of sources order[starts[i]] up to order[starts[i + 1]]. Both are
// absent if the sources are the entries.
typedef struct Runs {
    Indices order, starts;
} Runs;

// Fails unless the offsets rise from the base to the count, by multiples of `grain`.
void check_offsets(Work *work, const Entries *entries, Indices offsets, int64_t grain);

// `offsets` stands in for entries->row if it is present. Arrays that are right as they are become
// part of the result without a copy.
Csr assemble_pattern(Work *work, Entries *entries, Indices offsets, Runs *runs);

// The same for entries that are checked. Those in the row past the last are left out.
Csr assemble_by_sorting(Work *work, const Entries *entries, bool cols_ascend, Runs *runs);

// The indices of `entries` are needed only the first time, to explain a refusal.
Values assemble_values(Work *work, const Entries *entries, Csr pattern, Runs runs, Values sent,
                       sp_type type);

#endif
