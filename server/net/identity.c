#include "server/net/identity.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "proto/name.h"

struct Token {
    char owner[SP_NAME_MAX + 1];
    uint8_t bytes[TOKEN_MAX_BYTES];
    size_t length;
};

// Takes the same time whatever the stored tokens hold.
static const struct Token *find_token(const Tokens *tokens, const uint8_t *bytes, size_t length) {
    const struct Token *found = NULL;
    for (size_t t = 0; t < tokens->count && length <= TOKEN_MAX_BYTES; t++) {
        volatile size_t difference = tokens->tokens[t].length ^ length;
        for (size_t i = 0; i < length; i++)
            difference |= tokens->tokens[t].bytes[i] ^ bytes[i];
        found = difference ? found : &tokens->tokens[t];
    }
    return found;
}

// No message quotes the line: it may hold a token in the wrong place.
static void add_line(Tokens *tokens, char *line, Error *error) {
    static const char spaces[] = " \t\r\n";
    char *rest, *owner = strtok_r(line, spaces, &rest), *token = strtok_r(NULL, spaces, &rest);
    if (!owner || *owner == '#')
        return;
    struct Token *grown = NULL;
    if (!token || strtok_r(NULL, spaces, &rest))
        error_set(error, SP_ERROR_FILE, "expected OWNER TOKEN");
    else if (!isalpha((unsigned char)*owner) || name_check(owner, strlen(owner), &(Error){0}))
        error_set(error, SP_ERROR_FILE,
                  "an owner starts with a letter, has at most %d bytes, and holds no dot, slash, "
                  "colon or at sign",
                  SP_NAME_MAX);
    else if (strlen(token) > TOKEN_MAX_BYTES)
        error_set(error, SP_ERROR_FILE, "a token has at most %d bytes", TOKEN_MAX_BYTES);
    else if (find_token(tokens, (uint8_t *)token, strlen(token)))
        error_set(error, SP_ERROR_FILE, "an earlier line has the same token");
    else if (!(grown = reallocarray(tokens->tokens, tokens->count + 1, sizeof *grown)))
        error_no_host_memory(error);
    if (!grown)
        return;
    tokens->tokens = grown;
    struct Token *added = &grown[tokens->count++];
    *added = (struct Token){.length = strlen(token)};
    snprintf(added->owner, sizeof added->owner, "%s", owner);
    memcpy(added->bytes, token, added->length);
}

sp_status tokens_load(Tokens *tokens, const char *path, Error *error) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    FILE *file = fopen(path, "re");
    if (!file)
        return error_set(error, SP_ERROR_FILE, "%s: %m", path);
    char *line = NULL;
    size_t capacity = 0;
    Error cause = {0};
    for (int number = 1; !cause.status && getline(&line, &capacity, file) >= 0; number++) {
        size_t mark = strlen(byte_order_mark);
        add_line(tokens, strncmp(line, byte_order_mark, mark) == 0 ? line + mark : line, &cause);
        if (cause.status)
            error_set(error, cause.status, "%s:%d: %s", path, number, cause.message);
    }
    if (ferror(file))
        error_set(error, SP_ERROR_FILE, "%s: %m", path);
    if (tokens->count == 0)
        error_set(error, SP_ERROR_FILE, "%s: there is no OWNER TOKEN line", path);
    free(line);
    fclose(file);
    return error->status;
}

void tokens_free(Tokens *tokens) {
    free(tokens->tokens);
}

sp_status identify(const Tokens *tokens, ProtobufCBinaryData token, int unix_socket,
                   Identity *identity, Error *error) {
    *identity = (Identity){0};
    if (token.len) {
        const struct Token *found = find_token(tokens, token.data, token.len);
        if (!found)
            return error_set(error, SP_ERROR_DENIED, "the server does not know this token");
        memcpy(identity->owner, found->owner, sizeof identity->owner);
        return SP_OK;
    }
    if (unix_socket < 0)
        return error_set(error, SP_ERROR_DENIED, "a TCP connection needs a token");
    struct ucred peer;
    if (getsockopt(unix_socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0)
        return error_set(error, SP_ERROR_DENIED, "cannot tell which user is connecting: %m");
    snprintf(identity->owner, sizeof identity->owner, "%u", peer.uid);
    identity->may_stop = peer.uid == 0 || peer.uid == geteuid();
    return SP_OK;
}
