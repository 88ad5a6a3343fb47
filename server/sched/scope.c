#include "server/sched/scope.h"

#include <stdio.h>
#include <stdlib.h>

#include "server/store/tree.h"

typedef struct Slot {
    uint64_t number;
    Value *value;
} Slot;

typedef struct Taint {
    char name[SP_NAME_MAX + 1];
    uint64_t request;
} Taint;

Value *scope_get(const Scope *scope, uint64_t slot) {
    const Slot *found = tree_find(&slot, &scope->slots, tree_compare_numbers);
    return found ? found->value : NULL;
}

Value *scope_take(Scope *scope, uint64_t slot) {
    Slot *found = tree_find(&slot, &scope->slots, tree_compare_numbers);
    if (!found)
        return NULL;
    Value *value = found->value;
    tdelete(&slot, &scope->slots, tree_compare_numbers);
    free(found);
    scope->slot_count--;
    return value;
}

sp_status scope_put(Scope *scope, uint64_t slot, Value *value, Error *error) {
    if (scope->slot_count >= SCOPE_MAX_SLOTS)
        return error_set(error, SP_ERROR_LIMIT, "a connection may hold %d matrices; release some",
                         SCOPE_MAX_SLOTS);
    Slot *added = malloc(sizeof *added);
    if (added)
        *added = (Slot){slot, value};
    if (!added || !tsearch(added, &scope->slots, tree_compare_numbers)) {
        free(added);
        return error_no_host_memory(error);
    }
    object_retain(value);
    scope->slot_count++;
    return SP_OK;
}

static Taint *add_taint(Scope *scope, const char *name) {
    Taint *taint = scope->taint_count < SCOPE_MAX_TAINTS ? malloc(sizeof *taint) : NULL;
    if (taint)
        snprintf(taint->name, sizeof taint->name, "%s", name);
    if (!taint || !tsearch(taint, &scope->taints, tree_compare_text)) {
        free(taint);
        return NULL;
    }
    scope->taint_count++;
    return taint;
}

void scope_taint(Scope *scope, const char *name, uint64_t request) {
    Taint *taint = name ? tree_find(name, &scope->taints, tree_compare_text) : NULL;
    if (name && !taint)
        taint = add_taint(scope, name);
    *(taint ? &taint->request : &scope->all_tainted_by) = scope->latest_taint = request;
}

void scope_untaint(Scope *scope, const char *name) {
    Taint *taint = tree_find(name, &scope->taints, tree_compare_text);
    if (taint)
        taint->request = 0;
}

bool scope_is_tainted(const Scope *scope, const char *name, uint64_t first_unread) {
    const Taint *taint = tree_find(name, &scope->taints, tree_compare_text);
    return scope->all_tainted_by >= first_unread || (taint && taint->request >= first_unread);
}

void scope_forget_taints(Scope *scope, uint64_t first_unread) {
    if (scope->latest_taint >= first_unread)
        return;
    tdestroy(scope->taints, free);
    scope->taints = NULL;
    scope->taint_count = 0;
}

void scope_clear(Scope *scope, Stream *stream) {
    while (scope->slots)
        object_release(scope_take(scope, (*(Slot **)scope->slots)->number), stream);
    scope_forget_taints(scope, UINT64_MAX);
}
