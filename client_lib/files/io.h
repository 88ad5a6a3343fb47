// Whole reads and writes on a descriptor, at an offset or, given IO_IN_SEQUENCE, where it stands.
#ifndef FILES_IO_H
#define FILES_IO_H

#include "client_lib/files/fault.h"

enum { IO_IN_SEQUENCE = -1 };

// Gives the bytes read: fewer than `size` only at the end of the file, or on a failure.
size_t io_read(int fd, int64_t offset, void *buffer, size_t size, Fault *fault);

// A closed pipe or a limit on file size is a failure, not a signal.
sp_status io_write(int fd, int64_t offset, const void *data, size_t size, Fault *fault);

#endif
