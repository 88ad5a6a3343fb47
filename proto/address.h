// Where a server listens: unix:PATH or tcp:HOST:PORT.
#ifndef PROTO_ADDRESS_H
#define PROTO_ADDRESS_H

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "proto/error.h"

#define ADDRESS_VARIABLE "SPSERVER_ADDRESS"
#define SYSTEM_ADDRESS "unix:/run/spserver/spserver.sock"

enum { ADDRESS_TEXT_MAX = 288 };

typedef struct Address {
    union {
        struct sockaddr any; // any.sa_family tells which
        struct sockaddr_un local;
        struct sockaddr_in ip4;
        struct sockaddr_in6 ip6;
    };
    socklen_t length;
    char text[ADDRESS_TEXT_MAX];
} Address;

// Parses and resolves an address. Plain TCP is refused beyond loopback, where it would show the
// token to the network.
sp_status address_parse(const char *text, Address *address, Error *error);

// The user's own socket: in $XDG_RUNTIME_DIR/spserver, or else in /tmp/spserver-UID.
sp_status address_of_user(Address *address, Error *error);

// Makes the directory of the user's own socket, and refuses one that anyone else can enter.
sp_status address_make_private_directory(const Address *address, Error *error);

#endif
