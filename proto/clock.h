// Time, and how long to poll before going to sleep.
#ifndef PROTO_CLOCK_H
#define PROTO_CLOCK_H

#include <sched.h>
#include <stdint.h>
#include <time.h>

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)

static inline int64_t clock_read_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static inline int64_t clock_ns(void) {
    return clock_read_ns(CLOCK_MONOTONIC);
}

// Waking a thread costs 10 us or more, and a request wakes four. So the client, the loop and the
// workers poll for this long first, yielding as they go; with few cores that would slow the work.
enum { POLLS_FOR_A_REPLY = 8 }; // they poll this many times as long while one is on its way

static inline int64_t clock_poll_ns(void) {
    enum { ENOUGH_CORES = 6 };
    cpu_set_t cores;
    int spare =
        sched_getaffinity(0, sizeof cores, &cores) != 0 || CPU_COUNT(&cores) >= ENOUGH_CORES;
    return spare ? NS_PER_MS : 30 * NS_PER_US;
}

#endif
