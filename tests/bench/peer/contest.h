// Finds the fastest of the peer's methods for a job, and times it.
#ifndef TESTS_BENCH_PEER_CONTEST_H
#define TESTS_BENCH_PEER_CONTEST_H

#include "tests/bench/peer/peer.h"

typedef struct Contest {
    void *job; // passed to both functions
    int method_count;
    int calls; // in a timed run, one after another; 0 stands for 1

    // Not timed: lets go of the last run's result, and readies a method. Gives its name.
    const char *(*set_up)(void *job, int method);
    // Enqueues the work. Either function may refuse, with NULL or false, and is then left out.
    bool (*call)(void *job);
} Contest;

// The time of one call. The job is left with the fastest method's result, if there is one.
Timing contest_run(const Contest *contest, int runs);

#endif
