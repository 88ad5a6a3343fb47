#include "server/sched/parcel.h"

#include <stdlib.h>

enum { POOL_PARCELS = 48, POOL_MIN_BYTES = PARCEL_MAX_DATA / 16 };

sp_status parcel_pool_open(ParcelPool *pool, const Backend *backend, Error *error) {
    *pool = (ParcelPool){.lock = PTHREAD_MUTEX_INITIALIZER, .backend = backend};
    STAILQ_INIT(&pool->idle);
    pool->staging = backend->allocate_staging(backend, (size_t)POOL_PARCELS * PARCEL_MAX_DATA);
    pool->parcels = calloc(POOL_PARCELS, sizeof *pool->parcels);
    if (!pool->staging || !pool->parcels)
        return error_no_host_memory(error);
    for (size_t i = 0; i < POOL_PARCELS; i++) {
        pool->parcels[i] = (Parcel){.bytes = pool->staging + i * PARCEL_MAX_DATA, .pool = pool};
        parcel_free(&pool->parcels[i]);
    }
    return SP_OK;
}

void parcel_pool_close(ParcelPool *pool) {
    if (pool->staging)
        pool->backend->release_staging(pool->staging);
    free(pool->parcels);
}

static Parcel *take_idle(ParcelPool *pool) {
    pthread_mutex_lock(&pool->lock);
    Parcel *parcel = STAILQ_FIRST(&pool->idle);
    if (parcel)
        STAILQ_REMOVE_HEAD(&pool->idle, link);
    pthread_mutex_unlock(&pool->lock);
    return parcel;
}

Parcel *parcel_new(ParcelPool *pool, ParcelKind kind, size_t size) {
    Parcel *parcel =
        pool && size >= POOL_MIN_BYTES && size <= PARCEL_MAX_DATA ? take_idle(pool) : NULL;
    if (!parcel) {
        if (!(parcel = malloc(sizeof *parcel + size)))
            return NULL;
        *parcel = (Parcel){.bytes = (uint8_t *)(parcel + 1)};
    }
    parcel->kind = kind;
    parcel->size = size;
    return parcel;
}

Parcel *parcel_of_reply(const Wire__Reply *reply, uint64_t payload_bytes) {
    Parcel *parcel = parcel_new(NULL, PARCEL_DATA, frame_size(&reply->base));
    if (parcel)
        frame_pack(&reply->base, payload_bytes, parcel->bytes);
    return parcel;
}

Parcel *parcel_of_error(const Error *error, uint64_t request_id, uint32_t step) {
    Wire__Error wire = WIRE__ERROR__INIT;
    wire.status = (Wire__Status)error->status;
    wire.message = (char *)error->message;
    wire.entry = error->entry;
    wire.step = step;
    Wire__Reply reply = WIRE__REPLY__INIT;
    reply.id = request_id;
    reply.error = &wire;
    return parcel_of_reply(&reply, 0);
}

void parcel_free(Parcel *parcel) {
    if (!parcel || !parcel->pool) {
        free(parcel);
        return;
    }
    pthread_mutex_lock(&parcel->pool->lock);
    STAILQ_INSERT_HEAD(&parcel->pool->idle, parcel, link); // the warmest goes out first
    pthread_mutex_unlock(&parcel->pool->lock);
}

void parcel_free_all(ParcelQueue *queue) {
    for (Parcel *parcel = STAILQ_FIRST(queue), *next; parcel; parcel = next) {
        next = STAILQ_NEXT(parcel, link);
        parcel_free(parcel);
    }
    STAILQ_INIT(queue);
}
