// Finding a server, deciding whether to trust it, and saying hello.
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client_lib/replies.h"
#include "proto/clock.h"

static sp_status dial(sp_connection *connection) {
    const char *where = connection->address.text;
    int failure = channel_open(&connection->channel, &connection->address);
    if (failure == ENOENT || failure == ECONNREFUSED)
        return error_set(&connection->error, SP_ERROR_NO_SERVER, "no server listens at %s", where);
    if (failure == ETIMEDOUT && connection->timeout_ms)
        return connection_time_out(connection);
    if (failure)
        return error_set(&connection->error,
                         failure == EACCES ? SP_ERROR_DENIED : SP_ERROR_CONNECTION,
                         "cannot connect to %s: %s", where, strerror(failure));
    return SP_OK;
}

// Nobody chose a default address, and anyone can make a socket under /tmp. So no token or matrix
// goes to one until the kernel says that `owner` or root listens there.
static sp_status dial_trusted(sp_connection *connection, uid_t owner) {
    connection->server_owner = owner;
    if (dial(connection) || owner == ANY_OWNER)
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
    return dial_trusted(connection, ANY_OWNER);
}

// The text of the first greeting stays, since the caller may hold pointers to it.
static sp_status greet(sp_connection *connection) {
    Wire__Hello hello = WIRE__HELLO__INIT;
    hello.token = bytes_of(connection->token);
    struct iovec piece;
    if (connection_pack(connection, &hello.base, &piece, 1))
        return connection->error.status;
    void *frame = piece.iov_base;
    Wire__Reply *reply =
        connection_send(connection, &piece, 1) ? NULL : connection_receive(connection, 0);
    free(frame);
    if (reply && (!reply->welcome || connection->payload_left)) {
        connection_reject(connection, "something other than a welcome");
    } else if (reply && !connection->greeting) {
        connection->greeting = reply;
        connection->peer.owner = reply->welcome->owner;
        connection->peer.backend = reply->welcome->backend;
        connection->peer.device = reply->welcome->device;
        return SP_OK;
    }
    wire__reply__free_unpacked(reply, NULL);
    return connection->error.status;
}

static void start_timeout(sp_connection *connection) {
    int64_t ms = connection->timeout_ms;
    connection->channel.deadline_ns = ms ? clock_ns() + ms * NS_PER_MS : 0;
}

static sp_status set_timeout(sp_connection *connection, int64_t ms) {
    if (ms < 0)
        return error_set(&connection->error, SP_ERROR_INVALID, "a timeout cannot be negative");
    connection->timeout_ms = MIN(ms, INT64_MAX / 2 / NS_PER_MS);
    start_timeout(connection);
    return SP_OK;
}

// The parent's slots stay with the parent. Their numbers are not used again, so here they are
// empty.
static void reopen_in_child(sp_connection *connection) {
    channel_close(&connection->channel);
    if (connection->pipeline.due_count > connection->pipeline.late_count)
        error_set(&connection->error, SP_ERROR_CONNECTION,
                  "the calls from before the fork are answered in the parent alone");
    replies_take_all(connection);
    error_clear(&connection->error);
    if (dial_trusted(connection, connection->server_owner) || greet(connection))
        connection_abandon(connection);
}

Error *connection_begin(sp_connection *connection) {
    error_clear(&connection->error);
    start_timeout(connection);
    if (channel_is_inherited(&connection->channel))
        reopen_in_child(connection);
    if (!connection_is_open(connection))
        error_set(&connection->error, SP_ERROR_CONNECTION, "not connected: %s",
                  connection->closure.message);
    return &connection->error;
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
    if (options->token && !(made->token = strdup(options->token)))
        error_no_host_memory(&made->error);
    if (made->error.status || CHECK_RESERVED(sp_connect_options, options, &made->error) ||
        set_timeout(made, options->timeout_ms) || reach(made, options->address) || greet(made))
        return connection_abandon(made);
    return SP_OK;
}

sp_status sp_set_timeout(sp_connection *connection, int64_t timeout_ms) {
    if (!connection)
        return SP_ERROR_INVALID;
    error_clear(&connection->error);
    return set_timeout(connection, timeout_ms);
}

void sp_disconnect(sp_connection *connection) {
    if (!connection)
        return;
    channel_close(&connection->channel);
    replies_take_all(connection); // which only forgets them, now that it is closed
    wire__reply__free_unpacked(connection->greeting, NULL);
    free(connection->token);
    free(connection);
}

const sp_peer *sp_get_peer(const sp_connection *connection) {
    return connection ? &connection->peer : NULL;
}
