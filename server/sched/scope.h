// What one connection's requests share: its owner, its slots, and the names that failed requests
// left unchanged. Only the worker whose turn it is touches it.
#ifndef SCHED_SCOPE_H
#define SCHED_SCOPE_H

#include "server/ops/step.h"

enum { SCOPE_MAX_SLOTS = 1 << 20, SCOPE_MAX_TAINTS = 1 << 16 };

typedef struct Scope {
    Store *store;
    Memory *memory;
    Owner *owner;
    Caller caller;
    uint64_t requests;          // so far; a request's number is its place in this count
    uint64_t cancelled_through; // a request's number; the event loop writes it, atomically

    void *slots;
    size_t slot_count;
    void *taints;
    size_t taint_count;
    uint64_t latest_taint, all_tainted_by; // request numbers, or 0
} Scope;

Value *scope_get(const Scope *scope, uint64_t slot);
Value *scope_take(Scope *scope, uint64_t slot); // empties the slot; the caller releases the value
sp_status scope_put(Scope *scope, uint64_t slot, Value *value, Error *error);

// Records that a request failed to change a name; with NULL, that it is not known which names.
void scope_taint(Scope *scope, const char *name, uint64_t request);
void scope_untaint(Scope *scope, const char *name);

// The client has read the replies to the requests before `first_unread`.
bool scope_is_tainted(const Scope *scope, const char *name, uint64_t first_unread);
void scope_forget_taints(Scope *scope, uint64_t first_unread);

void scope_clear(Scope *scope, Stream *stream);

#endif
