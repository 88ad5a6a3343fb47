#include "server/store/derived.h"

const char *derived_kind_name(DerivedKind kind) {
#define DERIVED_NAME(constant, name, is_matrix) name,
    static const char *const names[] = {DERIVED_KINDS(DERIVED_NAME)};
    return names[kind];
}

bool derived_kind_is_matrix(DerivedKind kind) {
#define DERIVED_IS_MATRIX(constant, name, is_matrix) is_matrix,
    static const bool is_matrix[] = {DERIVED_KINDS(DERIVED_IS_MATRIX)};
    return is_matrix[kind];
}

void derived_cache_init(DerivedCache *cache) {
    pthread_mutex_init(&cache->lock, NULL);
    TAILQ_INIT(&cache->by_age);
    cache->bytes = cache->patterns = 0;
}

void *derived_get(DerivedCache *cache, Derived *place) {
    pthread_mutex_lock(&cache->lock);
    void *form = object_retain(place->form);
    if (form) {
        TAILQ_REMOVE(&cache->by_age, place, link);
        TAILQ_INSERT_TAIL(&cache->by_age, place, link);
    }
    pthread_mutex_unlock(&cache->lock);
    return form;
}

void *derived_peek(DerivedCache *cache, Derived *place, uint64_t *bytes) {
    pthread_mutex_lock(&cache->lock);
    void *form = object_retain(place->form);
    *bytes = place->charge.bytes;
    pthread_mutex_unlock(&cache->lock);
    return form;
}

void derived_put(DerivedCache *cache, Derived *place, void *form, Charge charge) {
    pthread_mutex_lock(&cache->lock);
    if (!place->form) {
        place->form = object_retain(form);
        place->charge = charge;
        cache->bytes += charge.bytes;
        TAILQ_INSERT_TAIL(&cache->by_age, place, link);
    }
    pthread_mutex_unlock(&cache->lock);
}

uint64_t derived_loose_bytes(DerivedCache *cache) {
    pthread_mutex_lock(&cache->lock);
    uint64_t bytes = cache->bytes;
    for (const Derived *place = TAILQ_FIRST(&cache->by_age); place; place = TAILQ_NEXT(place, link))
        if (((Object *)place->form)->holders > 1)
            bytes -= place->charge.bytes;
        else if (place->charge.witness && place->charge.witness->holders > 1)
            bytes -= place->charge.lent;
    pthread_mutex_unlock(&cache->lock);
    return bytes;
}

// Needs the lock. The caller releases the form after unlocking, as forms have forms of their own.
static void *detach(DerivedCache *cache, Derived *place) {
    void *form = place ? place->form : NULL;
    if (form) {
        TAILQ_REMOVE(&cache->by_age, place, link);
        cache->bytes -= place->charge.bytes;
        *place = (Derived){0};
    }
    return form;
}

void derived_drop(DerivedCache *cache, Derived *place, Stream *stream) {
    pthread_mutex_lock(&cache->lock);
    void *form = detach(cache, place);
    pthread_mutex_unlock(&cache->lock);
    object_release(form, stream);
}

bool derived_drop_oldest(DerivedCache *cache, Stream *stream) {
    pthread_mutex_lock(&cache->lock);
    Derived *place = TAILQ_FIRST(&cache->by_age);
    while (place && ((Object *)place->form)->holders > 1)
        place = TAILQ_NEXT(place, link);
    void *form = detach(cache, place);
    pthread_mutex_unlock(&cache->lock);
    object_release(form, stream);
    return form != NULL;
}
