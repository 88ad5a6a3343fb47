// Host memory for one request's messages, freed all at once. It has a budget, because a small
// protobuf message can ask its parser for seventy times its size.
#ifndef OPS_ARENA_H
#define OPS_ARENA_H

#include <protobuf-c/protobuf-c.h>

#include "proto/error.h"

typedef struct Arena {
    struct ArenaBlock *blocks;
    size_t room, budget;
} Arena;

// Zeroed memory, or NULL and an error.
void *arena_take(Arena *arena, size_t bytes, Error *error);

// NULL and an error if the message is malformed or past the budget.
void *arena_unpack(Arena *arena, const ProtobufCMessageDescriptor *descriptor, const uint8_t *bytes,
                   size_t count, Error *error);

void arena_free(Arena *arena);

#endif
