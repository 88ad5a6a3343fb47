// Derived forms: a cache of things computed from immutable matrices, dropped oldest first.
#ifndef STORE_DERIVED_H
#define STORE_DERIVED_H

#include <pthread.h>
#include <sys/queue.h>

#include "server/store/object.h"

// X(constant, name, is a matrix)
#define DERIVED_KINDS(X)                               \
    X(CSR, "csr", true)                                \
    X(TRANSPOSE, "transpose", true)                    \
    X(TRANSPOSED_BLOCKS, "transposed-blocks", true)    \
    X(F32, "f32", true)                                \
    X(F64, "f64", true)                                \
    X(C64, "c64", true)                                \
    X(C128, "c128", true)                              \
    X(VECTOR_LAYOUT, "layout", false)                  \
    X(MATRIX_LAYOUT, "layout", false)                  \
    X(TRANSPOSED_PATTERN, "transposed-pattern", false) \
    X(PLAN, "plan", false)                             \
    X(SECOND_PLAN, "plan", false)

#define DERIVED_CONSTANT(constant, ...) DERIVED_##constant,
typedef enum DerivedKind { DERIVED_KINDS(DERIVED_CONSTANT) DERIVED_KIND_COUNT } DerivedKind;
#undef DERIVED_CONSTANT

// What dropping a form would free. It may lend arrays to a user's matrix: while anything else holds
// `witness`, `lent` of the bytes would stay.
typedef struct Charge {
    uint64_t bytes, lent;
    const Object *witness;
} Charge;

// A place for one form, inside the object that it is derived from. The cache's lock guards it.
typedef struct Derived {
    void *form; // an Object, or NULL
    Charge charge;
    TAILQ_ENTRY(Derived) link;
} Derived;

typedef struct DerivedCache {
    pthread_mutex_t lock;
    TAILQ_HEAD(, Derived) by_age;
    atomic_uint_least64_t bytes;    // the lent ones too
    atomic_uint_least64_t patterns; // made so far
} DerivedCache;

const char *derived_kind_name(DerivedKind kind);
bool derived_kind_is_matrix(DerivedKind kind);

void derived_cache_init(DerivedCache *cache);

// Gives the form, retained, or NULL.
void *derived_get(DerivedCache *cache, Derived *place);

// The same, with its size, and without counting as a use.
void *derived_peek(DerivedCache *cache, Derived *place, uint64_t *bytes);

// Caches a form whose computation is complete, unless another thread has got there first.
void derived_put(DerivedCache *cache, Derived *place, void *form, Charge charge);

// What dropping every form that no job is using would free. This looks at each of them.
uint64_t derived_loose_bytes(DerivedCache *cache);

void derived_drop(DerivedCache *cache, Derived *place, Stream *stream);

// Drops the oldest form that no job is using; false if there is none.
bool derived_drop_oldest(DerivedCache *cache, Stream *stream);

#endif
