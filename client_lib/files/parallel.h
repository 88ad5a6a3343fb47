// A parallel loop whose threads end with it. Tasks start in order, and each may have one section,
// its turn, that runs alone and in order: that is where a piece of a file learns its place.
#ifndef FILES_PARALLEL_H
#define FILES_PARALLEL_H

#include <stdbool.h>

#include "client_lib/files/fault.h"

enum { THREADS_MAX = 64 };

typedef struct Task {
    int64_t index, count;
    char *scratch; // the thread's own, reused from task to task
    Fault *fault;  // where the task records a failure
    struct Team *team;
} Task;

typedef struct Loop {
    void (*run)(void *context, const Task *task);
    void *context;
    int64_t count; // of tasks; at most, if one calls task_make_last
    int threads;   // at most, with the caller's
    size_t scratch_bytes;
} Loop;

// The cores that the process may use.
int parallel_cores(void);

// Stops at a failure, and gives that of the earliest task, whatever the timing.
sp_status parallel_for(const Loop *loop, Fault *fault);

// Waits for the task before to end its turn. False if the loop has ended before this task, which
// must then return. If one task of a loop takes a turn, each that does not fail must.
bool task_begin_turn(const Task *task);
void task_end_turn(const Task *task);

// Ends the loop after this task. Call it during the turn.
void task_make_last(const Task *task);

// How many tasks cover `total` items, and where the items of one of them end.
static inline int64_t tasks_for(int64_t total, int64_t each) {
    return total / each + (total % each != 0);
}

static inline int64_t task_end(const Task *task, int64_t total, int64_t each) {
    return total - task->index * each < each ? total : (task->index + 1) * each;
}

#endif
