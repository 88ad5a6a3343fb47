// Host matrices as the layouts and arrays of the wire, and back. libspfile checks its input with
// it.
#ifndef CLIENT_LIB_HOST_LAYOUT_H
#define CLIENT_LIB_HOST_LAYOUT_H

#include <sys/uio.h>

#include "client_lib/spclient.h"
#include "proto/layout.h"

// Checks and describes a host matrix, and points at its arrays without copying them.
sp_status host_describe(const sp_host_matrix *host, Wire__Layout *layout,
                        struct iovec arrays[PART_COUNT], Error *error);

sp_host_matrix host_of_layout(const Wire__Layout *layout, void *const arrays[PART_COUNT]);

#endif
