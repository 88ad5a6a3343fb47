#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "cli/commands.h"

// Prints a command's help, or the whole program's for NULL.
void help_print(const Command *command);

#endif
