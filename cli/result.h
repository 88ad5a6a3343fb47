// What becomes of the matrix that a command makes: its form, its name and its file.
#ifndef CLI_RESULT_H
#define CLI_RESULT_H

#include "cli/cli.h"

// Pass `options` and `held` to the call that makes it. Both point into the struct.
typedef struct Result {
    sp_options options;
    sp_matrix *held; // `matrix` if there is a file to write, else NULL
    sp_matrix matrix;
    sp_info info;
} Result;

// Turns the command line into options, and checks the name and the output file before any work.
// Without --as, the result takes `default_name`, if that is not NULL.
sp_status result_prepare(Cli *cli, Result *result, const char *default_name);

// Writes the output file, if there is one, and shows the result.
sp_status result_finish(Cli *cli, const Result *result, bool computed);

#endif
