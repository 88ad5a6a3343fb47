// Checks of a result. Each gives the first row that is wrong, or ALL_RIGHT.
#ifndef TESTS_BENCH_VERIFY_H
#define TESTS_BENCH_VERIFY_H

#include <spclient.h>

#define ALL_RIGHT INT64_MAX

// C has the pattern of the peer's product exactly, and its values but for rounding.
int64_t verify_against_peer(const sp_host_matrix *a, const sp_host_matrix *c,
                            const sp_host_matrix *peer);

// C is sorted, and C w = A (B w) for a random w.
int64_t verify_by_probe(const sp_host_matrix *a, const sp_host_matrix *b, const sp_host_matrix *c);

#endif
