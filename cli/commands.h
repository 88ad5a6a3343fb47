// The one list of commands, from which parsing and help come.
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/cli.h"

typedef struct Command {
    const char *name;
    const char *arguments; // as help shows them
    int min_arguments, max_arguments;
    OptionSet options; // besides the global ones
    sp_status (*run)(Cli *cli);
    const char *summary;
    const char *details;
    const char *examples;
} Command;

extern const Command command_table[]; // ends with a NULL name

// matrix_commands.c
sp_status run_upload(Cli *cli);
sp_status run_download(Cli *cli);
sp_status run_convert(Cli *cli);
sp_status run_multiply(Cli *cli);
sp_status run_prepare(Cli *cli);
sp_status run_ls(Cli *cli);
sp_status run_info(Cli *cli);
sp_status run_rm(Cli *cli);

// server_commands.c
sp_status run_status(Cli *cli);
sp_status run_start(Cli *cli);
sp_status run_stop(Cli *cli);

#endif
