#include "client_lib/replies.h"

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

void replies_take_one(sp_connection *connection) {
    Pipeline *pipeline = &connection->pipeline;
    Due *due = STAILQ_FIRST(&pipeline->due);
    STAILQ_REMOVE_HEAD(&pipeline->due, link);
    pipeline->due_count--;
    if (connection_is_open(connection))
        receive_results(connection, due);
    free(due);
    keep_first(&pipeline->failure, &connection->error);
    if (connection_is_open(connection))
        error_clear(&connection->error);
}

void replies_take_all(sp_connection *connection) {
    while (!STAILQ_EMPTY(&connection->pipeline.due))
        replies_take_one(connection);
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
