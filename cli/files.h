// Matrices between files and the server.
#ifndef CLI_FILES_H
#define CLI_FILES_H

#include "cli/cli.h"

// These two find what would fail later, before any work is done or a server started.
sp_status file_check_input(Cli *cli, const char *path);
sp_status file_check_output(Cli *cli, const char *path);

sp_status file_upload(Cli *cli, const char *path, const sp_options *options, sp_matrix *result);

// `info` describes the matrix.
sp_status file_download(Cli *cli, sp_matrix matrix, const sp_info *info, const char *path);

// The file's own name, less known extensions, with "_" for what a name cannot hold. May be empty.
void file_matrix_name(const char *path, char name[SP_NAME_MAX + 1]);

#endif
