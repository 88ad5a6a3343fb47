#include "cli/connect.h"

#include <stdlib.h>
#include <string.h>

#include "cli/own_server.h"
#include "cli/text.h"
#include "proto/address.h"
#include "proto/frame.h"

#define WHITESPACE " \t\r\n"

enum { TOKEN_FILE_MAX_BYTES = HELLO_MAX_BYTES };

typedef struct Token {
    char file[TOKEN_FILE_MAX_BYTES + 2]; // room to notice a longer one, and for a NUL
    const char *text;                    // NULL if there is no token
} Token;

static sp_status read_token(const char *path, Token *token, Error *error) {
    *token = (Token){0};
    if (!path)
        return SP_OK;
    FILE *file = fopen(path, "re");
    if (!file)
        return error_set(error, SP_ERROR_FILE, "%s: %m", path);
    size_t length = fread(token->file, 1, sizeof token->file - 1, file);
    if (ferror(file))
        error_set(error, SP_ERROR_FILE, "%s: %m", path);
    fclose(file);

    bool is_short_text = length <= TOKEN_FILE_MAX_BYTES && strlen(token->file) == length;
    char *rest;
    token->text = strtok_r(token->file, WHITESPACE, &rest);
    if (!is_short_text || !token->text || strtok_r(NULL, WHITESPACE, &rest))
        error_set(error, SP_ERROR_FILE, "%s: a token file holds one token and nothing else", path);
    return error->status;
}

// Leaves a failure to connect unrecorded, since starting a server may yet mend it.
static sp_status attempt(Cli *cli, Token *token) {
    if (read_token(cli->options[OPTION_TOKEN_FILE], token, &cli->error))
        return cli->error.status;
    sp_connect_options options = {.address = cli->options[OPTION_SERVER], .token = token->text};
    sp_status status = sp_connect(&options, &cli->connection);
    cli->misused = status == SP_ERROR_INVALID && options.address;
    return status;
}

static bool address_is_given(const Cli *cli) {
    const char *variable = getenv(ADDRESS_VARIABLE);
    return cli->options[OPTION_SERVER] || (variable && *variable);
}

static sp_status conclude(Cli *cli, sp_status status) {
    if (status != SP_ERROR_NO_SERVER)
        return cli_check(cli, status);
    return error_set(&cli->error, status, "%s. %s", sp_error_message(cli->connection),
                     address_is_given(cli) ? "`spserver --listen ADDRESS` starts one"
                                           : "`spclient start` starts your own");
}

sp_status connect_only(Cli *cli) {
    Token token;
    return conclude(cli, attempt(cli, &token));
}

sp_status connect_starting_own(Cli *cli, bool *started) {
    Token token;
    *started = false;
    sp_status status = attempt(cli, &token);
    if (!server_is_absent(status) || address_is_given(cli))
        return conclude(cli, status);
    return own_server_start(cli, token.text, started);
}

sp_status connect_or_start(Cli *cli) {
    Token token;
    sp_status status = attempt(cli, &token);
    // The library tries the system's address only where a system server is installed.
    if (!server_is_absent(status) || address_is_given(cli) ||
        strcmp(sp_get_peer(cli->connection)->address, SYSTEM_ADDRESS) == 0)
        return conclude(cli, status);
    bool started = false;
    if (own_server_start(cli, token.text, &started) == SP_OK && started)
        text_remark("started your own server, on %s; `spclient stop` stops it",
                    sp_get_peer(cli->connection)->device);
    return cli->error.status;
}
