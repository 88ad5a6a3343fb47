// The blocking calls: each sends one request and waits for its reply.
#include <stdlib.h>

#include "client_lib/operations.h"
#include "client_lib/request.h"

static sp_status run(sp_connection *connection, Call *call) {
    return request_run(connection, &(Request){.calls = call, .call_count = 1});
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

sp_status sp_open(sp_connection *connection, sp_matrix matrix, const sp_options *options,
                  sp_matrix *result) {
    Call call;
    return RUN(connection, &call, build_open, matrix, options, result);
}

sp_status sp_spgemm(sp_connection *connection, sp_matrix a, sp_matrix b, const sp_options *options,
                    sp_matrix *result) {
    Call call;
    return RUN(connection, &call, build_spgemm, a, b, options, result);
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
    Call call;
    sp_status status = RUN(connection, &call, build_stop, info);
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
    if (!matrix.slot)
        return error_set(error, SP_ERROR_INVALID,
                         "only the result of a call can be released; sp_remove takes names");
    return request_run(connection, &(Request){.releases = &matrix.slot, .release_count = 1});
}

sp_status sp_remove(sp_connection *connection, const char *const *names, size_t count) {
    if (!connection)
        return SP_ERROR_INVALID;
    Error *error = connection_begin(connection);
    if (count == 0)
        return error->status;
    if (!names)
        return error_set(error, SP_ERROR_INVALID, "the argument `names` is NULL");
    if (count > REQUEST_MAX_STEPS)
        return error_set(error, SP_ERROR_LIMIT, "at most %d names can be removed at once, not %zu",
                         REQUEST_MAX_STEPS, count);
    Call *calls = calloc(count, sizeof *calls);
    if (!calls)
        return error_set(error, SP_ERROR_MEMORY, "there is no memory for a request");
    for (size_t i = 0; i < count; i++)
        build_remove(&calls[i], error, names[i]);
    sp_status status = request_run(connection, &(Request){.calls = calls, .call_count = count});
    free(calls);
    return status;
}
