// From a step's result to the caller's structs.
#ifndef CLIENT_LIB_OUTPUTS_H
#define CLIENT_LIB_OUTPUTS_H

#include "client_lib/call.h"

// Writes a call's outputs, and receives the arrays that go with its result.
sp_status outputs_deliver(sp_connection *connection, const Outputs *outputs,
                          const Wire__Result *result, double compute_ms);

#endif
