// BSR, Blocked-ELL and Sliced-ELL: checking them, and the way to and from CSR.
#ifndef OPS_FORMATS_PADDED_H
#define OPS_FORMATS_PADDED_H

#include "server/ops/work.h"

// In padded.c. Arrays as they were sent may have a base, and blocks in column order.
Padded padded_view(const Storage *storage);

// Fails on a bad index or offset. Gives whether the arrays are tidy.
bool padded_check(Work *work, const Storage *sent, int64_t base);

// Tidy arrays as they are stored, without values.
Storage padded_clean_pattern(Work *work, const Storage *sent, int64_t base);
Values padded_clean_values(Work *work, const Storage *pattern, Values sent, sp_order order,
                           sp_type type);

// A source for each value of untidy arrays.
Entries padded_list_entries(Work *work, const Storage *sent, int64_t base);

int64_t padded_count_entries(Work *work, const Storage *tidy);
Csr padded_to_csr(Work *work, const Storage *stored);

// In pad.c. A block of 0 is chosen here.
Storage csr_to_padded(Work *work, const Csr *csr, sp_format format, int64_t block);

#endif
