// A real spserver on a private socket.
//
// $SP_TEST_BACKEND picks its backend, by default auto. The words of $SP_TEST_WRAPPER, such as
// "compute-sanitizer --error-exitcode 9", go before its command.
#ifndef TESTS_SUPPORT_SERVER_H
#define TESTS_SUPPORT_SERVER_H

#include <spclient.h>

#include "proto/address.h"
#include "tests/support/process.h"

// The tokens of two owners, "first" and "second".
#define FIRST_TOKEN "first-2f6c1d0a9b8e47c3a5d4"
#define SECOND_TOKEN "second-7e1b5c9d3f0a486e2c"

typedef struct TestServerOptions {
    const char *backend;   // in place of $SP_TEST_BACKEND
    const char *memory;    // --memory
    const char *idle_exit; // --idle-exit
    bool tcp;              // also listen on a free loopback port, and accept the two tokens
} TestServerOptions;

typedef struct TestServer {
    TestServerOptions options;
    Path directory, socket;
    char address[ADDRESS_TEXT_MAX], tcp_address[ADDRESS_TEXT_MAX];
    char backend[SP_LABEL_MAX], device[256]; // as the server says
    pid_t child;                             // the wrapper, if there is one
    pid_t pid;                               // the server itself
} TestServer;

// Returns once the server answers, and ends the program if it does not. `options` may be NULL.
void test_server_start(TestServer *server, const TestServerOptions *options);

// Starts it again at the same addresses, after it has ended.
void test_server_restart(TestServer *server);

// Sends a signal, unless it is 0, and gives the exit status. The directory stays.
int test_server_end(TestServer *server, int signal);

// Ends it with SIGTERM and removes its directory. Gives whether it left with status 0, so that a
// crash or a sanitizer's finding is noticed.
bool test_server_stop(TestServer *server);

// A loopback port that nothing is using.
int free_port(void);

#endif
