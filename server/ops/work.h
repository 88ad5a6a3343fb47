// One job's access to the backend and to the memory budget.
//
// The first failure stays in work->task.error and turns every later call into nothing, so an
// operation reads as a straight line and checks only before it trusts what it has read back.
// Arrays and matrices made here last until the step ends, unless something else retains them.
#ifndef OPS_WORK_H
#define OPS_WORK_H

#include "server/store/bundle.h"
#include "server/store/matrix.h"

typedef struct Holdings {
    void **objects;
    size_t count, capacity;
} Holdings;

// A form that waits for its job to end before it enters the cache.
typedef struct Pending {
    void *holder; // the object that `place` lies in
    Derived *place;
    void *form;
    Charge charge;
    struct Pending *next;
} Pending;

// Work that may run short of memory, and then be undone and tried in a smaller piece.
typedef struct Attempt {
    size_t held, held_for_job;           // objects that were there before it
    uint64_t allowance, used, most_used; // bytes; `most_used` includes a refused array
} Attempt;

typedef struct Work {
    Task task;
    Memory *memory;
    const Backend *backend;
    Holdings for_step, for_job;
    Bundle *building; // takes what the backend keeps
    Pending *pending;
    Attempt *attempt; // NULL outside one
    bool never_fits;  // it asked for more memory than the limit, so trying again is useless
} Work;

void work_init(Work *work, Memory *memory, Stream *stream, Cancellation cancellation, Error *error);
void work_end_step(Work *work);
void work_end_job(Work *work); // only once the stream has passed all of the job's work

static inline bool work_failed(const Work *work) {
    return work->task.error->status != SP_OK;
}

#define work_fail(work, ...) error_set((work)->task.error, __VA_ARGS__)

// Takes over one count of the object until the job ends. Gives the object, or NULL on failure.
void *work_hold(Work *work, void *object);

// The same, until the step ends.
void *work_adopt(Work *work, void *object);

// Fails unless `bytes` could be had, saying that `what` needs them.
void work_require(Work *work, uint64_t bytes, const char *what);

// Fails as work_require would. `advice` says how to need less, as in "Use a smaller type".
void work_refuse(Work *work, uint64_t bytes, const char *what, const char *advice);

// Fails too if the request is cancelled, so that a long step stops soon.
Array *work_array(Work *work, uint64_t bytes);
Indices work_indices(Work *work, int64_t count, bool wide);
Values work_values(Work *work, int64_t count, sp_type type);
Matrix *work_matrix(Work *work, const Storage *storage);
Matrix *work_matrix_on(Work *work, const Storage *storage, Pattern *pattern);
void work_drop(Work *work, Array *array); // before the step ends; only one that this step made

// Until the attempt is left, arrays fail once they add up to more than the allowance.
void work_attempt(Work *work, Attempt *attempt, uint64_t allowance);
void work_leave_attempt(Work *work);
// Releases whatever the step has made since the attempt began.
void work_undo(Work *work, const Attempt *attempt);
// The same, and lets go of the forms that it found or was to cache, so that they can make room.
void work_abandon(Work *work, const Attempt *attempt);
// If the work has failed for want of memory, forgets that and gives true.
bool work_forgive_shortage(Work *work);

// A new bundle, which takes whatever the backend keeps from now on.
Bundle *work_bundle(Work *work);

void work_bundle_add(Work *work, Bundle *bundle, Array *array); // which may be NULL

// The form in a place of the cache, held until the job ends, or NULL.
void *work_cached(Work *work, Derived *place);

// Waits until a form that this step made is complete, caches it and holds it until the job ends.
void *work_cache(Work *work, Derived *place, void *form, uint64_t bytes);
void *work_cache_charged(Work *work, Derived *place, void *form, Charge charge);

// Caches a form without a wait, in place of what is there, once the job has succeeded.
void work_cache_later(Work *work, Pending pending);

// Calls a function of maps.h for each of `count` items, with the arguments that follow by name.
#define WORK_MAP(work, name, count, ...) \
    work_map(work, MAP_##name, count, &(struct name){__VA_ARGS__})
void work_map(Work *work, Map map, int64_t count, const void *arguments);

void work_fill(Work *work, const Array *array, int byte);
void work_scan(Work *work, Indices to, Indices from, int64_t count);

// Sorts by keys of at most `max_key`, stably. It uses up both arrays and replaces them.
void work_sort(Work *work, Indices *keys, Indices *payload, int64_t count, int64_t max_key);

// These wait for the stream. After a failure they give 0, and no findings.
void work_wait(Work *work);
int64_t work_read_index(Work *work, Indices indices, int64_t i);
Findings work_read_findings(Work *work, const Findings *findings);

Findings *work_findings(Work *work); // in device memory, with nothing found

static inline bool needs_wide(int64_t rows, int64_t cols, int64_t nnz) {
    return rows > INT32_MAX || cols > INT32_MAX || nnz > INT32_MAX;
}

static inline size_t index_size(bool wide) {
    return wide ? sizeof(int64_t) : sizeof(int32_t);
}

#endif
