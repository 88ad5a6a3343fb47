#include "server/ops/arena.h"

#include <stdalign.h>
#include <stdlib.h>

enum { BLOCK_BYTES = 2048, ALIGNMENT = alignof(max_align_t) };

struct ArenaBlock {
    struct ArenaBlock *next;
    alignas(max_align_t) char bytes[];
};

void *arena_take(Arena *arena, size_t bytes, Error *error) {
    if (bytes >= arena->budget) {
        error_set(error, SP_ERROR_LIMIT,
                  "the request or its reply takes too much memory; split it");
        return NULL;
    }
    bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (bytes > arena->room || !arena->blocks) {
        size_t size = bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES;
        struct ArenaBlock *block = calloc(1, sizeof *block + size);
        if (!block) {
            error_no_host_memory(error);
            return NULL;
        }
        block->next = arena->blocks;
        arena->blocks = block;
        arena->room = size;
        arena->budget -= size < arena->budget ? size : arena->budget;
    }
    arena->room -= bytes;
    return arena->blocks->bytes + arena->room;
}

typedef struct Unpacking {
    Arena *arena;
    Error *error;
} Unpacking;

static void *take_for_protobuf(void *context, size_t bytes) {
    Unpacking *unpacking = context;
    return arena_take(unpacking->arena, bytes, unpacking->error);
}

static void keep_until_freed(void *context, void *pointer) {
    (void)context, (void)pointer;
}

void *arena_unpack(Arena *arena, const ProtobufCMessageDescriptor *descriptor, const uint8_t *bytes,
                   size_t count, Error *error) {
    ProtobufCAllocator allocator = {take_for_protobuf, keep_until_freed,
                                    &(Unpacking){arena, error}};
    void *message = protobuf_c_message_unpack(descriptor, &allocator, count, bytes);
    if (!message)
        error_set(error, SP_ERROR_PROTOCOL, "the frame's message is not a valid %s",
                  descriptor->short_name);
    return message;
}

void arena_free(Arena *arena) {
    for (struct ArenaBlock *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    *arena = (Arena){0};
}
