// Prints a table, or with --json one object a line.
#ifndef TESTS_BENCH_REPORT_H
#define TESTS_BENCH_REPORT_H

#include "tests/bench/bench.h"

void report_begin(Bench *bench);
void report_row(const Bench *bench, const Row *row);

// Prints the geometric mean of each figure, over the rows that have it: for each variant, and last
// for all rows.
void report_end(Bench *bench);

#endif
