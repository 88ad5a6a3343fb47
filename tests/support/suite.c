#include "tests/support/suite.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { EXIT_SKIPPED = 77 };

static bool (*finish_suite)(void);
static _Thread_local char note[512];

void note_case(const char *format, ...) {
    char text[sizeof note - 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    snprintf(note, sizeof note, "%s: ", text);
}

const char *noted_case(void) {
    return note;
}

TCase *suite_add_case(Suite *suite, const char *name) {
    TCase *tests = tcase_create(name);
    tcase_set_tags(tests, name); // so that sp_split_suite can leave it out
    suite_add_tcase(suite, tests);
    return tests;
}

void suite_finish_with(bool (*finish)(void)) {
    finish_suite = finish;
}

static _Noreturn void end(int status) {
    exit(!finish_suite || finish_suite() ? status : EXIT_FAILURE);
}

void suite_skip(const char *reason) {
    printf("Skipped: %s\n", reason);
    end(EXIT_SKIPPED);
}

int main(void) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    // The limit only ends a hang, so it allows for a sanitizer on a busy machine.
    setenv("CK_DEFAULT_TIMEOUT", "600", false);
    SRunner *runner = srunner_create(make_suite());
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    end(passed ? EXIT_SUCCESS : EXIT_FAILURE);
}
