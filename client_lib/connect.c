// Finding a server, deciding whether to trust it, and saying hello.
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client_lib/replies.h"

static sp_status dial(sp_connection *connection) {
    const char *where = connection->address.text;
    int failure = channel_open(&connection->channel, &connection->address);
    if (failure == ENOENT || failure == ECONNREFUSED)
        return error_set(&connection->error, SP_ERROR_NO_SERVER, "no server listens at %s", where);
    if (failure)
        return error_set(&connection->error,
                         failure == EACCES ? SP_ERROR_DENIED : SP_ERROR_CONNECTION,
                         "cannot connect to %s: %s", where, strerror(failure));
    return SP_OK;
}

// Nobody chose a default address, and anyone can make a socket under /tmp. So no token or matrix
// goes to one until the kernel says that `owner` or root listens there.
static sp_status dial_trusted(sp_connection *connection, uid_t owner) {
    if (dial(connection))
        return connection->error.status;
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(connection->channel.fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        return error_set(&connection->error, SP_ERROR_CONNECTION, "cannot tell who owns %s: %m",
                         connection->address.text);
    if (peer.uid != owner && peer.uid != 0)
        return error_set(&connection->error, SP_ERROR_DENIED,
                         "%s is served by user %u, not by user %u, so nothing was sent to it",
                         connection->address.text, peer.uid, owner);
    return SP_OK;
}

// The system's server runs as the user to whom root gave its directory.
static bool find_system_server(Address *address, uid_t *owner) {
    Error ignored = {0};
    address_parse(SYSTEM_ADDRESS, address, &ignored);
    struct sockaddr_un copy = address->local;
    struct stat directory;
    if (stat(dirname(copy.sun_path), &directory) != 0)
        return false;
    *owner = directory.st_uid;
    return true;
}

static sp_status dial_default(sp_connection *connection) {
    Address system;
    uid_t owner;
    if (address_of_user(&connection->address, &connection->error) ||
        dial_trusted(connection, geteuid()) != SP_ERROR_NO_SERVER ||
        !find_system_server(&system, &owner))
        return connection->error.status;
    error_clear(&connection->error);
    connection->address = system;
    return dial_trusted(connection, owner);
}

static sp_status reach(sp_connection *connection, const char *address) {
    if (!address) {
        address = secure_getenv(ADDRESS_VARIABLE);
        if (!address || !*address)
            return dial_default(connection);
    }
    if (address_parse(address, &connection->address, &connection->error))
        return connection->error.status;
    return dial(connection);
}

static sp_status greet(sp_connection *connection, const char *token) {
    Wire__Hello hello = WIRE__HELLO__INIT;
    hello.token = bytes_of(token);
    struct iovec piece;
    if (connection_pack(connection, &hello.base, &piece, 1))
        return connection->error.status;
    void *frame = piece.iov_base;
    if (!connection_send(connection, &piece, 1))
        connection->greeting = connection_receive(connection, 0);
    free(frame);
    if (!connection->greeting)
        return connection->error.status;
    const Wire__Welcome *welcome = connection->greeting->welcome;
    if (!welcome || connection->payload_left)
        return connection_reject(connection, "something other than a welcome");
    connection->peer.owner = welcome->owner;
    connection->peer.backend = welcome->backend;
    connection->peer.device = welcome->device;
    return SP_OK;
}

sp_status sp_connect(const sp_connect_options *options, sp_connection **connection) {
    static const sp_connect_options defaults;
    if (!connection)
        return SP_ERROR_INVALID;
    sp_connection *made = *connection = calloc(1, sizeof *made);
    if (!made)
        return SP_ERROR_MEMORY;
    made->channel.fd = -1;
    STAILQ_INIT(&made->pipeline.due);
    made->peer = (sp_peer){made->address.text, "", "", ""};
    options = options ? options : &defaults;
    if (CHECK_RESERVED(sp_connect_options, options, &made->error) ||
        reach(made, options->address) || greet(made, options->token))
        return connection_abandon(made);
    return SP_OK;
}

void sp_disconnect(sp_connection *connection) {
    if (!connection)
        return;
    channel_close(&connection->channel);
    replies_take_all(connection); // which only forgets them, now that it is closed
    wire__reply__free_unpacked(connection->greeting, NULL);
    free(connection);
}

const sp_peer *sp_get_peer(const sp_connection *connection) {
    return connection ? &connection->peer : NULL;
}
