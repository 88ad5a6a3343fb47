// The filters of a sparse product, by the plain rules. To compare with the server, the entries'
// ranks must not depend on rounding: use whole values, or random ones in double precision.
#ifndef TESTS_SERVER_SPGEMM_FILTERING_H
#define TESTS_SERVER_SPGEMM_FILTERING_H

#include "tests/server/problem.h"

// What the problem's filters keep of `sum`, which is from problem_sum.
Reference problem_filtered(const Problem *problem, const Reference *sum);

// The server must give just that.
sp_info assert_filters(const Problem *problem, const Reference *sum);

// Each row of the mask has none, few, some or all of the entries in that row of `sum`, and from
// none to a great many that are not. Its values are -1, 0 and 1.
Reference mask_for(Random *random, const Reference *sum);

#endif
