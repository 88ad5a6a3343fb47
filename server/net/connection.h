// One client's socket, and the loop's state that it needs.
#ifndef NET_CONNECTION_H
#define NET_CONNECTION_H

#include <uv.h>

#include "server/net/framer.h"
#include "server/net/net.h"
#include "server/sched/scheduler.h"

enum { READ_BUFFER_BYTES = 64 << 10 };

typedef union Socket {
    uv_handle_t handle;
    uv_stream_t stream;
    uv_pipe_t pipe;
    uv_tcp_t tcp;
} Socket;

typedef struct Connection Connection;

typedef struct Net {
    NetOptions options;
    uv_loop_t loop; // loop.data points here
    Socket listening[NET_MAX_LISTENERS];
    uv_async_t news;
    uv_idle_t polling;
    uv_timer_t tick;
    uv_signal_t signals[2];
    Scheduler *scheduler;
    ParcelPool parcels;

    LIST_HEAD(, Connection) connections;
    int connection_count, max_connections;
    int64_t poll_ns, active_ns; // the loop polls until poll_ns after it was last active
    bool is_stopping;
    char read_buffer[READ_BUFFER_BYTES];
} Net;

void net_note_activity(Net *net);
void net_stop(Net *net, const char *reason);

void connection_accept(uv_stream_t *listening, int status);
void connection_take_news(News *news);
void connection_close(Connection *connection);

#endif
