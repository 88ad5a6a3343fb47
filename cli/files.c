#include "cli/files.h"

#include <inttypes.h>
#include <spfile.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/text.h"
#include "proto/layout.h"
#include "proto/name.h"

static sp_status check_file_call(Cli *cli, sp_status status, const spfile_error *error) {
    return status ? error_set(&cli->error, status, "%s", error->message) : SP_OK;
}

static spfile_write_options write_options(const Cli *cli) {
    return (spfile_write_options){.replace = cli->options[OPTION_REPLACE] != NULL};
}

sp_status file_check_input(Cli *cli, const char *path) {
    if (access(path, R_OK) != 0)
        return error_set(&cli->error, SP_ERROR_FILE, "%s: %m", path);
    return SP_OK;
}

sp_status file_check_output(Cli *cli, const char *path) {
    spfile_error error;
    spfile_write_options options = write_options(cli);
    return check_file_call(cli, spfile_check_output(path, &options, &error), &error);
}

static sp_status place_refusal(Cli *cli, sp_status status, const char *path) {
    const char *cause = sp_error_message(cli->connection);
    int64_t entry = sp_error_entry(cli->connection);
    int64_t line = entry ? spfile_line_of_entry(path, entry) : 0;
    if (line)
        return error_set(&cli->error, status, "%s:%" PRId64 ": %s", path, line, cause);
    return error_set(&cli->error, status, "%s: %s", path, cause);
}

sp_status file_upload(Cli *cli, const char *path, const sp_options *options, sp_matrix *result) {
    sp_host_matrix host;
    spfile_error error;
    spfile_read_options reading = {.type = (sp_type)cli->integers[OPTION_TYPE]};
    if (check_file_call(cli, spfile_read(path, &reading, &host, &error), &error))
        return cli->error.status;
    sp_status status = sp_upload(cli->connection, &host, options, result);
    sp_host_free(&host);
    return status ? place_refusal(cli, status, path) : SP_OK;
}

// A terminal or /dev/null may take both a matrix and a report.
static bool takes_over_stdout(const char *path) {
    struct stat file, out;
    return stat(path, &file) == 0 && fstat(STDOUT_FILENO, &out) == 0 && !S_ISCHR(file.st_mode) &&
           file.st_dev == out.st_dev && file.st_ino == out.st_ino;
}

sp_status file_download(Cli *cli, sp_matrix matrix, const sp_info *info, const char *path) {
    // A file holds no padding. Any other format is written as it is stored, with no conversion.
    sp_host_matrix host = {.format = format_is_padded(info->format) ? SP_CSR : SP_DEFAULT_FORMAT};
    if (cli_check(cli, sp_download_as(cli->connection, matrix, &host)))
        return cli->error.status;
    spfile_error error;
    spfile_write_options options = write_options(cli);
    sp_status status = spfile_write(path, &host, &options, &error);
    sp_host_free(&host);
    // The report would spoil the matrix for the program that reads it.
    if (takes_over_stdout(path))
        dup2(STDERR_FILENO, STDOUT_FILENO);
    return check_file_call(cli, status, &error);
}

static size_t stem_length(const char *file) {
    static const char *const extensions[] = {".gz", ".mtx", ".mm"}; // outermost first
    size_t length = strlen(file);
    for (size_t i = 0; i < sizeof extensions / sizeof *extensions; i++) {
        size_t suffix = strlen(extensions[i]);
        if (length >= suffix && strncasecmp(file + length - suffix, extensions[i], suffix) == 0)
            length -= suffix;
    }
    return length;
}

void file_matrix_name(const char *path, char name[SP_NAME_MAX + 1]) {
    const char *from = basename(path), *end = from + stem_length(from);
    size_t used = 0;
    while (from < end) {
        Character character = text_first_character(from);
        bool allowed = character.printable && !strchr(NAME_RESERVED_CHARACTERS, *from);
        size_t length = allowed ? character.length : 1;
        if (used + length > SP_NAME_MAX)
            break;
        memcpy(name + used, allowed ? from : "_", length);
        used += length;
        from += character.length;
    }
    name[used] = '\0';
}
