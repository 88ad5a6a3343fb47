// Matrices on stdout, for people or as JSON.
#ifndef CLI_SHOW_H
#define CLI_SHOW_H

#include "cli/cli.h"

// A matrix that a command made or wrote. `file` is where it went, or NULL.
void show_result(const Cli *cli, const sp_info *info, bool computed, const char *file);

void show_details(const Cli *cli, const char *label, const sp_info *info);

void show_listing(const Cli *cli, const sp_info *matrices, size_t count);

#endif
