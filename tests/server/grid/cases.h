// Each file adds the tests of one behaviour.
#ifndef TESTS_SERVER_GRID_CASES_H
#define TESTS_SERVER_GRID_CASES_H

#include "tests/server/problem.h"

void add_combination_tests(TCase *tests);
void add_special_value_tests(TCase *tests);
void add_option_tests(TCase *tests);

// A sparse format three times in four.
static inline sp_format random_format(Random *random) {
    return random_below(random, 4) ? PICK(random, sparse_formats) : SP_DENSE;
}

#endif
