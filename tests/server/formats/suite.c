#include "tests/server/formats/cases.h"

Suite *make_suite(void) {
    Suite *suite = server_suite("formats", NULL);
    add_array_tests(server_case(suite, "arrays"));
    add_conversion_tests(server_case(suite, "conversions"));
    add_rounding_tests(server_case(suite, "rounding"));
    add_download_tests(server_case(suite, "downloads"));
    add_bad_array_tests(server_case(suite, "bad_arrays"));
    add_derived_form_tests(server_case(suite, "derived_forms"));
    add_new_value_tests(server_case(suite, "new_values"));
    return suite;
}
