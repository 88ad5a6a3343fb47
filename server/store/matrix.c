#include "server/store/matrix.h"

#include <stdlib.h>

Array *matrix_array(const Matrix *matrix, Part part) {
    const Storage *is = &matrix->is;
    Array *arrays[PART_COUNT] = {[PART_OFFSETS] = is->offsets.array,
                                 [PART_ROWS] = is->row_indices.array,
                                 [PART_COLS] = is->col_indices.array,
                                 [PART_VALUES] = is->values.array};
    return arrays[part];
}

static void drop_forms(DerivedCache *cache, Derived places[], Stream *stream) {
    for (int kind = 0; kind < DERIVED_KIND_COUNT; kind++)
        derived_drop(cache, &places[kind], stream);
}

static void destroy_pattern(void *object, Stream *stream) {
    Pattern *pattern = object;
    drop_forms(pattern->cache, pattern->derived, stream);
    free(pattern);
}

static Pattern *pattern_new(DerivedCache *cache) {
    Pattern *pattern = malloc(sizeof *pattern);
    if (pattern)
        *pattern =
            (Pattern){.object = {1, destroy_pattern}, .cache = cache, .id = ++cache->patterns};
    return pattern;
}

static void destroy_matrix(void *object, Stream *stream) {
    Matrix *matrix = object;
    drop_forms(matrix->pattern->cache, matrix->derived, stream);
    object_release(matrix->pattern, stream);
    for (Part part = 0; part < PART_COUNT; part++)
        object_release(matrix_array(matrix, part), stream);
    free(matrix);
}

Matrix *matrix_new(const Storage *storage, Pattern *pattern) {
    Matrix *matrix = malloc(sizeof *matrix);
    if (matrix)
        pattern =
            pattern ? object_retain(pattern) : pattern_new(&storage->values.array->memory->derived);
    if (!matrix || !pattern) {
        free(matrix);
        return NULL;
    }
    *matrix = (Matrix){.object = {1, destroy_matrix}, .is = *storage, .pattern = pattern};
    for (Part part = 0; part < PART_COUNT; part++)
        object_retain(matrix_array(matrix, part));
    return matrix;
}

static bool has_array(const Matrix *matrix, const Array *array) {
    for (Part part = 0; part < PART_COUNT; part++)
        if (matrix_array(matrix, part) == array)
            return true;
    return false;
}

uint64_t matrix_bytes(const Matrix *matrix) {
    uint64_t bytes = 0;
    for (Part part = 0; part < PART_COUNT; part++)
        bytes += matrix_array(matrix, part) ? matrix_array(matrix, part)->bytes : 0;
    return bytes;
}

uint64_t matrix_charge_beyond(const Matrix *matrix, const Matrix *other) {
    uint64_t bytes = 0;
    for (Part part = 0; part < PART_COUNT; part++) {
        const Array *array = matrix_array(matrix, part);
        if (array && !has_array(other, array))
            bytes += memory_charge(array->bytes);
    }
    return bytes;
}
