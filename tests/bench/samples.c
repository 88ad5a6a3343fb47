#include "tests/bench/samples.h"

#include <stdlib.h>

#include "proto/clock.h"

double ms_since(int64_t start_ns) {
    return (double)(clock_ns() - start_ns) / NS_PER_MS;
}

bool samples_wanted(const Samples *samples) {
    return samples->count < WARM_UP_RUNS + samples->runs;
}

void samples_add(Samples *samples, double ms) {
    samples->ms[samples->count++] = ms;
}

static int compare_times(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double samples_median(Samples *samples) {
    double *ms = samples->ms + WARM_UP_RUNS;
    qsort(ms, samples->runs, sizeof *ms, compare_times);
    return (ms[(samples->runs - 1) / 2] + ms[samples->runs / 2]) / 2;
}
