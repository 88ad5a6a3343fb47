// Our sparse products, as the spgemm cases time and check them.
#ifndef TESTS_BENCH_PRODUCT_H
#define TESTS_BENCH_PRODUCT_H

#include "tests/bench/bench.h"

typedef struct Product {
    Factors factors;
    sp_options filters;         // but for the mask
    const sp_host_matrix *mask; // may be NULL
    bool known_patterns;        // a run has new values on the patterns of an earlier product
    bool wants_result;          // even if nothing is checked

    // From product_time, if they are needed: the last result, and A B if there is an outer factor.
    sp_host_matrix result, inner;
} Product;

// A B, A A or A A.T, as the input and the options say. `transpose` receives A.T if that is needed.
Factors product_factors(const Bench *bench, const Input *input, sp_host_matrix *transpose);

// Every run has fresh operands, so that nothing cached can help it unless the patterns are known.
void product_time(const Bench *bench, Product *product, Row *row);

// Checks an unfiltered result against the peer's, or by a probe if that is NULL.
void product_check(const Product *product, const sp_host_matrix *peer, const Row *row);

void product_free(Product *product);

#endif
