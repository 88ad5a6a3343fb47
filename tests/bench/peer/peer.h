// The peer: the same work by cuSPARSE and the CUDA runtime, in this process and at their best.
#ifndef TESTS_BENCH_PEER_PEER_H
#define TESTS_BENCH_PEER_PEER_H

#include <spclient.h>

typedef struct Timing {
    double ms;
    const char *method; // NULL if the peer could not do it
} Timing;

// Operands are sorted CSR with 32-bit indices. Each function gives the median of `runs`.
typedef struct Peer {
    // Also gives the product, unless `c` is NULL. Free it with sp_host_free.
    Timing (*spgemm)(const sp_host_matrix *a, const sp_host_matrix *b, int runs, sp_host_matrix *c);
    Timing (*upload)(const sp_host_matrix *matrix, int runs);
} Peer;

// Gives NULL in a build without CUDA. A GPU that fails, here or later, ends the program.
const Peer *peer_open(void);

#endif
