#include "tests/server/upload/cases.h"

Suite *make_suite(void) {
    Suite *suite = server_suite("upload", NULL);
    add_layout_tests(server_case(suite, "layouts"));
    add_entry_tests(server_case(suite, "entries"));
    add_refusal_tests(server_case(suite, "refusals"));
    add_transpose_tests(server_case(suite, "transposes"));
    return suite;
}
