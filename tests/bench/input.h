// The benchmark's operands: sorted CSR with 32-bit indices, in host memory.
#ifndef TESTS_BENCH_INPUT_H
#define TESTS_BENCH_INPUT_H

#include "tests/bench/bench.h"

// The pattern of a Matrix Market file or of generate.py's .csr, with seeded values in [-1, 1).
sp_host_matrix input_read(const Bench *bench, const char *path);

sp_host_matrix input_transpose(const Bench *bench, const sp_host_matrix *matrix);

#endif
