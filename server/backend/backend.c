#include "server/backend/backend.h"

#include <string.h>

#ifndef SP_HAVE_CUDA
sp_status cuda_backend_open(Backend *backend, int ordinal, Error *error) {
    (void)backend, (void)ordinal;
    return error_set(error, SP_ERROR_NOT_FOUND, "this spserver was built without the CUDA toolkit");
}
#endif

sp_status backend_open(Backend *backend, const char *name, int ordinal, Error *error) {
    if (strcmp(name, "cpu") != 0) {
        sp_status status = cuda_backend_open(backend, ordinal, error);
        if (status != SP_ERROR_NOT_FOUND || strcmp(name, "auto") != 0)
            return status;
        error_clear(error);
    }
    cpu_backend_open(backend);
    return SP_OK;
}
