#include "server/store/matrix.h"

#include <limits.h>
#include <stdlib.h>

#include "proto/size.h"

Wire__Layout storage_layout(const Storage *storage) {
    Wire__Layout layout = WIRE__LAYOUT__INIT;
    layout.format = (Wire__Format)storage->format;
    layout.type = (Wire__Type)storage->values.type;
    layout.rows = storage->rows;
    layout.cols = storage->cols;
    layout.nnz = format_is_padded(storage->format) ? storage->slots : storage->nnz;
    layout.offset_bits = layout.index_bits = storage_index_bits(storage);
    layout.order = (Wire__Order)storage->order;
    layout.block = storage->block;
    layout.ell_cols = storage->ell_cols;
    return layout;
}

int64_t storage_count(const Storage *storage, Part part) {
    uint64_t counts[PART_COUNT] = {[PART_VALUES] = size_times(storage->rows, storage->cols)};
    Wire__Layout layout = storage_layout(storage);
    if (storage->format != SP_DENSE)
        layout_count(&layout, counts);
    return counts[part] < INT64_MAX ? (int64_t)counts[part] : INT64_MAX;
}

uint64_t storage_bytes(const Storage *storage) {
    uint64_t bytes =
        size_times(storage_count(storage, PART_VALUES), sp_type_size(storage->values.type));
    for (Part part = 0; part < PART_VALUES; part++)
        bytes = size_plus(bytes, size_times(storage_count(storage, part),
                                            storage_index_bits(storage) / CHAR_BIT));
    return bytes;
}

Array *storage_array(const Storage *storage, Part part) {
    Array *arrays[PART_COUNT] = {[PART_OFFSETS] = storage->offsets.array,
                                 [PART_ROWS] = storage->row_indices.array,
                                 [PART_COLS] = storage->col_indices.array,
                                 [PART_VALUES] = storage->values.array};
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
        object_release(storage_array(&matrix->is, part), stream);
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
        object_retain(storage_array(&matrix->is, part));
    return matrix;
}

static bool has_array(const Matrix *matrix, const Array *array) {
    for (Part part = 0; part < PART_COUNT; part++)
        if (storage_array(&matrix->is, part) == array)
            return true;
    return false;
}

uint64_t matrix_charge_beyond(const Matrix *matrix, const Matrix *other) {
    uint64_t bytes = 0;
    for (Part part = 0; part < PART_COUNT; part++) {
        const Array *array = storage_array(&matrix->is, part);
        if (array && !(other && has_array(other, array)))
            bytes += memory_charge(array->bytes);
    }
    return bytes;
}
