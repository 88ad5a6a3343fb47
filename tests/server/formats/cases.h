// Each file adds the tests of one behaviour.
#ifndef TESTS_SERVER_FORMATS_CASES_H
#define TESTS_SERVER_FORMATS_CASES_H

#include "tests/server/fixture.h"

void add_array_tests(TCase *tests);
void add_conversion_tests(TCase *tests);
void add_rounding_tests(TCase *tests);
void add_download_tests(TCase *tests);
void add_bad_array_tests(TCase *tests);
void add_derived_form_tests(TCase *tests);
void add_new_value_tests(TCase *tests);

#endif
