// Small conversions of arrays. Each gives back its input, not a copy, when that will do.
#ifndef OPS_ARRAYS_H
#define OPS_ARRAYS_H

#include "server/ops/work.h"

// from[i] - base, in the given width.
Indices indices_as(Work *work, Indices from, int64_t count, int64_t base, bool wide);

// from[order[i]], always as a new array. An absent `from` or `order` is the identity.
Indices indices_gathered(Work *work, Indices from, Indices order, int64_t count, bool wide);

// values_as fails if `type` cannot hold a value, and values_rounded lets it overflow.
Values values_as(Work *work, Values from, int64_t count, sp_type type, bool conjugate);
// As values_as, but its message has no entry's number, which in a block of rows means nothing.
Values values_of_product_as(Work *work, Values from, int64_t count, sp_type type);
Values values_rounded(Work *work, Values from, int64_t count, sp_type type);

// The row of each entry, and the other way round: the offsets of entries whose rows ascend.
Indices rows_of(Work *work, Indices offsets, int64_t rows, int64_t count, int64_t base, bool wide);
Indices offsets_of(Work *work, Indices row, int64_t rows, int64_t count, int64_t base, bool wide);

// The part of an array from one element on.
Indices indices_from(Indices indices, int64_t first);
Values values_from(Values values, int64_t first);

// The least type that holds every value of both, as in NumPy.
sp_type promoted_type(sp_type a, sp_type b);

// For a map that changes the type of values: NULL if there is nothing to look for. Checking waits
// for the stream only if there is.
Findings *narrowing_findings(Work *work, sp_type from, sp_type to);
void check_narrowing(Work *work, const Findings *findings, sp_type to, const char *subject);

// Fails if the findings show that a value did not fit `type`. They count entries from 0. The
// message names the entry, or `subject` if there is one.
void check_values_fit(Work *work, const Findings *found, sp_type type, const char *subject);

// Fails on account of one entry, counted from 0.
#define fail_at_entry(work, position, ...)                                           \
    (work_failed(work) ? (void)0                                                     \
                       : (void)((work)->task.error->entry = (int64_t)(position) + 1, \
                                work_fail(work, SP_ERROR_INVALID, __VA_ARGS__)))

#endif
