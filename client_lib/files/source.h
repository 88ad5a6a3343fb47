// The bytes behind a path, decompressed. Nothing is mapped: a file that shrank under a mapping
// would kill the process.
#ifndef FILES_SOURCE_H
#define FILES_SOURCE_H

#include "client_lib/files/gzip.h"

enum { SOURCE_HEAD_BYTES = 512 };

typedef struct Source {
    int fd;
    int64_t size; // of a plain regular file; 0 for a stream, which can only be read in order
    GzipReader *gzip;
    char head[SOURCE_HEAD_BYTES]; // the first bytes, from which to tell the format
    size_t head_size;
} Source;

// Call source_close whether or not this fails.
sp_status source_open(Source *source, const char *path, Fault *fault);
void source_close(Source *source);

// Gives the bytes read: fewer than `size` only at the end, or on a failure. Threads may read a file
// at once, but each read of a stream must start where the last one ended.
size_t source_read(const Source *source, int64_t offset, char *buffer, size_t size, Fault *fault);

static inline bool source_is_stream(const Source *source) {
    return !source->size;
}

#endif
