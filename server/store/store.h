// Who has what: owners, their values by handle, and their names. Any thread may call these.
#ifndef STORE_STORE_H
#define STORE_STORE_H

#include "server/store/bundle.h"
#include "server/store/matrix.h"

enum { OWNER_MAX_NAMES = 1 << 20 };

typedef struct Store Store;
typedef struct Owner Owner; // lives as long as the store

// A matrix as one owner knows it.
typedef struct Value {
    Object object;
    uint64_t handle;
    Owner *owner;
    Matrix *matrix;
    // The uploader's slot holds a private copy of the value, which knows the order of the upload.
    struct Value *public;
    Bundle *origin;
} Value;

// What a name points to.
typedef struct Binding {
    char name[SP_NAME_MAX + 1];
    Value *value;          // NULL if nothing
    uint32_t expires_in_s; // 0 unless it is temporary
} Binding;

typedef struct NameChange {
    Binding to;
    bool unconditional; // else the name must still point to `from`
    Value *from;
} NameChange;

// Temporary names last `expiry_s` past their last use. NULL if the host is out of memory.
Store *store_open(uint32_t expiry_s);
void store_close(Store *store, Stream *stream);
uint32_t store_expiry_s(const Store *store);
uint64_t store_name_count(Store *store);
void store_expire(Store *store, Stream *stream);
void store_fresh_name(Store *store, char name[SP_NAME_MAX + 1]);

Owner *store_owner(Store *store, const char *name);
uint64_t owner_name_count(Owner *owner);

// A new value has a handle, which finds it only once value_reveal says that its matrix is complete.
Value *value_new(Owner *owner, Matrix *matrix);
Value *value_with_origin(Value *public, Bundle *origin);
bool value_reveal(Value *value);

// These retain the values that they give. A lookup counts as a use of the name.
Value *owner_find_handle(Owner *owner, uint64_t handle);
void owner_find_name(Owner *owner, Binding *binding);
Binding *owner_list(Owner *owner, size_t *count); // sorted; NULL if the host is out of memory

// Makes all of the changes or none. SP_ERROR_EXISTS means that a condition no longer holds.
sp_status owner_change_names(Owner *owner, NameChange *const *changes, size_t count, Stream *stream,
                             Error *error);

#endif
