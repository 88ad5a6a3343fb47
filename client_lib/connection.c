#include "client_lib/connection.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "proto/size.h"

const char *sp_error_message(const sp_connection *connection) {
    return connection ? connection->error.message : "there is no memory for a connection";
}

int64_t sp_error_entry(const sp_connection *connection) {
    return connection ? connection->error.entry : 0;
}

sp_status connection_abandon(sp_connection *connection) {
    channel_close(&connection->channel);
    connection->closure = connection->error;
    return connection->error.status;
}

sp_status connection_reject(sp_connection *connection, const char *fault) {
    error_set(&connection->error, SP_ERROR_PROTOCOL, "%s sent %s", connection->address.text, fault);
    return connection_abandon(connection);
}

sp_status connection_time_out(sp_connection *connection) {
    return error_set(&connection->error, SP_ERROR_TIMEOUT,
                     "the server at %s did not answer within %" PRId64 " ms",
                     connection->address.text, connection->timeout_ms);
}

static sp_status lose(sp_connection *connection, int failure) {
    if (failure == ETIMEDOUT && connection->timeout_ms)
        connection_time_out(connection);
    else if (failure == ECONNRESET || failure == EPIPE)
        error_set(&connection->error, SP_ERROR_CONNECTION, "the server at %s closed the connection",
                  connection->address.text);
    else
        error_set(&connection->error, SP_ERROR_CONNECTION, "lost the connection to %s: %s",
                  connection->address.text, strerror(failure));
    return connection_abandon(connection);
}

static sp_status receive_bytes(sp_connection *connection, void *out, uint64_t bytes) {
    int failure = channel_receive(&connection->channel, out, bytes);
    return failure ? lose(connection, failure) : SP_OK;
}

static Wire__Reply *receive_message(sp_connection *connection, size_t bytes) {
    Wire__Reply *reply = NULL;
    uint8_t *packed = malloc(bytes + 1);
    if (!packed) {
        error_set(&connection->error, SP_ERROR_MEMORY, "there is no memory for a reply of %s",
                  size_text(bytes).text);
        connection_abandon(connection);
    } else if (!receive_bytes(connection, packed, bytes)) {
        reply = wire__reply__unpack(NULL, bytes, packed);
        if (!reply)
            connection_reject(connection, "a reply that cannot be parsed");
    }
    free(packed);
    return reply;
}

static Wire__Reply *receive_frame(sp_connection *connection) {
    FrameHeader header;
    if (receive_bytes(connection, &header, sizeof header))
        return NULL;
    Error fault = {0};
    if (frame_check(&header, REPLY_MAX_BYTES, &fault)) {
        error_set(&connection->error, fault.status, "%s: %s", connection->address.text,
                  fault.message);
        connection_abandon(connection);
        return NULL;
    }
    connection->payload_left = header.payload_bytes;
    return receive_message(connection, header.message_bytes);
}

static void adopt_error(Error *error, const Wire__Error *sent) {
    // A failure must stay one, even if it is of a kind that only a newer server knows.
    sp_status status = (sp_status)sent->status;
    error_set(error, status && sp_status_name(status) ? status : SP_ERROR_PROTOCOL, "%s",
              sent->message);
    error->entry = sent->entry;
}

Wire__Reply *connection_receive(sp_connection *connection, uint64_t id) {
    Wire__Reply *reply = receive_frame(connection);
    if (!reply || (reply->id == id && !reply->error))
        return reply;
    if (reply->error)
        adopt_error(&connection->error, reply->error);
    // An error with id 0 is the server's last word, and as the first failure it is the one kept.
    if (reply->id != id || connection->payload_left)
        connection_reject(connection, "a reply to another request");
    wire__reply__free_unpacked(reply, NULL);
    return NULL;
}

void connection_discard(sp_connection *connection) {
    Wire__Reply *reply = receive_frame(connection);
    if (reply)
        connection_receive_array(connection, NULL, connection->payload_left);
    wire__reply__free_unpacked(reply, NULL);
}

sp_status connection_receive_array(sp_connection *connection, void *out, uint64_t bytes) {
    if (bytes > connection->payload_left)
        return connection_reject(connection, "shorter arrays than it described");
    connection->payload_left -= bytes;
    return receive_bytes(connection, out, bytes);
}

// A server that hangs up in the middle of a frame has usually said why.
static sp_status explain_failed_send(sp_connection *connection, int failure) {
    if (failure == EPIPE || failure == ECONNRESET)
        wire__reply__free_unpacked(connection_receive(connection, 0), NULL);
    return lose(connection, failure);
}

sp_status connection_pack(sp_connection *connection, const ProtobufCMessage *message,
                          struct iovec *pieces, size_t count) {
    size_t size = frame_size(message);
    if (size - sizeof(FrameHeader) > REQUEST_MAX_BYTES)
        return error_set(&connection->error, SP_ERROR_LIMIT,
                         "the request has %zu bytes besides its arrays, and the limit is %d",
                         size - sizeof(FrameHeader), REQUEST_MAX_BYTES);
    uint8_t *frame = malloc(size);
    if (!frame)
        return error_set(&connection->error, SP_ERROR_MEMORY, "there is no memory for a request");

    uint64_t payload_bytes = 0;
    for (size_t i = 1; i < count; i++)
        payload_bytes += pieces[i].iov_len;
    frame_pack(message, payload_bytes, frame);
    pieces[0] = (struct iovec){frame, size};
    return SP_OK;
}

sp_status connection_send(sp_connection *connection, struct iovec *pieces, size_t count) {
    int failure = channel_send(&connection->channel, pieces, count, 0);
    return failure ? explain_failed_send(connection, failure) : SP_OK;
}

// Where not even this much can be sent, closing cancels them too.
void connection_cancel(sp_connection *connection) {
    const Wire__Request nothing = WIRE__REQUEST__INIT;
    uint8_t frame[sizeof(FrameHeader)];
    frame_pack(&nothing.base, 0, frame);
    if (channel_send(&connection->channel, &(struct iovec){frame, sizeof frame}, 1, MSG_DONTWAIT))
        connection_abandon(connection);
}
