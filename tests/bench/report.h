// Prints a table, or with --json one object a line.
#ifndef TESTS_BENCH_REPORT_H
#define TESTS_BENCH_REPORT_H

#include "tests/bench/bench.h"

void report_header(const Bench *bench);
void report_row(const Bench *bench, const Row *row);

// The geometric mean of each figure, over the rows that have it.
void report_mean(const Bench *bench, const Row *rows, int count);

#endif
