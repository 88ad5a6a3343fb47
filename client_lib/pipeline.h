// A connection's requests whose outcome the caller has not yet been told. A call outside a pipeline
// is a pipeline of its own, so both kinds take one path.
#ifndef CLIENT_LIB_PIPELINE_H
#define CLIENT_LIB_PIPELINE_H

#include <stdbool.h>
#include <sys/queue.h>

#include "proto/error.h"

enum { PIPELINE_MAX_DUE = 256, PIPELINE_MAX_RELEASES = 256 };

typedef struct Pipeline {
    bool is_open;
    uint64_t request_count; // sent since the caller was last told, answered or not
    Error failure;          // the first among them
    STAILQ_HEAD(, Due) due; // replies that are not yet read, oldest first
    size_t due_count;
    size_t late_count; // the oldest of those, which timed out: their outputs are gone
    uint64_t releases[PIPELINE_MAX_RELEASES]; // slots, to ride on the next request
    size_t release_count;
} Pipeline;

#endif
