#include "tests/files/fixture.h"

Suite *make_suite(void) {
    Suite *suite = suite_create("files");
    add_form_tests(suite);
    add_refusal_tests(suite);
    add_number_tests(suite);
    add_block_tests(suite);
    add_source_tests(suite);
    add_writing_tests(suite);
    add_output_tests(suite);
    return suite;
}
