// References to matrices on the server.
#include "client_lib/spclient.h"

sp_matrix sp_by_name(const char *name) {
    return (sp_matrix){.name = name};
}

sp_matrix sp_by_handle(uint64_t handle) {
    return (sp_matrix){.handle = handle};
}

sp_matrix sp_transposed(sp_matrix matrix) {
    matrix.op ^= SP_TRANSPOSED;
    return matrix;
}

sp_matrix sp_adjoint(sp_matrix matrix) {
    matrix.op ^= SP_ADJOINT;
    return matrix;
}
