// The only way to device memory and arithmetic. On the CPU backend the device is the host.
#ifndef BACKEND_BACKEND_H
#define BACKEND_BACKEND_H

#include "server/backend/dense_products.h"
#include "server/backend/maps.h"
#include "server/backend/sparse_products.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { STREAM_MAX_MARKS = 64 }; // marks that may be outstanding on one stream

typedef struct Backend {
    const char *name;
    char device[128];
    int ordinal;
    uint64_t free_bytes; // when it was opened

    Stream *(*stream_open)(const struct Backend *backend, Error *error);
    void (*stream_close)(Stream *stream);

    // Both are in stream order. A failed allocation gives NULL.
    void *(*allocate)(Stream *stream, size_t bytes);
    void (*release)(Stream *stream, void *data);
    // Host memory that copies to and from the device at full speed.
    void *(*allocate_staging)(const struct Backend *backend, size_t bytes);
    void (*release_staging)(void *data);

    void (*copy)(Task *task, void *to, const void *from, size_t bytes); // either side may be host
    void (*fill)(Task *task, void *to, int byte, size_t bytes);
    void (*wait)(Task *task);
    int (*mark)(Task *task);               // a point in the stream
    bool (*reached)(Task *task, int mark); // true on a failure too

    void (*map)(Task *task, Map map, int64_t count, const void *arguments);
    // to[i] = from[0] + ... + from[i - 1]. `to` is at least as wide, and may be the same array.
    void (*scan)(Task *task, Indices to, Indices from, int64_t count);
    // Sorts by the low `bits` of keys[0], stably, moving payload[0] along. All have one width. The
    // second array of each pair is spare. Gives which of the two holds the result.
    int (*sort)(Task *task, const Indices keys[2], const Indices payload[2], int64_t count,
                int bits);

    const SparseProducts *sparse;
    const DenseProducts *dense;
} Backend;

// `name` is "auto", "cuda" or "cpu".
sp_status backend_open(Backend *backend, const char *name, int ordinal, Error *error);

void cpu_backend_open(Backend *backend);
// Fails with SP_ERROR_NOT_FOUND if the machine has no GPU, and otherwise with SP_ERROR_DEVICE.
sp_status cuda_backend_open(Backend *backend, int ordinal, Error *error);

#ifdef __cplusplus
}
#endif
#endif
