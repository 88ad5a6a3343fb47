// One run of spclient: its command line, its connection and its failure.
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <spclient.h>

#include "cli/options.h"
#include "proto/error.h"

typedef struct Cli {
    const struct Command *command;
    const char **arguments; // what follows the command, less the options
    int argument_count;
    const char *options[OPTION_COUNT]; // NULL if it is not given; "" for a switch that is
    int64_t integers[OPTION_COUNT];    // the value of a choice or a count; else 0
    sp_scalar scalars[OPTION_COUNT];   // the value of a real or complex number

    sp_connection *connection;
    Error error;
    bool misused; // the error is in the command line
} Cli;

// Records that the command line is wrong, unless something has failed already.
#define CLI_MISUSE(cli, ...)                 \
    ((cli)->misused |= !(cli)->error.status, \
     error_set(&(cli)->error, SP_ERROR_INVALID, __VA_ARGS__))

// Passes on the status of a libspclient call, and records its message if it failed.
static inline sp_status cli_check(Cli *cli, sp_status status) {
    return status ? error_set(&cli->error, status, "%s", sp_error_message(cli->connection)) : SP_OK;
}

#endif
