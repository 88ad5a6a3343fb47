// A job's message, arrays and reply. Its steps are in job_run.c.
#include "server/sched/job.h"

#include <inttypes.h>
#include <stdlib.h>

#include "proto/size.h"
#include "server/store/tree.h"

enum { REQUEST_ARENA_BYTES = 16 << 20, REPLY_ARENA_BYTES = 2 * REPLY_MAX_BYTES };

Release *job_release_of(const Job *job, uint64_t slot) {
    return !job->release_count ? NULL
                               : bsearch(&slot, job->releases, job->release_count, sizeof(Release),
                                         tree_compare_numbers);
}

// A release that no step uses happens at once, so that the steps have its memory.
static void take_releases(Job *job) {
    Wire__Request *request = (Wire__Request *)job->request;
    if (!request->n_release ||
        !(job->releases =
              arena_take(&job->arena, request->n_release * sizeof(Release), &job->error)))
        return;
    qsort(request->release, request->n_release, sizeof *request->release, tree_compare_numbers);
    for (size_t i = 0; i < request->n_release; i++)
        if (i == 0 || request->release[i] != request->release[i - 1])
            job->releases[job->release_count++] = (Release){
                .slot = request->release[i], .value = scope_take(job->scope, request->release[i])};

    for (size_t i = 0; i < request->n_steps; i++)
        for (size_t k = 0; k < request->steps[i]->n_operands; k++) {
            const Wire__Operand *operand = request->steps[i]->operands[k];
            Release *release = operand->source_case == WIRE__OPERAND__SOURCE_SLOT
                                   ? job_release_of(job, operand->slot)
                                   : NULL;
            if (release)
                release->needed_until = i + 1;
        }
    for (Release *release = job->releases; release < job->releases + job->release_count; release++)
        if (!release->needed_until) {
            object_release(release->value, job->work.task.stream);
            release->value = NULL;
        }
}

static void check_steps(Job *job) {
    size_t count = job->request->n_steps;
    if (count > REQUEST_MAX_STEPS) {
        error_set(&job->error, SP_ERROR_LIMIT, "the request has %zu steps, and the limit is %d",
                  count, REQUEST_MAX_STEPS);
        return;
    }
    job->steps = arena_take(&job->arena, count * sizeof *job->steps, &job->error);
    job->inputs = arena_take(&job->arena, count * PART_COUNT * sizeof(Array *), &job->error);
    job->outputs = arena_take(&job->arena, count * PART_COUNT * sizeof(Array *), &job->error);
    if (job->error.status)
        return;
    job->step_count = count;
    uint64_t expected = 0;
    for (size_t i = 0; i < count; i++) {
        JobStep *step = &job->steps[i];
        if (!(step->operation =
                  step_check(job->request->steps[i], step->input_bytes, &job->error))) {
            job->failed_step = i + 1;
            return;
        }
        for (Part part = 0; part < PART_COUNT; part++)
            expected += step->input_bytes[part];
    }
    if (expected != job->received.remaining)
        error_set(&job->error, SP_ERROR_PROTOCOL,
                  "the frame has %" PRIu64 " bytes of arrays, but its layouts describe %" PRIu64,
                  job->received.remaining, expected);
}

Job *job_new(Scope *scope, const Parcel *request, Stream *stream) {
    Job *job = calloc(1, sizeof *job);
    if (!job)
        return NULL;
    job->scope = scope;
    job->number = ++scope->requests;
    job->arena.budget = REQUEST_ARENA_BYTES;
    job->names.owner = scope->owner;
    job->received.remaining = request->payload_bytes;
    work_init(&job->work, scope->memory, stream,
              (Cancellation){&scope->cancelled_through, job->number}, &job->error);
    job->request = arena_unpack(&job->arena, &wire__request__descriptor, request->bytes,
                                request->size, &job->error);
    if (!job->request)
        return job;
    job->arena.budget = REPLY_ARENA_BYTES;
    job->first_unread =
        job->request->in_flight < job->number ? job->number - job->request->in_flight : 1;
    scope_forget_taints(scope, job->first_unread);
    take_releases(job);
    check_steps(job);
    job->may_retry = !job->error.status;
    return job;
}

void job_reserve(Job *job) {
    Work *work = &job->work;
    work_require(work, job->received.remaining, "the upload");
    for (size_t i = 0; i < job->step_count && !work_failed(work); i++)
        for (Part part = 0; part < PART_COUNT; part++)
            if (job->steps[i].input_bytes[part])
                job->inputs[i * PART_COUNT + part] =
                    object_retain(work_array(work, job->steps[i].input_bytes[part]));
    work_end_step(work);
    job->is_reserved = !work_failed(work);
    job->may_retry |= job->is_reserved;
}

// Copies between a parcel and the arrays that it is a piece of.
static void copy_piece(Job *job, Array *const *arrays, Cursor *at, const Parcel *parcel,
                       bool to_device) {
    Work *work = &job->work;
    for (size_t done = 0; done < parcel->size && !work_failed(work);) {
        const Array *array = arrays[at->array];
        uint64_t left = array ? array->bytes - at->offset : 0;
        size_t count = left < parcel->size - done ? left : parcel->size - done;
        if (count) {
            uint8_t *device = (uint8_t *)array->data + at->offset, *host = parcel->bytes + done;
            work->backend->copy(&work->task, to_device ? device : host, to_device ? host : device,
                                count);
        }
        done += count;
        at->offset += count;
        if (count == left) {
            at->array++;
            at->offset = 0;
        }
    }
    at->remaining -= parcel->size;
    work_wait(work);
}

void job_receive(Job *job, const Parcel *data) {
    copy_piece(job, job->inputs, &job->received, data, true);
}

Parcel *job_send(Job *job, ParcelPool *pool) {
    Parcel *parcel =
        parcel_new(pool, PARCEL_DATA,
                   job->sent.remaining < PARCEL_MAX_DATA ? job->sent.remaining : PARCEL_MAX_DATA);
    if (parcel)
        copy_piece(job, job->outputs, &job->sent, parcel, false);
    if (!job->error.status)
        return parcel;
    parcel_free(parcel); // the reply has promised these bytes, so only closing can tell the client
    return NULL;
}

void job_release_arrays(const Job *job, Array **arrays) {
    for (size_t i = 0; i < job->step_count * PART_COUNT; i++) {
        object_release(arrays[i], job->work.task.stream);
        arrays[i] = NULL;
    }
}

void job_rewind(Job *job) {
    job_undo(job);
    if (!job->is_reserved)
        job_release_arrays(job, job->inputs);
    error_clear(&job->error);
    job->may_retry = false;
}

// Memory is credited before the reply is sent, so a client's next request finds it free.
static void release_all_but_outputs(Job *job) {
    job_release_results(job);
    job_release_arrays(job, job->inputs);
    for (size_t i = 0; i < job->release_count; i++)
        object_release(job->releases[i].value, job->work.task.stream);
    job->release_count = 0;
}

Parcel *job_reply(Job *job) {
    if (job->error.status) {
        job_undo(job);
        job_taint_names(job);
    }
    release_all_but_outputs(job);
    uint64_t id = job->request ? job->request->id : 0;
    if (job->error.status)
        return parcel_of_error(&job->error, id, job->failed_step);
    job->reply.id = id;
    return parcel_of_reply(&job->reply, job->sent.remaining);
}

void job_free(Job *job) {
    if (!job)
        return;
    release_all_but_outputs(job);
    job_release_arrays(job, job->outputs);
    arena_free(&job->arena);
    free(job);
}
