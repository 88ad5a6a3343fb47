// Large arrays that free() releases. Their page faults can cost more than filling them does.
#ifndef FILES_ARRAY_H
#define FILES_ARRAY_H

#include "client_lib/files/fault.h"

enum { HUGE_PAGE = 2 << 20 };

typedef struct Array {
    void *data;
    size_t bytes;
} Array;

// Keeps the content, and has the new memory ready for writing. A failure leaves the array as it
// was.
sp_status array_grow(Array *array, uint64_t bytes, int threads, Fault *fault);

#endif
