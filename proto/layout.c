#include "proto/layout.h"

#include <inttypes.h>
#include <stdbool.h>
#include <string.h>

#include "proto/frame.h"
#include "proto/size.h"

#define DIMENSION_MAX (INT64_C(1) << 62)

static int64_t line_length(const Wire__Layout *layout) {
    return (sp_order)layout->order == SP_COL_ORDER ? layout->rows : layout->cols;
}

int64_t layout_leading(const Wire__Layout *layout) {
    return layout->leading ? layout->leading : line_length(layout);
}

static void measure_dense(const Wire__Layout *layout, uint64_t bytes[], Error *error) {
    int64_t length = line_length(layout), lines = layout->rows - length + layout->cols;
    if (layout->order && !sp_order_name((sp_order)layout->order))
        error_set(error, SP_ERROR_INVALID, "%d is not an order", (int)layout->order);
    else if (layout->symmetry)
        error_set(error, SP_ERROR_INVALID, "a dense matrix is sent whole, not as one triangle");
    else if (layout_leading(layout) < length)
        error_set(error, SP_ERROR_INVALID,
                  "the leading dimension is %" PRId64 ", but must be at least %" PRId64,
                  layout->leading, length);
    else if (lines && length)
        bytes[PART_VALUES] =
            size_times(size_plus(size_times(lines - 1, layout_leading(layout)), length),
                       sp_type_size((sp_type)layout->type));
}

static size_t index_size(uint32_t bits, Error *error) {
    if (bits != 0 && bits != 32 && bits != 64)
        error_set(error, SP_ERROR_INVALID, "offsets and indices have 32 or 64 bits, not %" PRIu32,
                  bits);
    return bits == 64 ? sizeof(int64_t) : sizeof(int32_t);
}

static void measure_sparse(const Wire__Layout *layout, uint64_t bytes[], Error *error) {
    const char *symmetry = sp_symmetry_name((sp_symmetry)layout->symmetry);
    if (layout->nnz < 0)
        error_set(error, SP_ERROR_INVALID, "a matrix cannot have %" PRId64 " entries", layout->nnz);
    else if (layout->index_base > 1)
        error_set(error, SP_ERROR_INVALID, "indices start at 0 or 1, not %" PRIu32,
                  layout->index_base);
    else if (!symmetry)
        error_set(error, SP_ERROR_INVALID, "%d is not a symmetry", (int)layout->symmetry);
    else if (layout->symmetry && layout->rows != layout->cols)
        error_set(error, SP_ERROR_SHAPE, "a %s matrix must be square, not %" PRId64 " x %" PRId64,
                  symmetry, layout->rows, layout->cols);

    bytes[PART_COLS] = size_times(layout->nnz, index_size(layout->index_bits, error));
    bytes[PART_VALUES] = size_times(layout->nnz, sp_type_size((sp_type)layout->type));
    if ((sp_format)layout->format == SP_COO)
        bytes[PART_ROWS] = bytes[PART_COLS];
    else
        bytes[PART_OFFSETS] = size_times(layout->rows + 1, index_size(layout->offset_bits, error));
}

static bool is_dimension(int64_t n) {
    return n >= 0 && n <= DIMENSION_MAX;
}

sp_status layout_measure(const Wire__Layout *layout, uint64_t bytes[PART_COUNT], Error *error) {
    memset(bytes, 0, PART_COUNT * sizeof *bytes);
    if (!layout)
        return error_set(error, SP_ERROR_INVALID, "the arrays have no layout");
    if (!sp_format_name((sp_format)layout->format))
        return error_set(error, SP_ERROR_INVALID, "the arrays need a format, and %d is none",
                         (int)layout->format);
    if (!sp_type_name((sp_type)layout->type))
        return error_set(error, SP_ERROR_INVALID, "the values need a type, and %d is none",
                         (int)layout->type);
    if (!is_dimension(layout->rows) || !is_dimension(layout->cols))
        return error_set(error, SP_ERROR_INVALID,
                         "a matrix cannot be %" PRId64 " x %" PRId64 ": each side is 0 to 2^62",
                         layout->rows, layout->cols);

    if ((sp_format)layout->format == SP_DENSE)
        measure_dense(layout, bytes, error);
    else
        measure_sparse(layout, bytes, error);

    uint64_t total = 0;
    for (int part = 0; part < PART_COUNT; part++)
        total = size_plus(total, bytes[part]);
    if (total > PAYLOAD_MAX_BYTES)
        error_set(error, SP_ERROR_LIMIT, "the arrays would take %s, and a frame carries at most %s",
                  size_text(total).text, size_text(PAYLOAD_MAX_BYTES).text);
    return error->status;
}
