// What spbench's cases share. A case times one operation on one matrix, ours and then the peer's.
#ifndef TESTS_BENCH_BENCH_H
#define TESTS_BENCH_BENCH_H

#include <spclient.h>

#include "tests/bench/peer/peer.h"

typedef struct Bench {
    sp_connection *db;
    const Peer *peer; // NULL to time ours alone
    const char *case_name;
    const char *kernel;
    sp_type type;
    int runs;
    double gigabytes_per_s; // of device memory, for the floor
    bool check, json;
} Bench;

// A figure that was not measured is 0.
typedef struct Row {
    char matrix[64];
    int64_t entries;  // in the result
    double ours_ms;   // as the client sees it
    double server_ms; // the server's own account of that
    Timing peer;
    uint64_t floor_bytes; // what must cross device memory
} Row;

// The matrix is sorted CSR with 32-bit indices. A wrong result or any failure ends the program.
typedef void Case(const Bench *bench, const sp_host_matrix *matrix, Row *row);
Case case_spgemm, case_upload;

// Ends the program, with the connection's message, unless the status is SP_OK.
void require(const Bench *bench, sp_status status);

#endif
