#include "client_lib/replies.h"

#include <errno.h>
#include <stdlib.h>

#include "client_lib/outputs.h"

void replies_expect(sp_connection *connection, Due *due) {
    Pipeline *pipeline = &connection->pipeline;
    STAILQ_INSERT_TAIL(&pipeline->due, due, link);
    pipeline->due_count++;
    pipeline->request_count++;
}

static void receive_results(sp_connection *connection, const Due *due) {
    Wire__Reply *reply = connection_receive(connection, due->id);
    if (!reply)
        return;
    if (reply->n_results != due->call_count)
        connection_reject(connection, "the wrong number of results");
    // A result for which there is no memory does not stop the rest, whose arrays must be read.
    for (size_t i = 0; i < reply->n_results && connection_is_open(connection); i++)
        outputs_deliver(connection, &due->outputs[i], reply->results[i], reply->compute_ms);
    if (connection->payload_left)
        connection_reject(connection, "longer arrays than it described");
    wire__reply__free_unpacked(reply, NULL);
}

static void keep_first(Error *kept, const Error *error) {
    if (error->status && !kept->status)
        *kept = *error;
}

static void remove_oldest(sp_connection *connection) {
    Pipeline *pipeline = &connection->pipeline;
    Due *due = STAILQ_FIRST(&pipeline->due);
    bool is_late = pipeline->late_count;
    STAILQ_REMOVE_HEAD(&pipeline->due, link);
    pipeline->due_count--;
    pipeline->late_count -= is_late;
    if (connection_is_open(connection) && is_late)
        connection_discard(connection);
    else if (connection_is_open(connection))
        receive_results(connection, due);
    free(due);
}

static bool is_overdue(sp_connection *connection) {
    return connection_is_open(connection) && connection->timeout_ms &&
           channel_await(&connection->channel) == ETIMEDOUT;
}

// It may be in the middle of sending a frame, so it leaves the cancelling to its caller.
bool replies_take_one(sp_connection *connection) {
    Pipeline *pipeline = &connection->pipeline;
    bool is_in_time = !is_overdue(connection);
    if (is_in_time) {
        remove_oldest(connection);
    } else {
        connection_time_out(connection);
        pipeline->late_count = pipeline->due_count;
    }
    keep_first(&pipeline->failure, &connection->error);
    if (connection_is_open(connection) && is_in_time)
        error_clear(&connection->error);
    return is_in_time;
}

void replies_take_all(sp_connection *connection) {
    const Pipeline *pipeline = &connection->pipeline;
    while (pipeline->due_count > (connection_is_open(connection) ? pipeline->late_count : 0))
        if (!replies_take_one(connection))
            connection_cancel(connection);
}

void replies_add_failure(sp_connection *connection) {
    Error own = connection->error;
    error_clear(&connection->error);
    replies_take_all(connection);
    connection->error = own;
    keep_first(&connection->pipeline.failure, &own);
}

sp_status replies_settle(sp_connection *connection) {
    Pipeline *pipeline = &connection->pipeline;
    replies_take_all(connection);
    if (pipeline->failure.status)
        connection->error = pipeline->failure;
    error_clear(&pipeline->failure);
    pipeline->request_count = 0;
    return connection->error.status;
}
