// What a test program defines, and what its main() offers. Each test runs in a process of its own.
#ifndef TESTS_SUPPORT_SUITE_H
#define TESTS_SUPPORT_SUITE_H

#include <check.h>
#include <stdbool.h>

#include "tests/support/tools.h"

// Each test program defines this.
Suite *make_suite(void);

// Adds a test case to a suite, and gives it.
TCase *suite_add_case(Suite *suite, const char *name);

// Says what a test that walks many cases is trying now. The shared assertions put it at the start
// of their messages.
__attribute__((format(printf, 1, 2))) void note_case(const char *format, ...);
const char *noted_case(void);

// From make_suite: ends the program so that ctest reports it as skipped.
_Noreturn void suite_skip(const char *reason);

// From make_suite: `finish` runs after the last test, and fails the suite if it returns false.
void suite_finish_with(bool (*finish)(void));

#endif
