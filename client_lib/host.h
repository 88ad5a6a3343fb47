// Host matrices to and from the layouts and arrays of the wire.
#ifndef CLIENT_LIB_HOST_H
#define CLIENT_LIB_HOST_H

#include "client_lib/connection.h"
#include "proto/layout.h"

// Describes a host matrix, and points at its arrays without copying them.
sp_status host_describe(const sp_host_matrix *host, Wire__Layout *layout,
                        struct iovec arrays[PART_COUNT], Error *error);

// Receives a layout's arrays into new memory. Without the memory it drops them, so that the
// connection stays in step.
sp_status host_receive(sp_connection *connection, const Wire__Layout *layout, sp_host_matrix *host);

#endif
