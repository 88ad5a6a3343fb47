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

// C holds what the filters in `options` keep of the plain product, whose left factor is A. An entry
// within rounding of a threshold may go either way. `mask` may be NULL.
int64_t verify_filtered(const sp_host_matrix *a, const sp_host_matrix *plain,
                        const sp_host_matrix *mask, const sp_options *options,
                        const sp_host_matrix *c);

// Y = A X, for a few elements of every row. Their columns differ from row to row.
int64_t verify_dense(const sp_host_matrix *a, const sp_host_matrix *x, const sp_host_matrix *y);

#endif
