// The public calls. Each is one request, whose reply it waits for unless a pipeline is open.
#include <stdlib.h>

#include "client_lib/operations.h"
#include "client_lib/replies.h"
#include "client_lib/request.h"

static sp_status run(sp_connection *connection, Call *call) {
    return request_run(connection, call, 1);
}

// Runs one operation. It is built even on a closed connection, because that empties its outputs.
#define RUN(connection, call, build, ...)                                                  \
    ((connection)                                                                          \
         ? (build(call, connection_begin(connection), __VA_ARGS__), run(connection, call)) \
         : SP_ERROR_INVALID)

sp_status sp_upload(sp_connection *connection, const sp_host_matrix *host,
                    const sp_options *options, sp_matrix *result) {
    Call call;
    return RUN(connection, &call, build_upload, host, options, result);
}

sp_status sp_with_values(sp_connection *connection, sp_matrix uploaded, const void *values,
                         sp_type type, int64_t count, const sp_options *options,
                         sp_matrix *result) {
    Call call;
    return RUN(connection, &call, build_with_values, uploaded, values, type, count, options,
               result);
}

sp_status sp_open(sp_connection *connection, sp_matrix matrix, const sp_options *options,
                  sp_matrix *result) {
    Call call;
    return RUN(connection, &call, build_open, matrix, options, result);
}

sp_status sp_convert(sp_connection *connection, sp_matrix matrix, const sp_options *options,
                     sp_matrix *result) {
    Call call;
    return RUN(connection, &call, build_convert, matrix, options, result);
}

sp_status sp_multiply(sp_connection *connection, sp_matrix a, sp_matrix b,
                      const sp_options *options, sp_matrix *result) {
    Call call;
    return RUN(connection, &call, build_multiply, a, b, options, result);
}

sp_status sp_spgemm(sp_connection *connection, sp_matrix a, sp_matrix b, const sp_options *options,
                    sp_matrix *result) {
    return sp_multiply(connection, a, b, options, result);
}

sp_status sp_spmm(sp_connection *connection, sp_matrix a, sp_matrix b, const sp_options *options,
                  sp_matrix *result) {
    return sp_multiply(connection, a, b, options, result);
}

sp_status sp_spmv(sp_connection *connection, sp_matrix a, sp_matrix x, const sp_options *options,
                  sp_matrix *result) {
    return sp_multiply(connection, a, x, options, result);
}

sp_status sp_prepare(sp_connection *connection, sp_matrix matrix, int64_t columns, sp_order order,
                     sp_info *info) {
    Call call;
    return RUN(connection, &call, build_prepare, matrix, columns, order, info);
}

sp_status sp_download_as(sp_connection *connection, sp_matrix matrix, sp_host_matrix *host) {
    Call call;
    return RUN(connection, &call, build_download_as, matrix, host);
}

sp_status sp_download(sp_connection *connection, sp_matrix matrix, sp_host_matrix *host) {
    Call call;
    return RUN(connection, &call, build_download, matrix, host);
}

sp_status sp_list(sp_connection *connection, sp_info **matrices, size_t *count) {
    Call call;
    return RUN(connection, &call, build_list, matrices, count);
}

sp_status sp_report(sp_connection *connection, sp_server_info *info) {
    Call call;
    return RUN(connection, &call, build_report, info);
}

sp_status sp_stop(sp_connection *connection, sp_server_info *info) {
    if (!connection)
        return SP_ERROR_INVALID;
    Error *error = connection_begin(connection);
    if (connection->pipeline.is_open)
        error_set(error, SP_ERROR_INVALID, "sp_stop cannot be part of a pipeline");
    Call call;
    build_stop(&call, error, info);
    sp_status status = run(connection, &call);
    if (status)
        return status;
    // The server frees its addresses before it closes its connections.
    channel_receive(&connection->channel, NULL, UINT64_MAX);
    channel_close(&connection->channel);
    error_set(&connection->closure, SP_ERROR_CONNECTION, "the server was stopped");
    return SP_OK;
}

sp_status sp_release(sp_connection *connection, sp_matrix matrix) {
    if (!connection)
        return SP_ERROR_INVALID;
    Error *error = connection_begin(connection);
    Pipeline *pipeline = &connection->pipeline;
    if (!matrix.slot)
        error_set(error, SP_ERROR_INVALID,
                  "only the result of a call can be released; sp_remove takes names");
    else if (pipeline->release_count == PIPELINE_MAX_RELEASES)
        request_run(connection, NULL, 0);
    if (!error->status)
        pipeline->releases[pipeline->release_count++] = matrix.slot;
    return pipeline->is_open && !error->status ? SP_OK : request_run(connection, NULL, 0);
}

sp_status sp_remove(sp_connection *connection, const char *const *names, size_t count) {
    if (!connection)
        return SP_ERROR_INVALID;
    Error *error = connection_begin(connection);
    if (count == 0)
        return error->status;
    Call *calls = NULL;
    if (!names)
        error_set(error, SP_ERROR_INVALID, "the argument `names` is NULL");
    else if (count > REQUEST_MAX_STEPS)
        error_set(error, SP_ERROR_LIMIT, "at most %d names can be removed at once, not %zu",
                  REQUEST_MAX_STEPS, count);
    else if (!(calls = calloc(count, sizeof *calls)))
        error_set(error, SP_ERROR_MEMORY, "there is no memory for a request");
    for (size_t i = 0; calls && i < count; i++)
        build_remove(&calls[i], error, names[i]);
    sp_status status = request_run(connection, calls, calls ? count : 0);
    free(calls);
    return status;
}

sp_status sp_pipeline_begin(sp_connection *connection) {
    if (!connection)
        return SP_ERROR_INVALID;
    Error *error = connection_begin(connection);
    if (connection->pipeline.is_open)
        error_set(error, SP_ERROR_INVALID, "a pipeline is already open");
    if (!error->status)
        connection->pipeline.is_open = true;
    return error->status;
}

sp_status sp_pipeline_end(sp_connection *connection) {
    if (!connection)
        return SP_ERROR_INVALID;
    Error *error = connection_begin(connection);
    if (!connection->pipeline.is_open)
        return error_set(error, SP_ERROR_INVALID, "no pipeline is open");
    connection->pipeline.is_open = false;
    return connection->pipeline.release_count ? request_run(connection, NULL, 0)
                                              : replies_settle(connection);
}
