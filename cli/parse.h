#ifndef CLI_PARSE_H
#define CLI_PARSE_H

#include "cli/cli.h"

// Fills in the command, its arguments and the options. It reads on past an error, so that a later
// --json still applies to it. With --help or --version there need be no command.
sp_status parse_command_line(Cli *cli, int argc, char **argv);

#endif
