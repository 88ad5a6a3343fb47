// The benchmark's operands, in host memory. Sparse ones are sorted CSR with 32-bit indices.
#ifndef TESTS_BENCH_INPUT_H
#define TESTS_BENCH_INPUT_H

#include "tests/bench/bench.h"

enum { SEED_A = 1, SEED_B, SEED_EARLIER };

// The patterns of FILE or FILE:FILE, each Matrix Market or generate.py's .csr, with random values.
Input input_read(const Bench *bench, const char *paths);
void input_free(Input *input);

// Seeded values in [-1, 1), from malloc.
void *input_values(sp_type type, int64_t count, uint64_t seed);

sp_host_matrix input_dense(sp_type type, int64_t rows, int64_t cols, sp_order order);

// A square matrix with a random eighth of the blocks in each block row.
sp_host_matrix input_blocks(const Bench *bench, int block);

sp_host_matrix input_transpose(const Bench *bench, const sp_host_matrix *matrix);

#endif
