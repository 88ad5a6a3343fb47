#include <stdlib.h>

#include "cli/commands.h"
#include "cli/connect.h"
#include "cli/files.h"
#include "cli/json.h"
#include "cli/operands.h"
#include "cli/result.h"
#include "cli/show.h"

sp_status run_upload(Cli *cli) {
    const char *path = cli->arguments[0];
    char name[SP_NAME_MAX + 1];
    file_matrix_name(path, name);
    if (!*name && !cli->options[OPTION_AS])
        return CLI_MISUSE(cli, "%s: no name can be made of this; give one with --as", path);
    Result result;
    if (result_prepare(cli, &result, name) || file_check_input(cli, path) ||
        connect_or_start(cli) || file_upload(cli, path, &result.options, &result.matrix))
        return cli->error.status;
    return result_finish(cli, &result, false);
}

sp_status run_download(Cli *cli) {
    const char *path = cli->arguments[1];
    Operand operand;
    sp_info info;
    // Held, so that what is described is what is written even if the name is repointed meanwhile.
    sp_matrix held;
    if (file_check_output(cli, path) || operands_load(cli, &operand, 1) ||
        cli_check(cli,
                  sp_open(cli->connection, operand.matrix, &(sp_options){.info = &info}, &held)) ||
        file_download(cli, held, path))
        return cli->error.status;
    show_result(cli, &info, false, path);
    return SP_OK;
}

sp_status run_spgemm(Cli *cli) {
    Result result;
    Operand factors[2];
    if (result_prepare(cli, &result, NULL) || operands_load(cli, factors, 2) ||
        cli_check(cli, sp_spgemm(cli->connection, factors[0].matrix, factors[1].matrix,
                                 &result.options, &result.matrix)))
        return cli->error.status;
    return result_finish(cli, &result, true);
}

sp_status run_ls(Cli *cli) {
    sp_info *matrices;
    size_t count;
    if (connect_or_start(cli) || cli_check(cli, sp_list(cli->connection, &matrices, &count)))
        return cli->error.status;
    show_listing(cli, matrices, count);
    free(matrices);
    return SP_OK;
}

sp_status run_info(Cli *cli) {
    Operand operand;
    sp_info info;
    if (operands_load(cli, &operand, 1) ||
        cli_check(cli,
                  sp_open(cli->connection, operand.matrix, &(sp_options){.info = &info}, NULL)))
        return cli->error.status;
    show_details(cli, cli->arguments[0], &info);
    return SP_OK;
}

sp_status run_rm(Cli *cli) {
    if (connect_or_start(cli) ||
        cli_check(cli, sp_remove(cli->connection, cli->arguments, cli->argument_count)))
        return cli->error.status;
    if (cli->options[OPTION_JSON]) {
        Json json = json_begin();
        json_open_array(&json, "removed");
        for (int i = 0; i < cli->argument_count; i++)
            json_text(&json, NULL, cli->arguments[i]);
        json_close_array(&json);
        json_close_object(&json);
    }
    return SP_OK;
}
