#include "client_lib/channel.h"

#include <errno.h>
#include <limits.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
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

static int64_t time_left_ns(const Channel *channel) {
    return MAX(channel->deadline_ns - clock_ns(), 0);
}

// Only SO_SNDTIMEO bounds the wait for a Unix socket whose backlog is full.
static int connect_in_time(const Channel *channel, const Address *address) {
    for (;;) {
        int64_t left_us = time_left_ns(channel) / NS_PER_US + 1, us_per_s = NS_PER_S / NS_PER_US;
        struct timeval limit = {left_us / us_per_s, left_us % us_per_s};
        if (channel->deadline_ns)
            setsockopt(channel->fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
        int failure = connect(channel->fd, &address->any, address->length) == 0 ? 0 : errno;
        if (failure == EAGAIN || failure == EINPROGRESS || failure == EALREADY)
            return ETIMEDOUT;
        if (failure != EINTR)
            return failure;
    }
}

static ino_t inode_of(int fd) {
    struct stat file;
    return fstat(fd, &file) == 0 && S_ISSOCK(file.st_mode) ? file.st_ino : 0;
}

int channel_open(Channel *channel, const Address *address) {
    channel->poll_ns = POLLS_FOR_A_REPLY * clock_poll_ns();
    channel->fd = socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (channel->fd < 0)
        return errno;
    channel->inode = inode_of(channel->fd);
    channel->opener = getpid();
    tune(channel->fd, address);
    int failure = connect_in_time(channel, address);
    if (failure)
        channel_close(channel);
    return failure;
}

bool channel_is_inherited(const Channel *channel) {
    return channel->fd >= 0 && channel->opener != getpid();
}

// A child may have closed what it inherited, and have given the number to another file.
void channel_close(Channel *channel) {
    if (channel->fd >= 0 && inode_of(channel->fd) == channel->inode)
        close(channel->fd);
    channel->fd = -1;
    channel->start = channel->end = 0;
}

// It may also return early, with 0.
static int wait_for(const Channel *channel, short events) {
    int64_t left_ns = time_left_ns(channel);
    struct timespec limit = {left_ns / NS_PER_S, left_ns % NS_PER_S};
    int ready = ppoll(&(struct pollfd){.fd = channel->fd, .events = events}, 1,
                      channel->deadline_ns ? &limit : NULL, NULL);
    return ready == 0 ? ETIMEDOUT : ready < 0 && errno != EINTR ? errno : 0;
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
            ssize_t sent = sendmsg(channel->fd, &message, MSG_DONTWAIT | MSG_NOSIGNAL);
            int failure = sent < 0 ? errno : 0;
            if (failure == EAGAIN && !(flags & MSG_DONTWAIT))
                failure = wait_for(channel, POLLOUT);
            if (failure)
                return failure;
            advance(pieces + i, MAX(sent, 0));
        }
    return 0;
}

// Most replies come sooner than a sleeping thread would wake, so this polls before it blocks.
static ssize_t receive_some(const Channel *channel, void *out, size_t room) {
    for (int64_t polls_until = clock_ns() + channel->poll_ns;;) {
        ssize_t received = recv(channel->fd, out, room, MSG_DONTWAIT);
        if (received >= 0 || errno != EAGAIN)
            return received;
        if (clock_ns() < polls_until)
            sched_yield();
        else if ((errno = wait_for(channel, POLLIN)))
            return -1;
    }
}

static ssize_t fill_buffer(Channel *channel) {
    ssize_t received = receive_some(channel, channel->buffer, sizeof channel->buffer);
    channel->start = 0;
    channel->end = MAX(received, 0);
    return received;
}

int channel_await(Channel *channel) {
    ssize_t received = channel->start < channel->end ? 1 : fill_buffer(channel);
    return received > 0 ? 0 : received ? errno : ECONNRESET;
}

// Takes up to `room` bytes, as recv does. Large reads bypass the buffer.
static ssize_t take_some(Channel *channel, void *out, size_t room) {
    if (channel->start == channel->end) {
        if (out && room >= sizeof channel->buffer)
            return receive_some(channel, out, room);
        ssize_t received = fill_buffer(channel);
        if (received <= 0)
            return received;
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
