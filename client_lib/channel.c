#include "client_lib/channel.h"

#include <errno.h>
#include <limits.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "proto/clock.h"

// Either option only affects speed, so a refusal is no failure.
static void tune(int fd, const Address *address) {
    const int on = 1, send_buffer_bytes = 4 << 20;
    if (address->any.sa_family == AF_UNIX)
        setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &send_buffer_bytes, sizeof send_buffer_bytes);
    else
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

int channel_open(Channel *channel, const Address *address) {
    channel->poll_ns = POLLS_FOR_A_REPLY * clock_poll_ns();
    channel->fd = socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (channel->fd < 0)
        return errno;
    tune(channel->fd, address);
    if (TEMP_FAILURE_RETRY(connect(channel->fd, &address->any, address->length)) == 0)
        return 0;
    int failure = errno;
    channel_close(channel);
    return failure;
}

void channel_close(Channel *channel) {
    if (channel->fd >= 0)
        close(channel->fd);
    channel->fd = -1;
    channel->start = channel->end = 0;
}

static void advance(struct iovec *piece, size_t bytes) {
    while (bytes) {
        size_t taken = MIN(bytes, piece->iov_len);
        piece->iov_base = (uint8_t *)piece->iov_base + taken;
        piece++->iov_len -= taken;
        bytes -= taken;
    }
}

int channel_send(Channel *channel, struct iovec *pieces, size_t count, int flags) {
    for (size_t i = 0; i < count; i++)
        while (pieces[i].iov_len) {
            struct msghdr message = {.msg_iov = pieces + i, .msg_iovlen = MIN(count - i, IOV_MAX)};
            ssize_t sent = TEMP_FAILURE_RETRY(sendmsg(channel->fd, &message, flags | MSG_NOSIGNAL));
            if (sent < 0)
                return errno;
            advance(pieces + i, sent);
        }
    return 0;
}

// Most replies come sooner than a sleeping thread would wake, so this polls before it blocks.
static ssize_t receive_some(const Channel *channel, void *out, size_t room) {
    int64_t deadline = clock_ns() + channel->poll_ns;
    do {
        ssize_t received = recv(channel->fd, out, room, MSG_DONTWAIT);
        if (received >= 0 || (errno != EAGAIN && errno != EINTR))
            return received;
        sched_yield();
    } while (clock_ns() < deadline);
    return TEMP_FAILURE_RETRY(recv(channel->fd, out, room, 0));
}

// Takes up to `room` bytes, as recv does. Large reads bypass the buffer.
static ssize_t take_some(Channel *channel, void *out, size_t room) {
    if (channel->start == channel->end) {
        if (out && room >= sizeof channel->buffer)
            return receive_some(channel, out, room);
        ssize_t received = receive_some(channel, channel->buffer, sizeof channel->buffer);
        if (received <= 0)
            return received;
        channel->start = 0;
        channel->end = received;
    }
    size_t taken = MIN(room, channel->end - channel->start);
    if (out)
        memcpy(out, channel->buffer + channel->start, taken);
    channel->start += taken;
    return (ssize_t)taken;
}

int channel_receive(Channel *channel, void *out, uint64_t bytes) {
    for (uint64_t done = 0; done < bytes;) {
        ssize_t taken = take_some(channel, out ? (uint8_t *)out + done : NULL, bytes - done);
        if (taken <= 0)
            return taken ? errno : ECONNRESET;
        done += taken;
    }
    return 0;
}
