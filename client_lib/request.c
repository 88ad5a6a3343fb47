#include "client_lib/request.h"

#include <stdlib.h>

#include "client_lib/outputs.h"

// Gives a slot to each result that is to be held. Returns the number of pieces in the frame.
static size_t gather(sp_connection *connection, const Request *request, Wire__Step **steps,
                     struct iovec *pieces) {
    size_t piece_count = 1;
    for (size_t i = 0; i < request->call_count; i++) {
        Call *call = &request->calls[i];
        steps[i] = &call->step;
        if (call->outputs.matrix)
            call->step.slot = ++connection->last_slot;
        for (int part = 0; part < PART_COUNT; part++)
            if (call->arrays[part].iov_len)
                pieces[piece_count++] = call->arrays[part];
    }
    return piece_count;
}

static sp_status send_request(sp_connection *connection, Request *request) {
    Wire__Request message = WIRE__REQUEST__INIT;
    message.id = request->id = ++connection->last_id;
    message.n_release = request->release_count;
    message.release = request->releases;
    message.n_steps = request->call_count;
    message.steps = calloc(request->call_count + 1, sizeof(Wire__Step *));
    struct iovec *pieces = calloc(request->call_count * PART_COUNT + 1, sizeof *pieces);
    if (message.steps && pieces)
        connection_send(connection, &message.base, pieces,
                        gather(connection, request, message.steps, pieces));
    else
        error_set(&connection->error, SP_ERROR_MEMORY, "there is no memory for a request");
    free(pieces);
    free(message.steps);
    return connection->error.status;
}

static sp_status receive_results(sp_connection *connection, const Request *request) {
    Wire__Reply *reply = connection_receive(connection, request->id);
    if (!reply)
        return connection->error.status;
    if (reply->n_results != request->call_count)
        connection_reject(connection, "the wrong number of results");
    // A result for which there is no memory does not stop the rest, whose arrays must be read.
    for (size_t i = 0; i < reply->n_results && connection->channel.fd >= 0; i++)
        outputs_deliver(connection, &request->calls[i], reply->results[i], reply->compute_ms);
    if (connection->payload_left)
        connection_reject(connection, "longer arrays than it described");
    wire__reply__free_unpacked(reply, NULL);
    return connection->error.status;
}

sp_status request_run(sp_connection *connection, Request *request) {
    if (connection->error.status || send_request(connection, request))
        return connection->error.status;
    return receive_results(connection, request);
}
