#include "client_lib/request.h"

#include <stdlib.h>
#include <sys/param.h>

#include "client_lib/replies.h"

// Returns the number of pieces in the frame.
static size_t gather(Call *calls, size_t count, Wire__Step **steps, struct iovec *pieces,
                     Due *due) {
    size_t piece_count = 1;
    due->call_count = count;
    for (size_t i = 0; i < count; i++) {
        steps[i] = &calls[i].step;
        due->outputs[i] = calls[i].outputs;
        for (int part = 0; part < PART_COUNT; part++)
            if (calls[i].arrays[part].iov_len)
                pieces[piece_count++] = calls[i].arrays[part];
    }
    return piece_count;
}

// The server stops reading a client that does not read. So a full socket is waited for only once
// no reply is due; until then the wait is for the oldest reply, which needs no more of this frame.
static sp_status send_frame(sp_connection *connection, const Wire__Request *message,
                            struct iovec *pieces, size_t count) {
    if (connection_pack(connection, &message->base, pieces, count))
        return connection->error.status;
    void *frame = pieces[0].iov_base;
    const Pipeline *pipeline = &connection->pipeline;
    while (pipeline->due_count && (pipeline->due_count == PIPELINE_MAX_DUE ||
                                   channel_send(&connection->channel, pieces, count, MSG_DONTWAIT)))
        if (!replies_take_one(connection))
            connection_abandon(connection);
    if (!connection->error.status)
        connection_send(connection, pieces, count);
    free(frame);
    return connection->error.status;
}

static void send_request(sp_connection *connection, Call *calls, size_t count) {
    Pipeline *pipeline = &connection->pipeline;
    Wire__Request message = WIRE__REQUEST__INIT;
    message.id = ++connection->last_id;
    // A failure that only the library has read must still stop the calls that use its names.
    message.in_flight = MIN(pipeline->request_count, UINT32_MAX);
    message.n_release = pipeline->release_count;
    message.release = pipeline->releases;
    message.n_steps = count;
    message.steps = malloc((count + 1) * sizeof(Wire__Step *));
    struct iovec *pieces = malloc((count * PART_COUNT + 1) * sizeof *pieces);
    Due *due = malloc(sizeof *due + count * sizeof *due->outputs);
    if (!message.steps || !pieces || !due) {
        error_set(&connection->error, SP_ERROR_MEMORY, "there is no memory for a request");
    } else if (!send_frame(connection, &message, pieces,
                           gather(calls, count, message.steps, pieces, due))) {
        pipeline->release_count = 0;
        due->id = message.id;
        replies_expect(connection, due);
        due = NULL;
    }
    free(due);
    free(pieces);
    free(message.steps);
}

// The server never saw a call that failed here. A step without an operation fails there in its
// place, so that later calls do not run on the old value of its name.
static void send_stand_in(sp_connection *connection, const Call *failed) {
    if (!failed->step.name.len || !connection_is_open(connection))
        return;
    Error own = connection->error;
    error_clear(&connection->error);
    Call stand_in;
    call_begin(&stand_in, &connection->error, WIRE__STEP__OPERATION__NOT_SET);
    stand_in.step.name = failed->step.name;
    send_request(connection, &stand_in, 1);
    connection->error = own;
}

// A call that timed out may yet fill its slot, of which the caller never hears.
static void release_late_results(sp_connection *connection, const Call *calls, size_t count) {
    Pipeline *pipeline = &connection->pipeline;
    for (size_t i = 0; i < count && connection->error.status == SP_ERROR_TIMEOUT; i++)
        if (calls[i].result && pipeline->release_count < PIPELINE_MAX_RELEASES)
            pipeline->releases[pipeline->release_count++] = calls[i].step.slot;
}

sp_status request_run(sp_connection *connection, Call *calls, size_t count) {
    bool is_pipelined = connection->pipeline.is_open;
    for (size_t i = 0; i < count; i++)
        if (calls[i].result)
            calls[i].step.slot = ++connection->last_slot;
    if (!connection->error.status)
        send_request(connection, calls, count);
    if (connection->error.status) {
        replies_add_failure(connection);
        for (size_t i = 0; i < count && is_pipelined; i++)
            send_stand_in(connection, &calls[i]);
    }
    if (!is_pipelined && replies_settle(connection)) {
        release_late_results(connection, calls, count);
        return connection->error.status;
    }
    // In a pipeline a failed call's slot stays empty, which fails whatever builds on it.
    for (size_t i = 0; i < count; i++)
        if (calls[i].result)
            *calls[i].result = (sp_matrix){.slot = calls[i].step.slot};
    return connection->error.status;
}
