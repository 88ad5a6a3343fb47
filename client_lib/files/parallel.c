#include "client_lib/files/parallel.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/param.h>

#include "proto/clock.h"

typedef struct Team {
    const Loop *loop;
    int64_t poll_ns;
    _Atomic int64_t next, turn;
    _Atomic int64_t end; // no task from here on counts; written under the lock
    pthread_mutex_t lock;
    pthread_cond_t changed;
    Fault *fault; // of task end - 1, if that failed
} Team;

void task_make_last(const Task *task) {
    Team *team = task->team;
    pthread_mutex_lock(&team->lock);
    if (task->index < team->end) {
        team->end = task->index + 1;
        *team->fault = *task->fault;
    }
    pthread_mutex_unlock(&team->lock);
    pthread_cond_broadcast(&team->changed);
}

static bool must_wait(const Task *task) {
    return task->team->turn != task->index && task->index < task->team->end;
}

bool task_begin_turn(const Task *task) {
    Team *team = task->team;
    // Turns come faster than a thread wakes, so once threads sleep here they queue up for good.
    int64_t deadline = clock_ns() + team->poll_ns;
    while (must_wait(task) && clock_ns() < deadline)
        sched_yield();
    if (must_wait(task)) {
        pthread_mutex_lock(&team->lock);
        while (must_wait(task))
            pthread_cond_wait(&team->changed, &team->lock);
        pthread_mutex_unlock(&team->lock);
    }
    return task->index < team->end;
}

void task_end_turn(const Task *task) {
    Team *team = task->team;
    if (task->fault->error.status)
        task_make_last(task);
    pthread_mutex_lock(&team->lock);
    team->turn++;
    pthread_mutex_unlock(&team->lock);
    pthread_cond_broadcast(&team->changed);
}

static void *work(void *argument) {
    Team *team = argument;
    const Loop *loop = team->loop;
    Fault fault = {0};
    Task task = {.count = loop->count, .fault = &fault, .team = team};
    task.scratch = loop->scratch_bytes ? malloc(loop->scratch_bytes) : NULL;
    while ((task.index = team->next++) < team->end) {
        if (loop->scratch_bytes && !task.scratch)
            fault_no_memory(&fault, loop->scratch_bytes);
        else
            loop->run(loop->context, &task);
        if (fault.error.status)
            task_make_last(&task);
    }
    free(task.scratch);
    return NULL;
}

int parallel_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) ? THREADS_MAX : CPU_COUNT(&cores);
}

// Gives the number that started: the loop is right with any. They take none of the caller's
// signals.
static int start_helpers(Team *team, pthread_t helpers[THREADS_MAX]) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int started = 0;
    int64_t wanted = MIN(MIN(team->loop->threads, THREADS_MAX), team->loop->count) - 1;
    while (started < wanted && !pthread_create(&helpers[started], NULL, work, team))
        started++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

sp_status parallel_for(const Loop *loop, Fault *fault) {
    Team team = {.loop = loop,
                 .poll_ns = clock_poll_ns(),
                 .end = loop->count,
                 .lock = PTHREAD_MUTEX_INITIALIZER,
                 .changed = PTHREAD_COND_INITIALIZER,
                 .fault = fault};
    pthread_t helpers[THREADS_MAX];
    int started = start_helpers(&team, helpers);
    work(&team);
    while (started)
        pthread_join(helpers[--started], NULL);
    return fault->error.status;
}
