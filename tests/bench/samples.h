// Repeated timings and their median.
#ifndef TESTS_BENCH_SAMPLES_H
#define TESTS_BENCH_SAMPLES_H

#include <stdbool.h>
#include <stdint.h>

enum { WARM_UP_RUNS = 2, RUNS_MAX = 1000 };

// Start with `Samples samples = {.runs = runs};`.
typedef struct Samples {
    int runs; // after the warm-up
    int count;
    double ms[WARM_UP_RUNS + RUNS_MAX];
} Samples;

double ms_since(int64_t start_ns);

bool samples_wanted(const Samples *samples);
void samples_add(Samples *samples, double ms);

// Leaves the warm-up out.
double samples_median(Samples *samples);

#endif
