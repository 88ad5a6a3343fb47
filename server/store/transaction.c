#include "server/store/transaction.h"

#include <stdio.h>
#include <stdlib.h>

#include "server/store/tree.h"

SeenName *transaction_find(Transaction *transaction, const char *name) {
    SeenName *seen = tree_find(name, &transaction->tree, tree_compare_text);
    if (seen || !(seen = calloc(1, sizeof *seen)))
        return seen;
    snprintf(seen->change.to.name, sizeof seen->change.to.name, "%s", name);
    if (!tsearch(seen, &transaction->tree, tree_compare_text)) {
        free(seen);
        return NULL;
    }
    owner_find_name(transaction->owner, &seen->change.to);
    seen->change.from = object_retain(seen->change.to.value);
    seen->next = transaction->seen;
    return transaction->seen = seen;
}

void transaction_set(Transaction *transaction, SeenName *name, Value *value, uint32_t expires_in_s,
                     bool replace, Stream *stream) {
    if (!name->changed) {
        name->changed = true;
        name->change.unconditional = replace;
        transaction->change_count++;
    }
    object_retain(value);
    object_release(name->change.to.value, stream);
    name->change.to.value = value;
    name->change.to.expires_in_s = expires_in_s;
}

sp_status transaction_commit(Transaction *transaction, Stream *stream, Error *error) {
    if (transaction->change_count == 0)
        return SP_OK;
    NameChange **changes = calloc(transaction->change_count, sizeof(NameChange *));
    if (!changes)
        return error_no_host_memory(error);
    size_t count = 0;
    for (SeenName *seen = transaction->seen; seen; seen = seen->next)
        if (seen->changed)
            changes[count++] = &seen->change;
    owner_change_names(transaction->owner, changes, count, stream, error);
    free(changes);
    return error->status;
}

void transaction_clear(Transaction *transaction, Stream *stream) {
    for (SeenName *seen = transaction->seen; seen; seen = seen->next) {
        object_release(seen->change.to.value, stream);
        object_release(seen->change.from, stream);
    }
    tdestroy(transaction->tree, free);
    *transaction = (Transaction){.owner = transaction->owner};
}
