// A blocking stream socket with a buffer for what it receives. It knows nothing of frames.
// Each call returns 0 or an errno, and carries on after a signal. Past the deadline, a call that
// would have to wait gives ETIMEDOUT.
#ifndef CLIENT_LIB_CHANNEL_H
#define CLIENT_LIB_CHANNEL_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/uio.h>

#include "proto/address.h"

enum { CHANNEL_BUFFER_BYTES = 16 << 10 };

typedef struct Channel {
    int fd;      // -1 when closed
    ino_t inode; // of the socket
    pid_t opener;
    int64_t poll_ns;
    int64_t deadline_ns; // 0 for none
    size_t start, end;   // the part of the buffer that is not yet taken
    uint8_t buffer[CHANNEL_BUFFER_BYTES];
} Channel;

int channel_open(Channel *channel, const Address *address);
void channel_close(Channel *channel);

// Whether this process has the channel only as a copy of its parent's.
bool channel_is_inherited(const Channel *channel);

// Sends the pieces, and empties them as it goes. So after MSG_DONTWAIT in `flags` has stopped it
// with EAGAIN, the same arguments carry on.
int channel_send(Channel *channel, struct iovec *pieces, size_t count, int flags);

// Waits until there is something to receive, and takes none of it.
int channel_await(Channel *channel);

// Receives exactly that many bytes, or drops them if `out` is NULL. End of file is ECONNRESET.
int channel_receive(Channel *channel, void *out, uint64_t bytes);

#endif
