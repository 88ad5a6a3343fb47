#include "tests/bench/peer/contest.h"

#include <math.h>

#include "proto/clock.h"
#include "tests/bench/peer/device.h"
#include "tests/bench/samples.h"
#include "tests/support/tools.h"

enum { BRIEF_SHARE = 12 }; // a probe or a warm-up makes this small a part of a run's calls

// Gives infinity if the method refuses.
static Timing time_run(const Contest *contest, int method, bool brief) {
    int calls = brief ? contest->calls / BRIEF_SHARE : contest->calls;
    calls = calls ? calls : 1;
    const char *name = contest->set_up(contest->job, method);
    bool done = name != NULL;
    REQUIRE_CUDA(cudaDeviceSynchronize());
    int64_t start = clock_ns();
    for (int i = 0; done && i < calls; i++)
        done = contest->call(contest->job);
    REQUIRE_CUDA(cudaDeviceSynchronize());
    return (Timing){done ? ms_since(start) / calls : INFINITY, name};
}

// Gives -1 if all refuse.
static int find_fastest(const Contest *contest) {
    int fastest = -1;
    double least = INFINITY;
    for (int method = 0; method < contest->method_count; method++) {
        // The first run loads kernels and grows the pool.
        double ms = time_run(contest, method, true).ms;
        if (isfinite(ms))
            ms = fmin(ms, time_run(contest, method, true).ms);
        if (ms < least) {
            least = ms;
            fastest = method;
        }
    }
    return fastest;
}

Timing contest_run(const Contest *contest, int runs) {
    int fastest = contest->method_count == 1 ? 0 : find_fastest(contest);
    Samples samples = {.runs = runs};
    Timing timing = {0};
    while (samples_wanted(&samples)) {
        if (fastest >= 0)
            timing = time_run(contest, fastest, samples.count < WARM_UP_RUNS);
        if (!timing.method || !isfinite(timing.ms)) {
            warnx("cuSPARSE refuses a job, so a figure is missing below");
            return (Timing){0};
        }
        samples_add(&samples, timing.ms);
    }
    return (Timing){samples_median(&samples), timing.method};
}
