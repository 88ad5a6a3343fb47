#include "tests/server/dense/cases.h"

Suite *make_suite(void) {
    Suite *suite = server_suite("dense_kernels", NULL);
    add_width_tests(server_case(suite, "widths"));
    add_pattern_tests(server_case(suite, "patterns"));
    add_block_tests(server_case(suite, "blocks"));
    add_tuning_tests(server_case(suite, "tuning"));
    add_layout_tests(server_case(suite, "layouts"));
    add_gemm_tests(server_case(suite, "gemm"));
    return suite;
}
