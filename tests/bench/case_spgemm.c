// Whole sparse products, beside cuSPARSE's.
#include "tests/bench/input.h"
#include "tests/bench/product.h"
#include "tests/bench/report.h"

static void compare(const Bench *bench, const Input *input, Product product) {
    const Factors *factors = &product.factors;
    Row row = {.matrix = input->name};
    sp_host_matrix theirs = {0};
    product_time(bench, &product, &row);
    if (bench->peer)
        row.peer = bench->peer->spgemm(factors, bench->runs, bench->no_check ? NULL : &theirs);
    if (!bench->no_check)
        product_check(&product, row.peer.method ? &theirs : NULL, &row);
    if (bench->peer && product.known_patterns)
        row.peer_reuse_ms = bench->peer->spgemm_reuse(factors->a, factors->b, bench->runs).ms;
    report_row(bench, &row);
    product_free(&product);
    sp_host_free(&theirs);
}

static void compare_two_factors(const Bench *bench, const Input *input, bool known_patterns) {
    sp_host_matrix transpose = {0};
    Factors factors = product_factors(bench, input, &transpose);
    compare(bench, input, (Product){.factors = factors, .known_patterns = known_patterns});
    sp_host_free(&transpose);
}

void case_spgemm(const Bench *bench, const Input *input) {
    compare_two_factors(bench, input, false);
}

void case_reuse(const Bench *bench, const Input *input) {
    compare_two_factors(bench, input, true);
}

// Both sides are given R, as a multigrid code keeps it.
void case_rap(const Bench *bench, const Input *input) {
    sp_host_matrix r = input_transpose(bench, &input->b);
    compare(bench, input, (Product){.factors = {.outer = &r, .a = &input->a, .b = &input->b}});
    sp_host_free(&r);
}
