// The `reserved` members that let the public structs grow.
#ifndef CLIENT_LIB_RESERVED_H
#define CLIENT_LIB_RESERVED_H

#include "proto/error.h"

// Fails unless a struct's `reserved` member is all zero.
#define CHECK_RESERVED(Type, value, error) \
    check_reserved(#Type, (value)->reserved, sizeof(value)->reserved / sizeof(uint64_t), error)

static inline sp_status check_reserved(const char *type, const uint64_t *words, size_t count,
                                       Error *error) {
    for (size_t i = 0; i < count; i++)
        if (words[i])
            return error_set(error, SP_ERROR_INVALID,
                             "%s.reserved must be zero: start from a zeroed struct", type);
    return SP_OK;
}

#endif
