// A job's steps: their operands, and what becomes of their results.
#include <inttypes.h>
#include <string.h>

#include "proto/clock.h"
#include "server/ops/describe.h"
#include "server/ops/equal.h"
#include "server/sched/job.h"

typedef struct NameText {
    char text[SP_NAME_MAX + 1];
} NameText;

static NameText name_text(ProtobufCBinaryData name) {
    NameText copy = {{0}};
    if (name.len && name.len <= SP_NAME_MAX)
        memcpy(copy.text, name.data, name.len);
    return copy;
}

static SeenName *find_name(Job *job, const char *name) {
    SeenName *seen = transaction_find(&job->names, name);
    if (!seen)
        error_no_host_memory(&job->error);
    return seen;
}

static void resolve_name(Job *job, const char *name, Operand *operand) {
    if (!(operand->name = find_name(job, name)))
        return;
    if (!operand->name->changed && scope_is_tainted(job->scope, name, job->first_unread))
        error_set(&job->error, SP_ERROR_DEPENDENCY,
                  "an earlier request was to change %s, and it failed", name);
    else if (!(operand->value = operand->name->change.to.value))
        error_set(&job->error, SP_ERROR_NOT_FOUND,
                  operand->name->changed ? "%s is given again after its removal"
                                         : "no matrix is named %s",
                  name);
}

// The job holds each operand until its work is done, except one that it made and will release
// itself: no other stream can have that.
static Operand resolve(Job *job, const Wire__Operand *wire) {
    Operand operand = {.op = (sp_op)wire->op};
    if (wire->source_case == WIRE__OPERAND__SOURCE_NAME) {
        resolve_name(job, name_text(wire->name).text, &operand);
        object_retain(operand.value);
    } else if (wire->source_case == WIRE__OPERAND__SOURCE_HANDLE) {
        if (!(operand.value = owner_find_handle(job->scope->owner, wire->handle)))
            error_set(&job->error, SP_ERROR_NOT_FOUND, "no matrix has the handle @%" PRIu64,
                      wire->handle);
    } else {
        const Release *release = job_release_of(job, wire->slot);
        if (!(operand.value = release ? release->value : scope_get(job->scope, wire->slot)))
            error_set(
                &job->error, SP_ERROR_NOT_FOUND,
                "slot %" PRIu64
                " holds no matrix: it was released, or the request that was to fill it failed",
                wire->slot);
        if (release)
            return operand;
        object_retain(operand.value);
    }
    if (operand.value)
        work_hold(&job->work, operand.value);
    return operand;
}

static SeenName *fresh_name(Job *job) {
    SeenName *seen;
    do {
        NameText name;
        store_fresh_name(job->scope->store, name.text);
        seen = find_name(job, name.text);
    } while (seen && seen->change.to.value);
    return seen;
}

// A taken name keeps its value if the content is the same, so many workers may upload one file.
static SeenName *publish(Job *job, const Wire__Step *wire, Value *value) {
    SeenName *name = wire->temporary ? fresh_name(job) : find_name(job, name_text(wire->name).text);
    if (!name)
        return NULL;
    Value *taken = wire->replace ? NULL : name->change.to.value;
    if (taken && !matrices_equal(&job->work, taken->matrix, value->matrix))
        error_set(&job->error, SP_ERROR_EXISTS,
                  "the name %s is taken by a different matrix. Choose another name, or replace it "
                  "(--replace)",
                  name->change.to.name);
    if (job->error.status)
        return NULL;
    transaction_set(&job->names, name, taken ? taken : value,
                    wire->temporary ? store_expiry_s(job->scope->store) : 0,
                    wire->replace && !wire->temporary, job->work.task.stream);
    return name;
}

static void fill_slot(Job *job, JobStep *state, const Step *step, Value *public) {
    uint64_t slot = step->wire->slot;
    Release *release = job_release_of(job, slot);
    Value *value = step->origin ? value_with_origin(public, step->origin) : object_retain(public);
    if (!value) {
        error_no_host_memory(&job->error);
    } else if (release ? release->value : scope_get(job->scope, slot)) {
        error_set(&job->error, SP_ERROR_INVALID,
                  "slot %" PRIu64 " already holds a matrix; release it first", slot);
    } else if (release) {
        release->value = object_retain(value);
        release->made_here = true;
    } else {
        state->slot_filled = scope_put(job->scope, slot, value, &job->error) == SP_OK;
    }
    object_release(value, job->work.task.stream);
}

static void keep_result(Job *job, JobStep *state, const Step *step) {
    const Wire__Step *wire = step->wire;
    const Operand *first = &step->operands[0];
    bool is_operand = first->value && first->value->matrix == step->result;
    Value *made = !is_operand
                      ? value_new(job->scope->owner, step->result)
                      : object_retain(first->value->public ? first->value->public : first->value);
    Value *value = made;
    if (!made) {
        error_no_host_memory(&job->error);
        return;
    }
    const SeenName *name = is_operand ? first->name : NULL;
    bool is_published = wire->name.len || wire->temporary;
    if (is_published && (name = publish(job, wire, made)))
        value = name->change.to.value;
    if (wire->slot && !job->error.status)
        fill_slot(job, state, step, value);
    if (is_published || state->slot_filled)
        state->kept = object_retain(value);
    step->reply->matrix = describe_value(&job->work, step, value, name ? &name->change.to : NULL);
    object_release(made, job->work.task.stream);
}

static void keep_download(Job *job, size_t index, const Storage *storage) {
    for (Part part = 0; part < PART_COUNT; part++) {
        Array *array = object_retain(storage_array(storage, part));
        job->outputs[index * PART_COUNT + part] = array;
        job->sent.remaining += array ? array->bytes : 0;
    }
}

static void release_intermediate(Job *job, uint64_t slot, size_t steps_done) {
    Release *release = job_release_of(job, slot);
    if (release && release->made_here && release->needed_until <= steps_done) {
        object_release(release->value, job->work.task.stream);
        release->value = NULL;
    }
}

static void run_step(Job *job, size_t index) {
    JobStep *state = &job->steps[index];
    Step step = {.wire = job->request->steps[index],
                 .inputs = &job->inputs[index * PART_COUNT],
                 .caller = &job->scope->caller,
                 .names = &job->names,
                 .arena = &job->arena};
    step.reply = job->reply.results[index] =
        step_message(&job->work, &step, &wire__result__descriptor);
    task_check_cancellation(&job->work.task);
    for (size_t i = 0; i < step.wire->n_operands; i++)
        step.operands[i] = resolve(job, step.wire->operands[i]);
    if (!job->error.status)
        state->operation->run(&job->work, &step);
    if (!job->error.status && step.result)
        keep_result(job, state, &step);
    if (!job->error.status && step.download.format)
        keep_download(job, index, &step.download);
    job->stops_server |= step.stops_server;
    work_end_step(&job->work);

    release_intermediate(job, step.wire->slot, index + 1);
    for (size_t i = 0; i < step.wire->n_operands; i++)
        if (step.wire->operands[i]->source_case == WIRE__OPERAND__SOURCE_SLOT)
            release_intermediate(job, step.wire->operands[i]->slot, index + 1);
}

void job_run(Job *job) {
    job->started_ns = clock_ns();
    wire__reply__init(&job->reply);
    job->reply.n_results = job->step_count;
    job->reply.results = arena_take(&job->arena, job->step_count * sizeof(void *), &job->error);
    for (size_t i = 0; i < job->step_count && !job->error.status; i++) {
        run_step(job, i);
        job->failed_step = job->error.status ? i + 1 : 0;
    }
}

bool job_is_barrier(const Job *job) {
    return job->error.status || job->names.change_count || job->sent.remaining || job->stops_server;
}

bool job_commit(Job *job) {
    if (!job->error.status &&
        protobuf_c_message_get_packed_size(&job->reply.base) > REPLY_MAX_BYTES - 64)
        error_set(&job->error, SP_ERROR_LIMIT, "the reply would pass its limit of %d bytes",
                  REPLY_MAX_BYTES);
    for (size_t i = 0; i < job->step_count && !job->error.status; i++)
        if (job->steps[i].kept && !value_reveal(job->steps[i].kept))
            error_no_host_memory(&job->error);
    if (job->error.status)
        return false;
    if (transaction_commit(&job->names, job->work.task.stream, &job->error))
        return job->error.status == SP_ERROR_EXISTS;
    for (const SeenName *seen = job->names.seen; seen; seen = seen->next)
        if (seen->changed)
            scope_untaint(job->scope, seen->change.to.name);
    return false;
}

void job_release_results(Job *job) {
    for (size_t i = 0; i < job->step_count; i++) {
        object_release(job->steps[i].kept, job->work.task.stream);
        job->steps[i].kept = NULL;
    }
    transaction_clear(&job->names, job->work.task.stream);
    work_end_job(&job->work);
}

void job_undo(Job *job) {
    Stream *stream = job->work.task.stream;
    for (size_t i = 0; i < job->step_count; i++) {
        if (job->steps[i].slot_filled)
            object_release(scope_take(job->scope, job->request->steps[i]->slot), stream);
        job->steps[i].slot_filled = false;
    }
    for (size_t i = 0; i < job->release_count; i++)
        if (job->releases[i].made_here) {
            object_release(job->releases[i].value, stream);
            job->releases[i].value = NULL;
        }
    job_release_results(job);
    job_release_arrays(job, job->outputs);
    job->sent = (Cursor){0};
    job->stops_server = false;
}

void job_taint_names(const Job *job) {
    if (!job->request)
        scope_taint(job->scope, NULL, job->number);
    for (size_t i = 0; job->request && i < job->request->n_steps; i++) {
        const Wire__Step *step = job->request->steps[i];
        if (step->name.len)
            scope_taint(job->scope, name_text(step->name).text, job->number);
        for (size_t k = 0;
             step->operation_case == WIRE__STEP__OPERATION_REMOVE && k < step->n_operands; k++)
            if (step->operands[k]->source_case == WIRE__OPERAND__SOURCE_NAME)
                scope_taint(job->scope, name_text(step->operands[k]->name).text, job->number);
    }
}
