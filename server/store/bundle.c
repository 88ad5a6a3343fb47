#include "server/store/bundle.h"

#include <stdlib.h>

static void destroy_bundle(void *object, Stream *stream) {
    Bundle *bundle = object;
    for (size_t i = 0; i < bundle->count; i++)
        object_release(bundle->arrays[i], stream);
    free(bundle->arrays);
    free(bundle);
}

Bundle *bundle_new(void) {
    Bundle *bundle = malloc(sizeof *bundle);
    if (bundle)
        *bundle = (Bundle){.object = {1, destroy_bundle}};
    return bundle;
}

bool bundle_add(Bundle *bundle, Array *array) {
    Array **arrays = reallocarray(bundle->arrays, bundle->count + 1, sizeof(Array *));
    if (!arrays)
        return false;
    bundle->arrays = arrays;
    arrays[bundle->count++] = object_retain(array);
    bundle->bytes += memory_charge(array->bytes);
    return true;
}
