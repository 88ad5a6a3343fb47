// A layout or a plan: what only the backend understands, with the arrays that it points into.
#ifndef STORE_BUNDLE_H
#define STORE_BUNDLE_H

#include "server/store/memory.h"

typedef struct Bundle {
    Object object;
    Opaque content;
    uint64_t bytes; // charged for the arrays
    size_t count;
    Array **arrays;
} Bundle;

// These two fail only if the host is out of memory.
Bundle *bundle_new(void);
bool bundle_add(Bundle *bundle, Array *array); // retains it

#endif
