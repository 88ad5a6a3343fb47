#include "client_lib/files/source.h"

#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client_lib/files/io.h"

static size_t read_next(const Source *source, char *buffer, size_t size, Fault *fault) {
    return source->gzip ? gzip_read(source->gzip, buffer, size, fault)
                        : io_read(source->fd, IO_IN_SEQUENCE, buffer, size, fault);
}

sp_status source_open(Source *source, const char *path, Fault *fault) {
    *source = (Source){.fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY)};
    struct stat status;
    if (source->fd < 0 || fstat(source->fd, &status))
        return fault_from_errno(fault, "open");

    source->head_size = read_next(source, source->head, sizeof source->head, fault);
    if (gzip_has_magic(source->head, source->head_size)) {
        source->gzip = gzip_open(source->fd, source->head, source->head_size, fault);
        if (source->gzip)
            source->head_size = read_next(source, source->head, sizeof source->head, fault);
    } else if (S_ISREG(status.st_mode)) {
        source->size = status.st_size;
    }
    return fault->error.status;
}

void source_close(Source *source) {
    gzip_close(source->gzip);
    if (source->fd >= 0)
        close(source->fd);
}

static size_t read_stream(const Source *source, size_t offset, char *buffer, size_t size,
                          Fault *fault) {
    size_t done = 0;
    if (offset < source->head_size) {
        done = MIN(size, source->head_size - offset);
        memcpy(buffer, source->head + offset, done);
    }
    if (source->head_size < sizeof source->head) // the stream ended there
        return done;
    return done + read_next(source, buffer + done, size - done, fault);
}

size_t source_read(const Source *source, int64_t offset, char *buffer, size_t size, Fault *fault) {
    if (source_is_stream(source))
        return read_stream(source, offset, buffer, size, fault);
    size = MIN(size, (size_t)MAX(source->size - offset, 0));
    size_t done = io_read(source->fd, offset, buffer, size, fault);
    if (done < size)
        fault_set(fault, SP_ERROR_FILE, "the file was truncated while it was being read");
    return done;
}
