// The replies that a connection is due, from the socket to the caller's outputs.
#ifndef CLIENT_LIB_REPLIES_H
#define CLIENT_LIB_REPLIES_H

#include "client_lib/call.h"

// What outlives the calls of a request. It comes from malloc.
typedef struct Due {
    STAILQ_ENTRY(Due) link;
    uint64_t id;
    size_t call_count;
    Outputs outputs[];
} Due;

// Takes over `due`, whose request has been sent.
void replies_expect(sp_connection *connection, Due *due);

// These wait for the oldest reply, or for all, and deliver the outputs. A failure goes to the
// pipeline; it is the present call's too only if the connection is lost. At a timeout every reply
// that is due becomes late, and the first gives false. The second does not wait for late ones
// alone.
bool replies_take_one(sp_connection *connection);
void replies_take_all(sp_connection *connection);

// Gives the present call's failure to the pipeline as well, behind those of earlier calls.
void replies_add_failure(sp_connection *connection);

// Takes all replies, and makes the pipeline's first failure the present call's.
sp_status replies_settle(sp_connection *connection);

#endif
