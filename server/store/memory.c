#include "server/store/memory.h"

#include <stdlib.h>

enum { GRAIN = 256 }; // what the device's allocator rounds to

void memory_init(Memory *memory, const Backend *backend, uint64_t limit) {
    memory->backend = backend;
    memory->limit = limit;
    memory->used = 0;
    derived_cache_init(&memory->derived);
}

static uint64_t available_with(const Memory *memory, uint64_t derived_bytes) {
    uint64_t available = memory->limit - memory->used + derived_bytes;
    return available < memory->limit ? available : memory->limit;
}

uint64_t memory_available(Memory *memory) {
    return available_with(memory, derived_loose_bytes(&memory->derived));
}

uint64_t memory_available_at_most(const Memory *memory) {
    return available_with(memory, memory->derived.bytes);
}

uint64_t memory_charge(uint64_t bytes) {
    return bytes ? (bytes + GRAIN - 1) / GRAIN * GRAIN : GRAIN;
}

static void *allocate_within_limit(Memory *memory, Stream *stream, uint64_t charge) {
    uint64_t used = memory->used;
    do {
        if (charge > memory->limit - used)
            return NULL;
    } while (!atomic_compare_exchange_weak(&memory->used, &used, used + charge));
    void *data = memory->backend->allocate(stream, charge);
    if (!data) // another program has taken the memory
        memory->used -= charge;
    return data;
}

static void destroy_array(void *object, Stream *stream) {
    Array *array = object;
    array->memory->backend->release(stream, array->data);
    array->memory->used -= memory_charge(array->bytes);
    free(array);
}

Array *object_as_array(void *object) {
    return object && ((Object *)object)->destroy == destroy_array ? object : NULL;
}

Array *memory_allocate(Memory *memory, Stream *stream, uint64_t bytes) {
    Array *array = bytes <= memory_available_at_most(memory) ? malloc(sizeof *array) : NULL;
    if (!array)
        return NULL;
    *array = (Array){.object = {1, destroy_array}, .memory = memory, .bytes = bytes};
    while (!(array->data = allocate_within_limit(memory, stream, memory_charge(bytes))))
        if (!derived_drop_oldest(&memory->derived, stream)) {
            free(array);
            return NULL;
        }
    return array;
}
