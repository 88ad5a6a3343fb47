#include "tests/server/grid/cases.h"

Suite *make_suite(void) {
    Suite *suite = server_suite("grid", NULL);
    add_combination_tests(server_case(suite, "combinations"));
    add_special_value_tests(server_case(suite, "special_values"));
    add_option_tests(server_case(suite, "options"));
    return suite;
}
