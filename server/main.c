#include <stdlib.h>

#include "proto/size.h"
#include "server/log.h"
#include "server/options.h"

enum { DEFAULT_MEMORY_PERCENT = 90 };

static void serve(const Options *options, NetOptions net, Error *error) {
    Backend backend;
    if (backend_open(&backend, options->backend, options->device, error))
        return;
    Memory memory;
    memory_init(&memory, &backend,
                options->memory ? options->memory
                                : backend.free_bytes / 100 * DEFAULT_MEMORY_PERCENT);
    log_line("version " SP_VERSION " on %s (%s backend), with %s for matrices", backend.device,
             backend.name, size_text(memory.limit).text);

    Stream *stream = backend.stream_open(&backend, error);
    if (!stream)
        return;
    net.memory = &memory;
    net.store = store_open(options->expire_s);
    if (net.store)
        net_serve(&net, error);
    else
        error_no_host_memory(error);
    store_close(net.store, stream);
    backend.stream_close(stream);
}

static void open_listeners(const Options *options, NetOptions *net, Error *error) {
    for (int i = 0; i == 0 || i < options->listen_count; i++) {
        Address *address = &net->listeners[i].address;
        if (options->listen_count
                ? address_parse(options->listen[i], address, error)
                : address_of_user(address, error) || address_make_private_directory(address, error))
            return;
        if (listener_open(&net->listeners[net->listener_count++], error))
            return;
    }
}

int main(int argc, char **argv) {
    Options options = options_parse(argc, argv);
    signal(SIGPIPE, SIG_IGN);
    sigset_t signals = net_stop_signals();
    sigprocmask(SIG_BLOCK, &signals, NULL);

    Error error = {0};
    Tokens tokens = {0};
    Listener listeners[NET_MAX_LISTENERS] = {0};
    NetOptions net = {
        .listeners = listeners, .tokens = &tokens, .idle_exit_s = options.idle_exit_s};
    if (!options.tokens || !tokens_load(&tokens, options.tokens, &error))
        open_listeners(&options, &net, &error);
    if (!error.status)
        serve(&options, net, &error);

    for (int i = 0; i < net.listener_count; i++)
        listener_close(&listeners[i]);
    tokens_free(&tokens);
    if (error.status)
        log_line("%s", error.message);
    return error.status ? EXIT_FAILURE : EXIT_SUCCESS;
}
