// The one allocator of device memory. It enforces --memory.
#ifndef STORE_MEMORY_H
#define STORE_MEMORY_H

#include "server/store/derived.h"

typedef struct Memory {
    const Backend *backend;
    uint64_t limit;
    atomic_uint_least64_t used;
    DerivedCache derived;
} Memory;

typedef struct Array {
    Object object;
    Memory *memory;
    void *data;
    uint64_t bytes;
} Array;

void memory_init(Memory *memory, const Backend *backend, uint64_t limit);

// The bytes that could be had by dropping derived forms. The quick bound may be too high.
uint64_t memory_available(Memory *memory);
uint64_t memory_available_at_most(const Memory *memory);

// What an array of this size counts for in the budget.
uint64_t memory_charge(uint64_t bytes);

// Drops derived forms until the array fits; NULL if it still does not. The content is undefined.
Array *memory_allocate(Memory *memory, Stream *stream, uint64_t bytes);

// NULL unless the object is an array.
Array *object_as_array(void *object);

#endif
