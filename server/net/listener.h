// A listening socket. It is taken before the backend starts, so that a second server fails at once
// and early clients wait in the backlog.
#ifndef NET_LISTENER_H
#define NET_LISTENER_H

#include <stdbool.h>

#include "proto/address.h"

enum { LISTEN_BACKLOG = 1024 };

typedef struct Listener {
    Address address;
    int socket; // -1 once the event loop has it
    int lock;   // of PATH.lock, held for as long as a Unix socket's path is this server's; or -1
    bool owns_path;
} Listener;

// Starts over a stale Unix socket, but displaces nothing else. `listener->address` must be set.
sp_status listener_open(Listener *listener, Error *error);

// Frees the address. It may be called again, and after a failed open.
void listener_close(Listener *listener);

#endif
