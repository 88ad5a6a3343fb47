// Calls that travel in one frame, and take effect together or not at all.
#ifndef CLIENT_LIB_REQUEST_H
#define CLIENT_LIB_REQUEST_H

#include "client_lib/call.h"

typedef struct Request {
    Call *calls;
    size_t call_count;
    uint64_t *releases; // slots to empty
    size_t release_count;
    uint64_t id; // set when it is sent
} Request;

// Sends a request and delivers its outputs, unless building one of its calls failed.
sp_status request_run(sp_connection *connection, Request *request);

#endif
