// The operations that look at the store and the server, and do no arithmetic of their own.
#include <stdlib.h>
#include <unistd.h>

#include "proto/clock.h"
#include "server/ops/describe.h"
#include "server/ops/formats/convert.h"

void op_open(Work *work, Step *step) {
    step->result = convert_operand(work, &step->operands[0], step->wire->open->target);
}

void op_remove(Work *work, Step *step) {
    const Operand *operand = &step->operands[0];
    if (!operand->name || operand->op != SP_PLAIN)
        work_fail(work, SP_ERROR_INVALID, "only a name can be removed, and %s is not one",
                  operand_name(operand).text);
    else
        transaction_set(step->names, operand->name, NULL, 0, false, work->task.stream);
}

void op_list(Work *work, Step *step) {
    size_t count;
    Binding *bindings = owner_list(step->names->owner, &count);
    if (!bindings) {
        error_no_host_memory(work->task.error);
        return;
    }
    Wire__MatrixInfo **listing = arena_take(step->arena, count * sizeof(void *), work->task.error);
    for (size_t i = 0; i < count; i++) {
        if (!work_failed(work))
            listing[i] = describe_value(work, step, bindings[i].value, &bindings[i]);
        object_release(bindings[i].value, work->task.stream);
    }
    free(bindings);
    step->reply->listing = listing;
    step->reply->n_listing = count;
}

void op_report(Work *work, Step *step) {
    Wire__ServerInfo *info = step->reply->server =
        step_message(work, step, &wire__server_info__descriptor);
    if (!info)
        return;
    info->version = SP_VERSION;
    info->pid = getpid();
    info->uptime_s = (clock_ns() - step->caller->started_ns) / NS_PER_S;
    info->memory_limit = work->memory->limit;
    info->memory_used = work->memory->used;
    info->memory_derived = derived_loose_bytes(&work->memory->derived);
    info->names = owner_name_count(step->names->owner);
    info->connections = *step->caller->connections;
}

void op_stop(Work *work, Step *step) {
    if (!step->caller->may_stop)
        work_fail(work, SP_ERROR_DENIED,
                  "only the server's own user, or root, may stop it, over its Unix socket and "
                  "without a token");
    op_report(work, step);
    step->stops_server = true;
}
