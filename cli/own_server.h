// Starting the user's own server.
#ifndef CLI_OWN_SERVER_H
#define CLI_OWN_SERVER_H

#include "cli/cli.h"

// A server that is leaving, or failing to start, may take a connection and then close it.
static inline bool server_is_absent(sp_status connect_status) {
    return connect_status == SP_ERROR_NO_SERVER || connect_status == SP_ERROR_CONNECTION;
}

// Connects to it, having started it and set *started unless another process got there first.
sp_status own_server_start(Cli *cli, const char *token, bool *started);

#endif
