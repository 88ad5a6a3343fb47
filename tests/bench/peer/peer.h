// The peer: the same work by cuSPARSE and the CUDA runtime, in this process and at their best.
#ifndef TESTS_BENCH_PEER_PEER_H
#define TESTS_BENCH_PEER_PEER_H

#include <spclient.h>

typedef struct Timing {
    double ms;
    const char *method; // NULL if the peer could not do it
} Timing;

enum { THERE, BACK, DIRECTIONS };

// From CSR to a format, and back.
typedef struct RoundTrip {
    sp_format format;
    int block; // BSR only
    Timing timings[DIRECTIONS];
} RoundTrip;

// A B, or outer (A B).
typedef struct Factors {
    const sp_host_matrix *outer, *a, *b;
    bool b_from_a; // B is A.T, and making it is part of the work
} Factors;

enum { CALLS_IN_A_RUN = 50 };

// op(A) X.
typedef struct DenseProduct {
    const sp_host_matrix *a;
    bool transposed;
    int block; // if not 0, A is made of whole blocks, as many in each block row
    sp_host_matrix x;
} DenseProduct;

// Sparse operands are sorted CSR with 32-bit indices. Each timing is the median of `runs`. A
// product also gives its result, unless that is NULL or the peer could not do it. Free it with
// sp_host_free.
typedef struct Peer {
    Timing (*upload)(const sp_host_matrix *matrix, int runs);
    void (*convert)(const sp_host_matrix *matrix, RoundTrip *trips, int count, int runs);
    Timing (*spgemm)(const Factors *factors, int runs, sp_host_matrix *result);
    // Only the phase that new values repeat.
    Timing (*spgemm_reuse)(const sp_host_matrix *a, const sp_host_matrix *b, int runs);
    // The time of one call among many. With blocks it sets X's order to the one that suits it best.
    Timing (*dense)(DenseProduct *product, int runs, sp_host_matrix *result);
} Peer;

// Gives NULL in a build without CUDA. A GPU that fails, here or later, ends the program.
const Peer *peer_open(void);

#endif
