// Three ways to get cli->connection, which differ in what they do when no server answers.
#ifndef CLI_CONNECT_H
#define CLI_CONNECT_H

#include "cli/cli.h"

sp_status connect_only(Cli *cli);

// Starts the user's own server and says so, unless an address is given or the system has a server.
sp_status connect_or_start(Cli *cli);

// Starts the user's own server, unless an address is given.
sp_status connect_starting_own(Cli *cli, bool *started);

#endif
