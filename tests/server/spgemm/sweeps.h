// Factors whose product has rows for every path of every backend.
#ifndef TESTS_SERVER_SPGEMM_SWEEPS_H
#define TESTS_SERVER_SPGEMM_SWEEPS_H

#include "tests/server/spgemm/rows.h"

enum { SWEEP_COUNT = 20, SWEEPS_BY_SIZE = 4 }; // the first few vary a row's lengths

// Together the sweeps meet both sides of every boundary between paths. The seed is the number.
Factors sweep_factors(int sweep, sp_type type, bool meets_diagonal);

// A few rows of each size, with no regard for boundaries. They meet the diagonal.
Factors sampler_factors(sp_type type, int64_t cols);

// The next number that is 2^k or 3 * 2^k, or a neighbour of one.
int64_t next_edge(int64_t n);

// A few rows that select runs of rows of B with one pattern.
Factors twin_factors(sp_type type);

#endif
