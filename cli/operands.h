// Operands: a name, @HANDLE or a file, with .T or .H after it.
#ifndef CLI_OPERANDS_H
#define CLI_OPERANDS_H

#include <limits.h>

#include "cli/cli.h"

// `matrix` may point into `source`, so an operand stays where it is.
typedef struct Operand {
    char source[PATH_MAX]; // the argument, less .T and .H
    bool is_file;
    sp_matrix matrix;
} Operand;

// Reads the texts as operands, connects, and uploads those that are files, which stay on the server
// until this process ends. A NULL text gives a zeroed `matrix`.
sp_status operands_load(Cli *cli, const char *const *texts, Operand *operands, int count);

#endif
