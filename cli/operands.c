#include "cli/operands.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/connect.h"
#include "cli/files.h"

static bool strip_suffix(char *text, const char *suffix) {
    size_t length = strlen(text), suffix_length = strlen(suffix);
    if (length <= suffix_length || strcmp(text + length - suffix_length, suffix) != 0)
        return false;
    text[length - suffix_length] = '\0';
    return true;
}

// A file's own name may end in .T or .H, and a slash makes it plain that a file is meant.
static void strip_ops(Operand *operand) {
    while (!strchr(operand->source, '/') || access(operand->source, F_OK) != 0) {
        if (strip_suffix(operand->source, sp_op_suffix(SP_TRANSPOSED)))
            operand->matrix = sp_transposed(operand->matrix);
        else if (strip_suffix(operand->source, sp_op_suffix(SP_ADJOINT)))
            operand->matrix = sp_adjoint(operand->matrix);
        else
            break;
    }
}

static sp_status parse_handle(Cli *cli, Operand *operand) {
    const char *digits = operand->source + 1;
    char *end;
    errno = 0;
    operand->matrix.handle = strtoull(digits, &end, 10);
    if (!isdigit((unsigned char)*digits) || *end || errno || !operand->matrix.handle)
        return CLI_MISUSE(cli, "%s is not a handle: expected @ and the number that info shows",
                          operand->source);
    return SP_OK;
}

static sp_status parse_operand(Cli *cli, const char *text, Operand *operand) {
    size_t length = strlen(text);
    if (length == 0 || length >= sizeof operand->source)
        return CLI_MISUSE(cli, "an operand has 1 to %zu bytes", sizeof operand->source - 1);
    memcpy(operand->source, text, length + 1);
    strip_ops(operand);
    operand->is_file = strpbrk(operand->source, "./") != NULL;
    if (operand->is_file)
        return file_check_input(cli, operand->source);
    if (operand->source[0] == '@')
        return parse_handle(cli, operand);
    operand->matrix.name = operand->source;
    return SP_OK;
}

// A file that is given twice, as in `spgemm A.mtx A.mtx.T`, is read once.
static sp_status upload_operand(Cli *cli, Operand *operands, int index) {
    sp_matrix held = {0};
    for (int earlier = 0; earlier < index; earlier++)
        if (strcmp(operands[earlier].source, operands[index].source) == 0)
            held = operands[earlier].matrix;
    if (!held.slot && file_upload(cli, operands[index].source, &(sp_options){0}, &held))
        return cli->error.status;
    operands[index].matrix.slot = held.slot;
    return SP_OK;
}

sp_status operands_load(Cli *cli, const char *const *texts, Operand *operands, int count) {
    memset(operands, 0, count * sizeof *operands);
    for (int i = 0; i < count; i++)
        if (texts[i] && parse_operand(cli, texts[i], &operands[i]))
            return cli->error.status;
    if (connect_or_start(cli))
        return cli->error.status;
    for (int i = 0; i < count; i++)
        if (operands[i].is_file && upload_operand(cli, operands, i))
            return cli->error.status;
    return SP_OK;
}
