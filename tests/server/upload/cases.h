// Each file adds the tests of one behaviour.
#ifndef TESTS_SERVER_UPLOAD_CASES_H
#define TESTS_SERVER_UPLOAD_CASES_H

#include "tests/server/fixture.h"

void add_layout_tests(TCase *tests);
void add_entry_tests(TCase *tests);
void add_refusal_tests(TCase *tests);
void add_transpose_tests(TCase *tests);

#endif
