// The head of everything that is shared by count and may hold device memory.
//
// Device memory is freed in the order of the stream given to the last release. So whoever enqueues
// work on an object that another stream can reach must hold it until that work is done.
#ifndef STORE_OBJECT_H
#define STORE_OBJECT_H

#include <stdatomic.h>

#include "server/backend/backend.h"

typedef struct Object {
    atomic_long holders;
    void (*destroy)(void *object, Stream *stream);
} Object;

// Both take a pointer to a struct that starts with an Object, or NULL.
static inline void *object_retain(void *object) {
    if (object)
        atomic_fetch_add_explicit(&((Object *)object)->holders, 1, memory_order_relaxed);
    return object;
}

static inline void object_release(void *object, Stream *stream) {
    if (object &&
        atomic_fetch_sub_explicit(&((Object *)object)->holders, 1, memory_order_acq_rel) == 1)
        ((Object *)object)->destroy(object, stream);
}

#endif
