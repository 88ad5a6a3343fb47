// Gzip, on zlib. A file is any number of members, which is what lets threads compress it in pieces.
#ifndef FILES_GZIP_H
#define FILES_GZIP_H

#include <stdbool.h>

#include "client_lib/files/fault.h"

// A file may expand to the allowance, plus the ratio times the bytes read so far. What we write
// stays below the ratio even if it is all zeros.
enum { GZIP_ALLOWANCE_MIB = 256, GZIP_RATIO_MAX = 256 };

typedef struct GzipReader GzipReader;

bool gzip_has_magic(const char *head, size_t size);

// Decompresses the bytes at `head` (at most 64 KiB), then the rest of `fd`. NULL on a failure.
GzipReader *gzip_open(int fd, const char *head, size_t size, Fault *fault);

// Gives the bytes read: fewer than `size` only at the checked end of the file, or on a failure.
size_t gzip_read(GzipReader *reader, char *buffer, size_t size, Fault *fault);

// Accepts NULL, and leaves the descriptor open.
void gzip_close(GzipReader *reader);

// Writes one member into `out`, which has room for gzip_bound(size) bytes, and gives its size.
size_t gzip_compress(const char *data, size_t size, char *out, Fault *fault);
size_t gzip_bound(size_t size);

#endif
