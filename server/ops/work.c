#include "server/ops/work.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "proto/size.h"

static void *hold(Work *work, Holdings *holdings, void *object) {
    if (object && holdings->count == holdings->capacity) {
        size_t capacity = 2 * holdings->capacity + 16;
        void **objects = reallocarray(holdings->objects, capacity, sizeof *objects);
        if (objects) {
            holdings->objects = objects;
            holdings->capacity = capacity;
        } else {
            work_wait(work);
            object_release(object, work->task.stream);
            object = NULL;
        }
    }
    if (object)
        holdings->objects[holdings->count++] = object;
    else
        error_no_host_memory(work->task.error);
    return object;
}

static void release_down_to(Work *work, Holdings *holdings, size_t count) {
    while (holdings->count > count)
        object_release(holdings->objects[--holdings->count], work->task.stream);
}

static void *backend_scratch(Task *task, uint64_t bytes) {
    Array *array = work_array((Work *)task, bytes);
    return array ? array->data : NULL;
}

static void *backend_keep(Task *task, uint64_t bytes) {
    Work *work = (Work *)task;
    Array *array = work_array(work, bytes);
    work_bundle_add(work, work->building, array);
    return work_failed(work) ? NULL : array->data;
}

static void backend_drop(Task *task, void *scratch) {
    Work *work = (Work *)task;
    for (size_t i = work->for_step.count; i-- > 0;) {
        Array *array = object_as_array(work->for_step.objects[i]);
        if (array && array->data == scratch) {
            work_drop(work, array);
            return;
        }
    }
}

void work_init(Work *work, Memory *memory, Stream *stream, Cancellation cancellation,
               Error *error) {
    *work =
        (Work){.task = {stream, error, backend_scratch, backend_keep, backend_drop, cancellation},
               .memory = memory,
               .backend = memory->backend};
}

void work_end_step(Work *work) {
    release_down_to(work, &work->for_step, 0);
}

static void settle_pending(Work *work, bool enters_cache) {
    for (Pending *pending; (pending = work->pending); free(pending)) {
        work->pending = pending->next;
        if (enters_cache) {
            derived_drop(&work->memory->derived, pending->place, work->task.stream);
            derived_put(&work->memory->derived, pending->place, pending->form, pending->charge);
        }
        object_release(pending->form, work->task.stream);
        object_release(pending->holder, work->task.stream);
    }
}

void work_end_job(Work *work) {
    settle_pending(work, !work_failed(work));
    work_end_step(work);
    release_down_to(work, &work->for_job, 0);
    free(work->for_step.objects);
    free(work->for_job.objects);
    work->for_step = work->for_job = (Holdings){0};
}

void *work_hold(Work *work, void *object) {
    return hold(work, &work->for_job, object);
}

void *work_adopt(Work *work, void *object) {
    return hold(work, &work->for_step, object);
}

void work_refuse(Work *work, uint64_t bytes, const char *what, const char *advice) {
    Memory *memory = work->memory;
    uint64_t available = memory_available(memory);
    work->never_fits = bytes > memory->limit;
    bool is_in_budget = !work->never_fits && memory_charge(bytes) <= memory->limit - memory->used;
    if (!advice)
        advice = work->never_fits ? "Use a smaller type" : "Remove some matrices";
    work_fail(work, SP_ERROR_MEMORY,
              "out of memory: %s needs %s, and %s of the server's %s is free%s. %s, or start the "
              "server with a larger --memory",
              what, size_text(bytes).text, size_text(available).text, size_text(memory->limit).text,
              is_in_budget ? ", which the device could not supply" : "", advice);
}

void work_require(Work *work, uint64_t bytes, const char *what) {
    if (bytes > memory_available_at_most(work->memory))
        settle_pending(work, false);
    if (!work_failed(work) && bytes > memory_available_at_most(work->memory))
        work_refuse(work, bytes, what, NULL);
}

static bool is_allowed(Attempt *attempt, uint64_t bytes) {
    if (!attempt)
        return true;
    attempt->used = size_plus(attempt->used, bytes);
    attempt->most_used = MAX(attempt->most_used, attempt->used);
    return attempt->used <= attempt->allowance;
}

Array *work_array(Work *work, uint64_t bytes) {
    task_check_cancellation(&work->task);
    if (work_failed(work))
        return NULL;
    if (!is_allowed(work->attempt, bytes)) {
        work_fail(work, SP_ERROR_MEMORY, "the scratch would pass its allowance");
        return NULL;
    }
    Array *array = memory_allocate(work->memory, work->task.stream, bytes);
    if (!array && work->pending) {
        settle_pending(work, false);
        array = memory_allocate(work->memory, work->task.stream, bytes);
    }
    if (!array)
        work_refuse(work, bytes, "the request's next array", NULL);
    return hold(work, &work->for_step, array);
}

void work_attempt(Work *work, Attempt *attempt, uint64_t allowance) {
    *attempt = (Attempt){
        .held = work->for_step.count, .held_for_job = work->for_job.count, .allowance = allowance};
    work->attempt = attempt;
}

void work_leave_attempt(Work *work) {
    work->attempt = NULL;
}

void work_undo(Work *work, const Attempt *attempt) {
    release_down_to(work, &work->for_step, attempt->held);
}

void work_abandon(Work *work, const Attempt *attempt) {
    work_wait(work); // another stream may drop a cached form
    work_undo(work, attempt);
    release_down_to(work, &work->for_job, attempt->held_for_job);
    settle_pending(work, false);
}

bool work_forgive_shortage(Work *work) {
    if (work->task.error->status != SP_ERROR_MEMORY)
        return false;
    error_clear(work->task.error);
    work->never_fits = false;
    return true;
}

Indices work_indices(Work *work, int64_t count, bool wide) {
    Array *array = work_array(work, size_times(count, index_size(wide)));
    return (Indices){array ? array->data : NULL, wide, array};
}

Values work_values(Work *work, int64_t count, sp_type type) {
    Array *array = work_array(work, size_times(count, sp_type_size(type)));
    return (Values){array ? array->data : NULL, type, array};
}

Matrix *work_matrix(Work *work, const Storage *storage) {
    return work_matrix_on(work, storage, NULL);
}

Matrix *work_matrix_on(Work *work, const Storage *storage, Pattern *pattern) {
    return work_failed(work) ? NULL : hold(work, &work->for_step, matrix_new(storage, pattern));
}

void work_drop(Work *work, Array *array) {
    for (size_t i = work->for_step.count; array && i-- > 0;)
        if (work->for_step.objects[i] == array) {
            if (work->attempt && i >= work->attempt->held)
                work->attempt->used -= array->bytes;
            work->for_step.objects[i] = NULL;
            object_release(array, work->task.stream);
            return;
        }
}

void work_bundle_add(Work *work, Bundle *bundle, Array *array) {
    if (!work_failed(work) && array && !bundle_add(bundle, array))
        error_no_host_memory(work->task.error);
}

Bundle *work_bundle(Work *work) {
    return work->building = work_failed(work) ? NULL : hold(work, &work->for_step, bundle_new());
}

void *work_cached(Work *work, Derived *place) {
    void *form = work_failed(work) ? NULL : derived_get(&work->memory->derived, place);
    return form ? work_hold(work, form) : NULL;
}

void *work_cache(Work *work, Derived *place, void *form, uint64_t bytes) {
    return work_cache_charged(work, place, form, (Charge){.bytes = bytes});
}

void *work_cache_charged(Work *work, Derived *place, void *form, Charge charge) {
    work_wait(work); // other streams will use it without waiting
    if (work_failed(work))
        return NULL;
    derived_put(&work->memory->derived, place, form, charge);
    return work_hold(work, object_retain(form));
}

void work_cache_later(Work *work, Pending pending) {
    Pending *added = work_failed(work) ? NULL : malloc(sizeof *added);
    if (!added)
        return;
    object_retain(pending.holder);
    object_retain(pending.form);
    pending.next = work->pending;
    *added = pending;
    work->pending = added;
}

void work_map(Work *work, Map map, int64_t count, const void *arguments) {
    if (!work_failed(work) && count > 0)
        work->backend->map(&work->task, map, count, arguments);
}

void work_fill(Work *work, const Array *array, int byte) {
    if (!work_failed(work))
        work->backend->fill(&work->task, array->data, byte, array->bytes);
}

void work_scan(Work *work, Indices to, Indices from, int64_t count) {
    size_t held = work->for_step.count;
    if (!work_failed(work))
        work->backend->scan(&work->task, to, from, count);
    release_down_to(work, &work->for_step, held);
}

void work_sort(Work *work, Indices *keys, Indices *payload, int64_t count, int64_t max_key) {
    if (count < 2 || max_key < 1)
        return;
    Indices both_keys[] = {*keys, work_indices(work, count, keys->wide)};
    Indices both_payloads[] = {*payload, work_indices(work, count, payload->wide)};
    if (work_failed(work))
        return;
    size_t held = work->for_step.count;
    int sorted = work->backend->sort(&work->task, both_keys, both_payloads, count,
                                     64 - __builtin_clzll(max_key));
    release_down_to(work, &work->for_step, held);
    *keys = both_keys[sorted];
    *payload = both_payloads[sorted];
    work_drop(work, both_keys[!sorted].array);
    work_drop(work, both_payloads[!sorted].array);
}

// Waits even after a failure, since what was enqueued before it may still be running.
void work_wait(Work *work) {
    work->backend->wait(&work->task);
}

static void read_back(Work *work, void *to, const void *from, size_t bytes) {
    work->backend->copy(&work->task, to, from, bytes);
    work_wait(work);
}

int64_t work_read_index(Work *work, Indices indices, int64_t i) {
    union {
        int64_t wide;
        int32_t narrow;
    } index = {0};
    if (!work_failed(work))
        read_back(work, &index, (char *)indices.data + i * index_size(indices.wide),
                  index_size(indices.wide));
    return indices.wide ? index.wide : index.narrow;
}

Findings work_read_findings(Work *work, const Findings *findings) {
    Findings copy;
    memset(&copy, 0xff, sizeof copy);
    if (!work_failed(work))
        read_back(work, &copy, findings, sizeof copy);
    return copy;
}

Findings *work_findings(Work *work) {
    Array *array = work_array(work, sizeof(Findings));
    work_fill(work, array, 0xff);
    return array ? array->data : NULL;
}
