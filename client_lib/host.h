// Downloaded arrays.
#ifndef CLIENT_LIB_HOST_H
#define CLIENT_LIB_HOST_H

#include "client_lib/connection.h"

// Receives a layout's arrays into wanted->values, or else into new memory, with wanted->leading.
// If they do not fit it drops them, so that the connection stays in step, and leaves *host alone.
sp_status host_receive(sp_connection *connection, const Wire__Layout *sent,
                       const sp_host_matrix *wanted, sp_host_matrix *host);

#endif
