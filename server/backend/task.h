// What every call to a backend is given. Work is enqueued on the stream, in order, and may still be
// running when the call returns. A call that fails records why in `error`; none is made on a task
// that has already failed.
#ifndef BACKEND_TASK_H
#define BACKEND_TASK_H

#include <assert.h>
#include <stdbool.h>

#include "proto/error.h"

typedef struct Stream Stream; // belongs to the thread that opened it

// A request is cancelled once another thread raises `through` to its number.
typedef struct Cancellation {
    const uint64_t *through;
    uint64_t number;
} Cancellation;

typedef struct Task {
    Stream *stream;
    Error *error;

    // Both give device memory from the budget, or NULL and an error. Scratch lasts until the caller
    // frees it, or until `drop`. What is kept belongs to the layout or plan that is being built.
    void *(*scratch)(struct Task *task, uint64_t bytes);
    void *(*keep)(struct Task *task, uint64_t bytes);
    void (*drop)(struct Task *task, void *scratch);

    Cancellation cancellation;
} Task;

// Any thread may ask this. A call that leaves work undone for it must then make the check.
static inline bool task_is_cancelled(const Task *task) {
    return __atomic_load_n(task->cancellation.through, __ATOMIC_RELAXED) >=
           task->cancellation.number;
}

static inline void task_check_cancellation(Task *task) {
    if (task_is_cancelled(task))
        error_set(task->error, SP_ERROR_CANCELLED, "the request was cancelled");
}

// A backend's own description of a layout or a plan.
typedef struct Opaque {
    uint64_t words[96];
} Opaque;

// Checks that a struct can be copied into an Opaque.
#define FITS_OPAQUE(Type) static_assert(sizeof(Type) <= sizeof(Opaque), #Type " must fit")

#endif
