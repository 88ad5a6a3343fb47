// Who is at the other end: a token's owner, or else the user of a Unix socket.
// Token owners start with a letter and users are known by number, so the two never collide.
#ifndef NET_IDENTITY_H
#define NET_IDENTITY_H

#include <stdbool.h>

#include "proto/error.h"
#include "spserver.pb-c.h"

enum { TOKEN_MAX_BYTES = 512 };

typedef struct Tokens {
    struct Token *tokens;
    size_t count;
} Tokens;

typedef struct Identity {
    char owner[SP_NAME_MAX + 1];
    bool may_stop;
} Identity;

// The file has one `OWNER TOKEN` a line. Blank lines, and those that start with #, are skipped.
sp_status tokens_load(Tokens *tokens, const char *path, Error *error);
void tokens_free(Tokens *tokens);

// `unix_socket` is a descriptor, or -1 for TCP.
sp_status identify(const Tokens *tokens, ProtobufCBinaryData token, int unix_socket,
                   Identity *identity, Error *error);

#endif
