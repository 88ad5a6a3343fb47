#include "client_lib/files/io.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

size_t io_read(int fd, int64_t offset, void *buffer, size_t size, Fault *fault) {
    size_t done = 0;
    while (done < size) {
        char *next = (char *)buffer + done;
        ssize_t got = offset == IO_IN_SEQUENCE ? read(fd, next, size - done)
                                               : pread(fd, next, size - done, offset + (off_t)done);
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            fault_from_errno(fault, "read");
        if (got <= 0)
            break;
        done += got;
    }
    return done;
}

// Gives 0, or the error number.
static int write_all(int fd, int64_t offset, const char *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t put = offset == IO_IN_SEQUENCE
                          ? write(fd, data + done, size - done)
                          : pwrite(fd, data + done, size - done, offset + (off_t)done);
        if (put >= 0)
            done += put;
        else if (errno == EAGAIN) // an inherited descriptor may be non-blocking
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

sp_status io_write(int fd, int64_t offset, const void *data, size_t size, Fault *fault) {
    sigset_t fatal, before;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    int failure = write_all(fd, offset, data, size);
    if (failure == EPIPE || failure == EFBIG)
        sigtimedwait(&fatal, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = failure;
    return failure ? fault_from_errno(fault, "write") : SP_OK;
}
