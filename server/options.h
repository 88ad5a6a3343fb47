// spserver's command line.
#ifndef SERVER_OPTIONS_H
#define SERVER_OPTIONS_H

#include "server/net/net.h"

typedef struct Options {
    const char *listen[NET_MAX_LISTENERS];
    int listen_count;
    const char *backend;
    int device;
    uint64_t memory; // 0 for the default
    const char *tokens;
    uint32_t idle_exit_s, expire_s;
} Options;

// Exits after --help or --version, and with status 2 on a wrong command line.
Options options_parse(int argc, char **argv);

#endif
