// Times a call of ours, run after run, as the client and as the server see it.
#ifndef TESTS_BENCH_STOPWATCH_H
#define TESTS_BENCH_STOPWATCH_H

#include "tests/bench/bench.h"
#include "tests/bench/samples.h"

typedef struct Stopwatch {
    Samples wall, server;
    int64_t start_ns;
    sp_info info; // the timed call fills this in
} Stopwatch;

Stopwatch stopwatch_new(const Bench *bench);
bool stopwatch_wants_more(const Stopwatch *watch);
void stopwatch_start(Stopwatch *watch);
void stopwatch_stop(Stopwatch *watch);

// Gives the row the medians, and the last result's entries and kernel.
void stopwatch_read(Stopwatch *watch, Row *row);

#endif
