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
        connect_or_start(cli) || file_upload(cli, path, &result.options, result.held))
        return cli->error.status;
    return result_finish(cli, &result, false);
}

sp_status run_download(Cli *cli) {
    const char *path = cli->arguments[1];
    Operand operand;
    sp_info info;
    // Held, so that what is described is what is written even if the name is repointed meanwhile.
    sp_matrix held;
    if (file_check_output(cli, path) || operands_load(cli, cli->arguments, &operand, 1) ||
        cli_check(cli,
                  sp_open(cli->connection, operand.matrix, &(sp_options){.info = &info}, &held)) ||
        file_download(cli, held, &info, path))
        return cli->error.status;
    show_result(cli, &info, false, path);
    return SP_OK;
}

sp_status run_convert(Cli *cli) {
    Result result;
    Operand operand;
    if (result_prepare(cli, &result, NULL) || operands_load(cli, cli->arguments, &operand, 1) ||
        cli_check(cli, sp_convert(cli->connection, operand.matrix, &result.options, result.held)))
        return cli->error.status;
    return result_finish(cli, &result, true);
}

static const sp_scalar *scalar_if_given(const Cli *cli, OptionId id) {
    return cli->options[id] ? &cli->scalars[id] : NULL;
}

static void add_product_options(const Cli *cli, sp_options *options) {
    options->alpha = scalar_if_given(cli, OPTION_ALPHA);
    options->beta = scalar_if_given(cli, OPTION_BETA);
    options->kernel = cli->options[OPTION_KERNEL];
    options->repeatable = cli->options[OPTION_REPEATABLE];
    options->complement = cli->options[OPTION_COMPLEMENT];
    options->no_diagonal = cli->options[OPTION_NO_DIAGONAL];
    options->min = scalar_if_given(cli, OPTION_MIN);
    options->top = cli->integers[OPTION_TOP];
}

sp_status run_multiply(Cli *cli) {
    enum { LEFT, RIGHT, ADDEND, MASK, COUNT };
    const char *texts[COUNT] = {cli->arguments[0], cli->arguments[1], cli->options[OPTION_ADD],
                                cli->options[OPTION_MASK]};
    Result result;
    Operand operands[COUNT];
    if (result_prepare(cli, &result, NULL) || operands_load(cli, texts, operands, COUNT))
        return cli->error.status;
    add_product_options(cli, &result.options);
    result.options.add = operands[ADDEND].matrix;
    result.options.mask = operands[MASK].matrix;
    if (cli_check(cli, sp_multiply(cli->connection, operands[LEFT].matrix, operands[RIGHT].matrix,
                                   &result.options, result.held)))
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

static sp_status describe(Cli *cli, const char *label, sp_matrix matrix) {
    sp_info info;
    if (cli_check(cli, sp_open(cli->connection, matrix, &(sp_options){.info = &info}, NULL)))
        return cli->error.status;
    show_details(cli, label, &info);
    return SP_OK;
}

sp_status run_info(Cli *cli) {
    Operand operand;
    if (operands_load(cli, cli->arguments, &operand, 1))
        return cli->error.status;
    return describe(cli, cli->arguments[0], operand.matrix);
}

sp_status run_prepare(Cli *cli) {
    Operand operand;
    if (operands_load(cli, cli->arguments, &operand, 1) ||
        cli_check(cli, sp_prepare(cli->connection, operand.matrix, cli->integers[OPTION_COLUMNS],
                                  (sp_order)cli->integers[OPTION_ORDER], NULL)))
        return cli->error.status;
    operand.matrix.op = SP_PLAIN; // what was built for a transpose is among the matrix's own forms
    return describe(cli, operand.source, operand.matrix);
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
