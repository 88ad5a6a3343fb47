#include "server/net/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct LockPath {
    char text[ADDRESS_TEXT_MAX];
} LockPath;

static LockPath lock_path(const Listener *listener) {
    LockPath path;
    snprintf(path.text, sizeof path.text, "%s.lock", listener->address.local.sun_path);
    return path;
}

static sp_status refuse_live(const Listener *listener, Error *error) {
    return error_set(error, SP_ERROR_EXISTS, "a server is already running at %s",
                     listener->address.text);
}

// A leaving server unlinks its lock file, so the file that was locked may no longer be the one
// there.
static sp_status take_lock(Listener *listener, Error *error) {
    LockPath path = lock_path(listener);
    while (listener->lock < 0) {
        int lock = open(path.text, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR);
        if (lock < 0)
            return error_set(error, SP_ERROR_FILE, "cannot listen at %s: %s: %m",
                             listener->address.text, path.text);
        if (flock(lock, LOCK_EX | LOCK_NB) != 0) {
            if (errno != EWOULDBLOCK)
                error_set(error, SP_ERROR_FILE, "cannot lock %s: %m", path.text);
            close(lock);
            return refuse_live(listener, error);
        }
        struct stat held;
        if (fstat(lock, &held) == 0 && held.st_nlink == 0)
            close(lock);
        else
            listener->lock = lock;
    }
    return SP_OK;
}

static sp_status remove_stale_socket(const Listener *listener, Error *error) {
    const Address *address = &listener->address;
    struct stat status;
    if (lstat(address->local.sun_path, &status) != 0)
        return SP_OK;
    if (!S_ISSOCK(status.st_mode))
        return error_set(error, SP_ERROR_EXISTS,
                         "cannot listen at %s: it exists and is not a socket", address->text);
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    bool is_stale = connect(probe, &address->any, address->length) != 0 && errno == ECONNREFUSED;
    close(probe);
    if (!is_stale)
        return refuse_live(listener, error);
    unlink(address->local.sun_path);
    return SP_OK;
}

sp_status listener_open(Listener *listener, Error *error) {
    const Address *address = &listener->address;
    bool is_unix = address->any.sa_family == AF_UNIX;
    listener->socket = listener->lock = -1;
    if (is_unix && (take_lock(listener, error) || remove_stale_socket(listener, error)))
        return error->status;

    int fd = listener->socket = socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    // On Linux, bind gives the new file the socket's mode.
    bool is_bound =
        fd >= 0 &&
        (is_unix ? fchmod(fd, S_IRUSR | S_IWUSR)
                 : setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int))) == 0 &&
        bind(fd, &address->any, address->length) == 0;
    listener->owns_path = is_unix && is_bound;
    if (!is_bound || listen(fd, LISTEN_BACKLOG) != 0)
        return error_set(error, SP_ERROR_CONNECTION, "cannot listen at %s: %m", address->text);
    return SP_OK;
}

void listener_close(Listener *listener) {
    if (listener->owns_path)
        unlink(listener->address.local.sun_path);
    if (listener->socket >= 0)
        close(listener->socket);
    if (listener->lock >= 0) {
        unlink(lock_path(listener).text);
        close(listener->lock);
    }
    listener->socket = listener->lock = -1;
    listener->owns_path = false;
}
