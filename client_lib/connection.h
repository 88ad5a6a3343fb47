// A connection's state, and frames over it. A failure that leaves the stream in doubt closes it.
#ifndef CLIENT_LIB_CONNECTION_H
#define CLIENT_LIB_CONNECTION_H

#include <string.h>

#include "client_lib/channel.h"
#include "client_lib/pipeline.h"
#include "client_lib/reserved.h"
#include "client_lib/spclient.h"
#include "proto/frame.h"
#include "spserver.pb-c.h"

#define ANY_OWNER ((uid_t)-1)

struct sp_connection {
    Error error;   // of the latest call
    Error closure; // why the channel is closed, if it is
    Address address;
    Wire__Reply *greeting; // owns the text that `peer` points to
    sp_peer peer;
    char *token;        // for a forked child to connect with
    uid_t server_owner; // who must listen at the address, or ANY_OWNER
    int64_t timeout_ms;
    uint64_t last_id, last_slot;
    uint64_t payload_left; // bytes of the latest reply's arrays that are not yet received
    Pipeline pipeline;
    Channel channel;
};

static inline bool connection_is_open(const sp_connection *connection) {
    return connection->channel.fd >= 0;
}

// Starts a public call: forgets the last error, starts the timeout, and gives the place for this
// call's. That already holds a failure if the connection is closed.
Error *connection_begin(sp_connection *connection);

// Closes the connection for good, because of its present error, which it returns.
sp_status connection_abandon(sp_connection *connection);

// Abandons a connection whose server breaks the protocol.
sp_status connection_reject(sp_connection *connection, const char *fault);

// Records that the present call has passed its timeout.
sp_status connection_time_out(sp_connection *connection);

// Asks the server to stop the requests so far, without waiting. No frame may be partly sent.
void connection_cancel(sp_connection *connection);

// Begins a frame in pieces[0], which the caller leaves free and later frees; the rest are arrays.
sp_status connection_pack(sp_connection *connection, const ProtobufCMessage *message,
                          struct iovec *pieces, size_t count);

// Sends what is left of a frame's pieces. No reply may be due, or both ends could wait for ever.
sp_status connection_send(sp_connection *connection, struct iovec *pieces, size_t count);

// Receives the reply to a request, up to its arrays. Gives NULL for a failure, the server's too.
// Free the reply with wire__reply__free_unpacked.
Wire__Reply *connection_receive(sp_connection *connection, uint64_t id);

// Receives the next reply with its arrays, whatever it says, and drops it.
void connection_discard(sp_connection *connection);

// Receives the next array of the latest reply, or drops it if `out` is NULL.
sp_status connection_receive_array(sp_connection *connection, void *out, uint64_t bytes);

static inline ProtobufCBinaryData bytes_of(const char *text) {
    return (ProtobufCBinaryData){text ? strlen(text) : 0, (uint8_t *)text};
}

#endif
