#include "cli/result.h"

#include <string.h>

#include "cli/files.h"
#include "cli/show.h"
#include "proto/name.h"

sp_status result_prepare(Cli *cli, Result *result, const char *default_name) {
    const char *name = cli->options[OPTION_AS] ? cli->options[OPTION_AS] : default_name;
    const char *file = cli->options[OPTION_OUTPUT];
    bool dry_run = cli->options[OPTION_DRY_RUN];
    *result = (Result){.options = {
                           .name = name,
                           .replace = name && cli->options[OPTION_REPLACE],
                           .temporary = !name && !file && !dry_run,
                           .info = &result->info,
                           .format = (sp_format)cli->integers[OPTION_FORMAT],
                           .type = (sp_type)cli->integers[OPTION_TYPE],
                           .order = (sp_order)cli->integers[OPTION_ORDER],
                           .block = cli->integers[OPTION_BLOCK],
                           .dry_run = dry_run,
                       }};
    result->held = file ? &result->matrix : NULL;
    Error refusal = {0};
    if (name && name_check(name, strlen(name), &refusal))
        return CLI_MISUSE(cli, "%s", refusal.message);
    return file ? file_check_output(cli, file) : SP_OK;
}

sp_status result_finish(Cli *cli, const Result *result, bool computed) {
    const char *file = cli->options[OPTION_OUTPUT];
    if (file && file_download(cli, result->matrix, &result->info, file))
        return cli->error.status;
    show_result(cli, &result->info, computed, file);
    return SP_OK;
}
