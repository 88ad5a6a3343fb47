// A status with the message that goes with it.
#ifndef PROTO_ERROR_H
#define PROTO_ERROR_H

#include <stdint.h>

#include "proto/sptypes.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Error {
    sp_status status;
    int64_t entry; // the uploaded entry at fault, from 1; 0 if no one entry is
    char message[SP_MESSAGE_MAX];
} Error;

// Records a failure and returns its status. The first failure stays: later ones follow from it.
sp_status error_set(Error *error, sp_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

static inline sp_status error_no_host_memory(Error *error) {
    return error_set(error, SP_ERROR_MEMORY, "the host is out of memory");
}

static inline void error_clear(Error *error) {
    error->status = SP_OK;
    error->entry = 0;
    error->message[0] = '\0';
}

#ifdef __cplusplus
}
#endif
#endif
