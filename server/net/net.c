#include "server/net/net.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "proto/clock.h"
#include "server/log.h"
#include "server/net/connection.h"

enum {
    MAX_CONNECTIONS = 4096,
    SPARE_DESCRIPTORS = 256, // for the driver, the listeners and refusals
    MAX_TICK_MS = 60000,
    TICKS_PER_PERIOD = 4,
};

static void on_polling(uv_idle_t *idle) {
    const Net *net = idle->loop->data;
    bool expects_reply = net->scheduler && scheduler_is_busy(net->scheduler);
    if (clock_ns() - net->active_ns > net->poll_ns * (expects_reply ? POLLS_FOR_A_REPLY : 1))
        uv_idle_stop(idle);
    else
        sched_yield();
}

void net_note_activity(Net *net) {
    net->active_ns = clock_ns();
    if (!net->is_stopping)
        uv_idle_start(&net->polling, on_polling);
}

static void wake_loop(void *net) {
    uv_async_send(&((Net *)net)->news);
}

static void on_news(uv_async_t *async) {
    Net *net = async->loop->data;
    for (News news; net->scheduler && scheduler_next_news(net->scheduler, &news);)
        connection_take_news(&news);
    net_note_activity(net);
}

// Addresses are freed before connections close, so a client that sees the end can start a server.
void net_stop(Net *net, const char *reason) {
    if (net->is_stopping)
        return;
    net->is_stopping = true;
    if (reason)
        log_line("stopping: %s", reason);
    for (int i = 0; i < net->options.listener_count; i++) {
        if (net->listening[i].handle.loop)
            uv_close(&net->listening[i].handle, NULL);
        listener_close(&net->options.listeners[i]);
    }
    while (!LIST_EMPTY(&net->connections))
        connection_close(LIST_FIRST(&net->connections));
    uv_stop(&net->loop);
}

static void on_signal(uv_signal_t *handle, int number) {
    net_stop(handle->loop->data, number == SIGTERM ? "SIGTERM" : "SIGINT");
}

static void on_tick(uv_timer_t *timer) {
    Net *net = timer->loop->data;
    int64_t idle_exit_ns = net->options.idle_exit_s * NS_PER_S;
    if (store_name_count(net->options.store))
        scheduler_sweep(net->scheduler);
    else if (idle_exit_ns && !net->connection_count && clock_ns() - net->active_ns >= idle_exit_ns)
        net_stop(net, "idle, with no matrices");
}

static uint64_t tick_ms(const NetOptions *options) {
    uint64_t period_s = store_expiry_s(options->store);
    if (options->idle_exit_s && options->idle_exit_s < period_s)
        period_s = options->idle_exit_s;
    uint64_t tick = period_s * 1000 / TICKS_PER_PERIOD;
    return tick < MAX_TICK_MS ? tick : MAX_TICK_MS;
}

// Out of descriptors, libuv drops newcomers without a word, so the limit lies below that.
static int connection_limit(void) {
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    rlim_t spare = files.rlim_cur / 2 < SPARE_DESCRIPTORS ? files.rlim_cur / 2 : SPARE_DESCRIPTORS;
    return files.rlim_cur - spare < MAX_CONNECTIONS ? (int)(files.rlim_cur - spare)
                                                    : MAX_CONNECTIONS;
}

static void start_listening(Net *net, Socket *socket, Listener *listener, Error *error) {
    bool is_unix = listener->address.any.sa_family == AF_UNIX;
    int status = is_unix ? uv_pipe_init(&net->loop, &socket->pipe, false)
                         : uv_tcp_init(&net->loop, &socket->tcp);
    if (status == 0)
        status = is_unix ? uv_pipe_open(&socket->pipe, listener->socket)
                         : uv_tcp_open(&socket->tcp, listener->socket);
    if (status == 0) {
        listener->socket = -1;
        status = uv_listen(&socket->stream, LISTEN_BACKLOG, connection_accept);
    }
    if (status == 0)
        log_line("listening at %s", listener->address.text);
    else
        error_set(error, SP_ERROR_CONNECTION, "cannot listen at %s: %s", listener->address.text,
                  uv_strerror(status));
}

sigset_t net_stop_signals(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    return signals;
}

static void run(Net *net, Error *error) {
    const NetOptions *options = &net->options;
    uv_idle_init(&net->loop, &net->polling);
    uv_timer_init(&net->loop, &net->tick);
    uv_timer_start(&net->tick, on_tick, tick_ms(options), tick_ms(options));
    for (int i = 0; i < 2; i++) {
        uv_signal_init(&net->loop, &net->signals[i]);
        uv_signal_start(&net->signals[i], on_signal, i ? SIGINT : SIGTERM);
    }
    if (uv_async_init(&net->loop, &net->news, on_news) != 0)
        error_set(error, SP_ERROR_LIMIT, "cannot start the event loop: out of file descriptors");
    if (error->status || parcel_pool_open(&net->parcels, options->memory->backend, error))
        return;
    net->scheduler = scheduler_start(
        &(SchedulerOptions){options->store, options->memory, &net->parcels, wake_loop, net}, error);
    for (int i = 0; i < options->listener_count && !error->status; i++)
        start_listening(net, &net->listening[i], &options->listeners[i], error);
    if (error->status)
        return;

    sigset_t signals = net_stop_signals();
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    uv_run(&net->loop, UV_RUN_DEFAULT);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

static void close_handle(uv_handle_t *handle, void *unused) {
    (void)unused;
    if (!uv_is_closing(handle))
        uv_close(handle, NULL);
}

sp_status net_serve(const NetOptions *options, Error *error) {
    Net *net = calloc(1, sizeof *net);
    int status = net ? uv_loop_init(&net->loop) : UV_ENOMEM;
    if (status != 0) {
        free(net);
        return error_set(error, SP_ERROR_LIMIT, "cannot start the event loop: %s",
                         uv_strerror(status));
    }
    net->loop.data = net;
    net->options = *options;
    net->max_connections = connection_limit();
    net->poll_ns = clock_poll_ns();
    net->active_ns = clock_ns();
    run(net, error);

    net_stop(net, NULL);
    scheduler_stop(net->scheduler);
    net->scheduler = NULL;
    uv_walk(&net->loop, close_handle, NULL);
    while (uv_run(&net->loop, UV_RUN_DEFAULT)) {
    }
    uv_loop_close(&net->loop);
    parcel_pool_close(&net->parcels);
    free(net);
    return error->status;
}
