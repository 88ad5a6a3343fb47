// The bytes that pass between the event loop and the workers.
#ifndef SCHED_PARCEL_H
#define SCHED_PARCEL_H

#include <pthread.h>
#include <sys/queue.h>

#include "proto/frame.h"
#include "server/backend/backend.h"
#include "spserver.pb-c.h"

enum { PARCEL_MAX_DATA = 1 << 20 }; // arrays travel in pieces of this size

typedef enum ParcelKind {
    PARCEL_REQUEST,  // inbound: a frame's message
    PARCEL_DATA,     // a piece of a frame
    PARCEL_FAREWELL, // the last frame before the server closes the connection
    PARCEL_STOP,     // outbound and empty: once all before it is sent, the server stops
} ParcelKind;

typedef struct Parcel {
    ParcelKind kind;
    uint8_t *bytes;
    size_t size;
    uint64_t payload_bytes;  // of the frame that a request begins
    struct ParcelPool *pool; // NULL if it is from malloc
    STAILQ_ENTRY(Parcel) link;
} Parcel;

typedef STAILQ_HEAD(ParcelQueue, Parcel) ParcelQueue;

// Reused staging memory for large pieces. It is all taken at the start: that is work for the GPU's
// driver, which the event loop must not wait for.
typedef struct ParcelPool {
    pthread_mutex_t lock;
    ParcelQueue idle;
    const Backend *backend;
    uint8_t *staging;
    Parcel *parcels;
} ParcelPool;

sp_status parcel_pool_open(ParcelPool *pool, const Backend *backend, Error *error);
void parcel_pool_close(ParcelPool *pool);

// These give NULL if the host is out of memory. `pool` may be NULL.
Parcel *parcel_new(ParcelPool *pool, ParcelKind kind, size_t size);
Parcel *parcel_of_reply(const Wire__Reply *reply, uint64_t payload_bytes);
Parcel *parcel_of_error(const Error *error, uint64_t request_id, uint32_t step);

// An empty frame cancels the requests before it.
static inline bool parcel_cancels(const Parcel *parcel) {
    return parcel->kind == PARCEL_REQUEST && !parcel->size && !parcel->payload_bytes;
}

// What a parcel costs to keep, for back-pressure.
static inline size_t parcel_weight(const Parcel *parcel) {
    enum { OVERHEAD = 1024 };
    return parcel->size + OVERHEAD;
}

void parcel_free(Parcel *parcel);
void parcel_free_all(ParcelQueue *queue);

#endif
