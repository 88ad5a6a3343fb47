// One request's view of its owner's names: each is resolved once, and changes to them are seen by
// the request's later steps at once and by everyone else only at the commit.
#ifndef STORE_TRANSACTION_H
#define STORE_TRANSACTION_H

#include "server/store/store.h"

typedef struct SeenName {
    NameChange change; // change.to is what the name points to, for this request
    bool changed;
    struct SeenName *next;
} SeenName;

typedef struct Transaction {
    Owner *owner;
    void *tree;
    SeenName *seen;
    size_t change_count;
} Transaction;

// `name` must be valid. NULL if the host is out of memory.
SeenName *transaction_find(Transaction *transaction, const char *name);

// Points a name to a value, or with NULL removes it. Unless `replace` is set, the commit fails if
// another request has changed the name since it was resolved.
void transaction_set(Transaction *transaction, SeenName *name, Value *value, uint32_t expires_in_s,
                     bool replace, Stream *stream);

sp_status transaction_commit(Transaction *transaction, Stream *stream, Error *error);

// Lets go of every value, and leaves the transaction ready to start again.
void transaction_clear(Transaction *transaction, Stream *stream);

#endif
