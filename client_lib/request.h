// Calls that travel in one frame, and take effect together or not at all.
#ifndef CLIENT_LIB_REQUEST_H
#define CLIENT_LIB_REQUEST_H

#include "client_lib/call.h"

// Sends the calls and the releases that have gathered, unless the present call has already failed.
// Outside a pipeline it then waits for every reply, and gives the first failure.
sp_status request_run(sp_connection *connection, Call *calls, size_t count);

#endif
