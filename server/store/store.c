#include "server/store/store.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "proto/clock.h"
#include "server/store/tree.h"

// Trees of names and of owners are keyed by the text that each element starts with.
typedef struct Name {
    char text[SP_NAME_MAX + 1];
    Owner *owner;
    Value *value;
    int64_t expires_ns; // 0 unless temporary
    TAILQ_ENTRY(Name) link;
} Name;
TAILQ_HEAD(NameList, Name);

struct Owner {
    char text[SP_NAME_MAX + 1];
    Store *store;
    void *names, *values;
    uint64_t name_count;
};

struct Store {
    pthread_mutex_t lock; // never held while a value is released: destroying one takes it
    void *owners;
    struct NameList permanent, temporary; // the temporary ones in order of expiry
    uint64_t name_count;
    uint32_t expiry_s;
    atomic_uint_least64_t next_handle;
    int64_t last_fresh_ms;
};

static int compare_handles(const void *a, const void *b) {
    return tree_compare_numbers(&((const Value *)a)->handle, &((const Value *)b)->handle);
}

Store *store_open(uint32_t expiry_s) {
    Store *store = calloc(1, sizeof *store);
    if (!store)
        return NULL;
    pthread_mutex_init(&store->lock, NULL);
    TAILQ_INIT(&store->permanent);
    TAILQ_INIT(&store->temporary);
    store->expiry_s = expiry_s;
    // No server makes a value every microsecond, so a later one starts above all of these handles.
    // They stay below 2^53, which JSON carries exactly.
    store->next_handle = clock_read_ns(CLOCK_REALTIME) / NS_PER_US;
    return store;
}

uint32_t store_expiry_s(const Store *store) {
    return store->expiry_s;
}

uint64_t store_name_count(Store *store) {
    pthread_mutex_lock(&store->lock);
    uint64_t count = store->name_count;
    pthread_mutex_unlock(&store->lock);
    return count;
}

uint64_t owner_name_count(Owner *owner) {
    pthread_mutex_lock(&owner->store->lock);
    uint64_t count = owner->name_count;
    pthread_mutex_unlock(&owner->store->lock);
    return count;
}

// The time in milliseconds, which a restart cannot repeat; a count tells apart names of one
// instant.
void store_fresh_name(Store *store, char name[SP_NAME_MAX + 1]) {
    static const char digits[] = "0123456789abcdefghijklmnopqrstuvwxyz";
    enum { RADIX = sizeof digits - 1, LENGTH = 8 }; // repeats after 89 years
    pthread_mutex_lock(&store->lock);
    int64_t now_ms = clock_read_ns(CLOCK_REALTIME) / NS_PER_MS;
    bool is_later = now_ms > store->last_fresh_ms;
    if (is_later)
        store->last_fresh_ms = now_ms;
    pthread_mutex_unlock(&store->lock);

    for (int i = LENGTH - 1; i >= 0; i--, now_ms /= RADIX)
        name[i] = digits[now_ms % RADIX];
    name[LENGTH] = '\0';
    if (!is_later)
        snprintf(name + LENGTH, SP_NAME_MAX - LENGTH, "-%llx",
                 (unsigned long long)store->next_handle++);
}

Owner *store_owner(Store *store, const char *name) {
    pthread_mutex_lock(&store->lock);
    Owner *owner = tree_find(name, &store->owners, tree_compare_text);
    if (!owner && (owner = calloc(1, sizeof *owner))) {
        snprintf(owner->text, sizeof owner->text, "%s", name);
        owner->store = store;
        if (!tsearch(owner, &store->owners, tree_compare_text)) {
            free(owner);
            owner = NULL;
        }
    }
    pthread_mutex_unlock(&store->lock);
    return owner;
}

static void destroy_value(void *object, Stream *stream) {
    Value *value = object;
    pthread_mutex_lock(&value->owner->store->lock);
    tdelete(value, &value->owner->values, compare_handles);
    pthread_mutex_unlock(&value->owner->store->lock);
    object_release(value->matrix, stream);
    free(value);
}

Value *value_new(Owner *owner, Matrix *matrix) {
    Value *value = malloc(sizeof *value);
    if (value)
        *value = (Value){.object = {1, destroy_value},
                         .handle = owner->store->next_handle++,
                         .owner = owner,
                         .matrix = object_retain(matrix)};
    return value;
}

static void destroy_private_value(void *object, Stream *stream) {
    Value *value = object;
    object_release(value->public, stream);
    object_release(value->origin, stream);
    free(value);
}

Value *value_with_origin(Value *public, Bundle *origin) {
    Value *value = malloc(sizeof *value);
    if (value)
        *value = (Value){.object = {1, destroy_private_value},
                         .handle = public->handle,
                         .owner = public->owner,
                         .matrix = public->matrix,
                         .public = object_retain(public),
                         .origin = object_retain(origin)};
    return value;
}

bool value_reveal(Value *value) {
    pthread_mutex_lock(&value->owner->store->lock);
    bool added = tsearch(value, &value->owner->values, compare_handles) != NULL;
    pthread_mutex_unlock(&value->owner->store->lock);
    return added;
}

Value *owner_find_handle(Owner *owner, uint64_t handle) {
    pthread_mutex_lock(&owner->store->lock);
    Value *value = tree_find(&(Value){.handle = handle}, &owner->values, compare_handles);
    // A value with no holders is being destroyed by a thread that waits for the lock.
    long holders = value ? value->object.holders : 0;
    while (holders &&
           !atomic_compare_exchange_weak(&value->object.holders, &holders, holders + 1)) {
    }
    pthread_mutex_unlock(&owner->store->lock);
    return holders ? value : NULL;
}

static struct NameList *list_of(const Name *name) {
    return name->expires_ns ? &name->owner->store->temporary : &name->owner->store->permanent;
}

// Needs the lock, as do the other functions on a Name.
static void set_lifetime(Name *name, bool temporary) {
    TAILQ_REMOVE(list_of(name), name, link);
    name->expires_ns = temporary ? clock_ns() + name->owner->store->expiry_s * NS_PER_S : 0;
    TAILQ_INSERT_TAIL(list_of(name), name, link);
}

static void read_name(const Name *name, Binding *binding) {
    int64_t left_s = (name->expires_ns - clock_ns() + NS_PER_S - 1) / NS_PER_S;
    binding->value = object_retain(name->value);
    binding->expires_in_s = !name->expires_ns ? 0 : left_s > 1 ? (uint32_t)left_s : 1;
}

static Name *add_name(Owner *owner, const char *text) {
    Name *name = calloc(1, sizeof *name);
    if (!name)
        return NULL;
    snprintf(name->text, sizeof name->text, "%s", text);
    name->owner = owner;
    if (!tsearch(name, &owner->names, tree_compare_text)) {
        free(name);
        return NULL;
    }
    TAILQ_INSERT_TAIL(list_of(name), name, link);
    owner->name_count++;
    owner->store->name_count++;
    return name;
}

// Gives the value, for the caller to release.
static Value *delete_name(Name *name) {
    Value *value = name->value;
    tdelete(name, &name->owner->names, tree_compare_text);
    TAILQ_REMOVE(list_of(name), name, link);
    name->owner->name_count--;
    name->owner->store->name_count--;
    free(name);
    return value;
}

void owner_find_name(Owner *owner, Binding *binding) {
    binding->value = NULL;
    binding->expires_in_s = 0;
    pthread_mutex_lock(&owner->store->lock);
    Name *name = tree_find(binding->name, &owner->names, tree_compare_text);
    if (name) {
        set_lifetime(name, name->expires_ns);
        read_name(name, binding);
    }
    pthread_mutex_unlock(&owner->store->lock);
}

static void list_name(const void *node, VISIT visit, void *cursor) {
    if (visit != postorder && visit != leaf)
        return;
    const Name *name = *(Name *const *)node;
    Binding *binding = (*(Binding **)cursor)++;
    memcpy(binding->name, name->text, sizeof binding->name);
    read_name(name, binding);
}

Binding *owner_list(Owner *owner, size_t *count) {
    pthread_mutex_lock(&owner->store->lock);
    Binding *bindings = calloc(owner->name_count + 1, sizeof *bindings), *cursor = bindings;
    *count = bindings ? owner->name_count : 0;
    if (bindings)
        twalk_r(owner->names, list_name, &cursor);
    pthread_mutex_unlock(&owner->store->lock);
    return bindings;
}

// Everything that can fail: checks the condition, and makes a name that points to nothing yet.
static void prepare_change(Owner *owner, const NameChange *change, Error *error) {
    const Name *name = tree_find(change->to.name, &owner->names, tree_compare_text);
    if (!change->unconditional && (name ? name->value : NULL) != change->from)
        error_set(error, SP_ERROR_EXISTS, "another request changed %s meanwhile", change->to.name);
    else if (name || !change->to.value)
        return;
    else if (owner->name_count >= OWNER_MAX_NAMES)
        error_set(error, SP_ERROR_LIMIT, "an owner may have %d names; remove some",
                  OWNER_MAX_NAMES);
    else if (!add_name(owner, change->to.name))
        error_no_host_memory(error);
}

// Gives the value that the name let go of.
static Value *finish_change(Owner *owner, const NameChange *change, bool apply) {
    Name *name = tree_find(change->to.name, &owner->names, tree_compare_text);
    if (!name)
        return NULL;
    if (!(apply ? change->to.value : name->value))
        return delete_name(name);
    if (!apply)
        return NULL;
    Value *before = name->value;
    name->value = object_retain(change->to.value);
    set_lifetime(name, change->to.expires_in_s);
    return before;
}

sp_status owner_change_names(Owner *owner, NameChange *const *changes, size_t count, Stream *stream,
                             Error *error) {
    Value **displaced = calloc(count + 1, sizeof(Value *));
    if (!displaced)
        return error_no_host_memory(error);
    pthread_mutex_lock(&owner->store->lock);
    for (size_t i = 0; i < count && !error->status; i++)
        prepare_change(owner, changes[i], error);
    for (size_t i = 0; i < count; i++)
        displaced[i] = finish_change(owner, changes[i], !error->status);
    pthread_mutex_unlock(&owner->store->lock);
    for (size_t i = 0; i < count; i++)
        object_release(displaced[i], stream);
    free(displaced);
    return error->status;
}

static void drop_names(Store *store, struct NameList *list, int64_t expired_by_ns, Stream *stream) {
    for (;;) {
        pthread_mutex_lock(&store->lock);
        Name *name = TAILQ_FIRST(list);
        Value *value = name && name->expires_ns <= expired_by_ns ? delete_name(name) : NULL;
        pthread_mutex_unlock(&store->lock);
        if (!value)
            return;
        object_release(value, stream);
    }
}

void store_expire(Store *store, Stream *stream) {
    drop_names(store, &store->temporary, clock_ns(), stream);
}

void store_close(Store *store, Stream *stream) {
    if (!store)
        return;
    drop_names(store, &store->temporary, INT64_MAX, stream);
    drop_names(store, &store->permanent, INT64_MAX, stream);
    tdestroy(store->owners, free);
    free(store);
}
