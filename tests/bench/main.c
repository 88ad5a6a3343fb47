// spbench: times the server through its socket, beside the same work done in-process by a peer.
#include <malloc.h>

#include "tests/bench/command.h"
#include "tests/bench/input.h"
#include "tests/bench/report.h"
#include "tests/support/server.h"
#include "tests/support/tools.h"

static void run_case(Command *command) {
    Bench *bench = &command->bench;
    report_begin(bench);
    if (command->input_count == 0)
        command->run(bench, NULL);
    for (int i = 0; i < command->input_count; i++) {
        Input input = input_read(bench, command->inputs[i]);
        command->run(bench, &input);
        input_free(&input);
    }
    report_end(bench);
}

static TestServer own_server;

static void stop_own_server(void) {
    if (!test_server_stop(&own_server))
        _Exit(EXIT_FAILURE);
}

int main(int argc, char **argv) {
    Command command = command_parse(argc, argv);
    Bench *bench = &command.bench;

    // Results reach gigabytes, and fresh pages would cost more than checking them: keep the heap.
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);

    if (!command.address) {
        test_server_start(&own_server, &(TestServerOptions){.backend = command.backend,
                                                            .memory = command.memory});
        atexit(stop_own_server);
        command.address = own_server.address;
    }
    require(bench, sp_connect(&(sp_connect_options){.address = command.address}, &bench->db));
    bench->peer = command.no_peer ? NULL : peer_open();
    run_case(&command);
    sp_disconnect(bench->db);
    return EXIT_SUCCESS;
}
