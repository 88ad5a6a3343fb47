// What spbench's cases share. A case times operations on one input, ours and then the peer's.
#ifndef TESTS_BENCH_BENCH_H
#define TESTS_BENCH_BENCH_H

#include <spclient.h>

#include "tests/bench/peer/peer.h"

enum { LIST_MAX = 16, LABEL_MAX = 64 };

typedef struct List {
    int count;
    int items[LIST_MAX];
} List;

typedef struct Label {
    char text[LABEL_MAX];
} Label;

// Figures that only some cases report.
typedef enum Extras { EXTRAS_NONE, EXTRAS_REUSE, EXTRAS_PREPARE } Extras;

typedef struct Bench {
    sp_connection *db;
    const Peer *peer; // NULL to time ours alone
    struct Report *report;
    const char *case_name;
    Extras extras;
    const char *kernel;
    sp_type type;
    int runs;
    double gigabytes_per_s; // of device memory, for the floor
    bool no_check, json, repeatable;

    // Sparse products
    bool aat; // A A.T, with the transposition timed
    int top;
    double min;

    // Products with a dense factor
    List columns, blocks;
    sp_order order;
    int size; // the side of the matrix that `block` makes
    bool ones, transposed, sparse_on_right, no_prepare;
} Bench;

// Each matrix is sorted CSR with 32-bit indices.
typedef struct Input {
    Label name;
    sp_host_matrix a, b; // b is zeroed unless a second file was given
} Input;

// A figure that was not measured is 0.
typedef struct Row {
    Label matrix;
    Label variant; // empty if the case has one row for each input
    Label kernel;
    int64_t entries;  // in the result
    double ours_ms;   // as the client sees it
    double server_ms; // the server's own account of that
    Timing peer;
    uint64_t floor_bytes; // what must cross device memory
    double peer_reuse_ms;
    double prepare_ms;
    uint64_t prepare_bytes;
} Row;

// It passes its rows to report_row. A wrong result, or any failure of ours, ends the program.
typedef void Case(const Bench *bench, const Input *input);
Case case_upload, case_convert, case_spgemm, case_rap, case_reuse, case_top, case_mask, case_dense,
    case_block;

// Ends the program, with the connection's message, unless the status is SP_OK.
void require(const Bench *bench, sp_status status);

// Ends the program if a check has found a wrong row.
void require_right(int64_t wrong_row, const Row *row);

__attribute__((format(printf, 1, 2))) Label label(const char *format, ...);

#endif
