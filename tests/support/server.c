#include "tests/support/server.h"

#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int free_port(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof address;
    int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (probe < 0 || bind(probe, (struct sockaddr *)&address, length) != 0 ||
        getsockname(probe, (struct sockaddr *)&address, &length) != 0)
        err(EXIT_FAILURE, "cannot find a free port");
    close(probe);
    return ntohs(address.sin_port);
}

static pid_t launch(const TestServer *server) {
    const TestServerOptions *options = &server->options;
    Path program = program_path("spserver"), tokens = path_join(server->directory.text, "tokens");
    const char *flags[][2] = {
        {"--listen", server->address},
        {"--listen", options->tcp ? server->tcp_address : NULL},
        {"--tokens", options->tcp ? tokens.text : NULL},
        {"--backend", options->backend ? options->backend : getenv("SP_TEST_BACKEND")},
        {"--memory", options->memory},
        {"--idle-exit", options->idle_exit},
    };
    const char *arguments[32] = {"sh", "-c", "exec $SP_TEST_WRAPPER \"$0\" \"$@\"", program.text};
    for (size_t i = 0, count = 4; i < sizeof flags / sizeof *flags; i++)
        if (flags[i][1] && *flags[i][1]) {
            arguments[count++] = flags[i][0];
            arguments[count++] = flags[i][1];
        }
    return process_start(arguments, NULL);
}

static bool greet(TestServer *server) {
    sp_connection *connection;
    sp_server_info info;
    bool answered = !sp_connect(&(sp_connect_options){.address = server->address}, &connection) &&
                    !sp_report(connection, &info);
    if (answered) {
        const sp_peer *peer = sp_get_peer(connection);
        snprintf(server->backend, sizeof server->backend, "%s", peer->backend);
        snprintf(server->device, sizeof server->device, "%s", peer->device);
        server->pid = (pid_t)info.pid;
    }
    sp_disconnect(connection);
    return answered;
}

void test_server_restart(TestServer *server) {
    server->child = launch(server);
    for (Patience patience = {0}; !greet(server);)
        if (process_has_ended(server->child) || !keep_waiting(&patience)) {
            scratch_remove(&server->directory);
            errx(EXIT_FAILURE, "spserver did not start at %s", server->address);
        }
}

void test_server_start(TestServer *server, const TestServerOptions *options) {
    *server = (TestServer){.directory = scratch_create()};
    if (options)
        server->options = *options;
    server->socket = path_join(server->directory.text, "socket");
    snprintf(server->address, sizeof server->address, "unix:%s", server->socket.text);
    if (server->options.tcp) {
        snprintf(server->tcp_address, sizeof server->tcp_address, "tcp:127.0.0.1:%d", free_port());
        scratch_write(&server->directory, "tokens",
                      "first " FIRST_TOKEN "\nsecond " SECOND_TOKEN "\n");
    }
    test_server_restart(server);
}

int test_server_end(TestServer *server, int signal) {
    if (signal && !process_has_ended(server->child))
        kill(server->pid, signal);
    for (Patience patience = {0}; !process_has_ended(server->child);)
        if (!keep_waiting(&patience)) {
            warnx("spserver did not end, so it is killed");
            kill(server->pid, SIGKILL);
            break;
        }
    return process_wait(server->child);
}

bool test_server_stop(TestServer *server) {
    int status = test_server_end(server, SIGTERM);
    scratch_remove(&server->directory);
    if (status != 0)
        warnx("spserver ended with status %d", status);
    return status == 0;
}
