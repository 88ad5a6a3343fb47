// Products of a sparse and a dense factor, small enough for compute-sanitizer. Each file adds the
// tests of one behaviour.
#ifndef TESTS_SERVER_DENSE_CASES_H
#define TESTS_SERVER_DENSE_CASES_H

#include "tests/server/problem.h"

void add_width_tests(TCase *tests);
void add_pattern_tests(TCase *tests);
void add_block_tests(TCase *tests);
void add_tuning_tests(TCase *tests);
void add_layout_tests(TCase *tests);
void add_gemm_tests(TCase *tests);

// The kernels that the server has listed, and how often each has run.
typedef struct Tally {
    bool excuses_cusparse; // which refuses the 16-bit types
    int count;
    struct {
        char name[SP_LABEL_MAX];
        int runs;
    } kernels[SP_KERNELS_MAX];
} Tally;

// Solves the problem by the server's own choice, then by each kernel that it lists for the sparse
// factor. Any but "general" may say that it does not apply.
void assert_each_kernel(Problem problem, Tally *tally);

// The same for `a` times a random dense matrix, at times with scalars, an addend or another order.
void assert_each_kernel_at(Random *random, const Operand *a, int64_t width, sp_order order,
                           Tally *tally);

int tally_runs(Tally *tally, const char *name);
void assert_all_ran(const Tally *tally);

// A band of five diagonals, as a grid of that side gives.
Reference stencil_matrix(Random *random, int64_t side);

#endif
