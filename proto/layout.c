#include "proto/layout.h"

#include <inttypes.h>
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
    if (layout->symmetry)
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

static void check_sparse(const Wire__Layout *layout, Error *error) {
    sp_format format = (sp_format)layout->format;
    const char *symmetry = sp_symmetry_name((sp_symmetry)layout->symmetry);
    if (layout->nnz < 0)
        error_set(error, SP_ERROR_INVALID, "a matrix cannot have %" PRId64 " entries", layout->nnz);
    else if (layout->index_base > 1)
        error_set(error, SP_ERROR_INVALID, "indices start at 0 or 1, not %" PRIu32,
                  layout->index_base);
    else if (!symmetry)
        error_set(error, SP_ERROR_INVALID, "%d is not a symmetry", (int)layout->symmetry);
    else if (layout->symmetry && format_is_padded(format))
        error_set(error, SP_ERROR_INVALID, "a %s matrix is sent whole, not as one triangle",
                  sp_format_name(format));
    else if (layout->symmetry && layout->rows != layout->cols)
        error_set(error, SP_ERROR_SHAPE, "a %s matrix must be square, not %" PRId64 " x %" PRId64,
                  symmetry, layout->rows, layout->cols);
    else if (format_is_padded(format) && !block_check(layout->block, error) && format == SP_BELL &&
             (layout->ell_cols < 0 || layout->ell_cols % layout->block))
        error_set(error, SP_ERROR_INVALID,
                  "ell_cols is %" PRId64 ", but must be a multiple of the block, %" PRId64,
                  layout->ell_cols, layout->block);
}

sp_status block_check(int64_t block, Error *error) {
    if (block < 1 || block > BLOCK_MAX)
        error_set(error, SP_ERROR_INVALID, "a block or a slice has 1 to %d rows, not %" PRId64,
                  BLOCK_MAX, block);
    return error->status;
}

void layout_count(const Wire__Layout *layout, uint64_t counts[PART_COUNT]) {
    sp_format format = (sp_format)layout->format;
    int64_t block = format_is_padded(format) ? layout->block : 1;
    uint64_t groups = ((format == SP_CSC ? layout->cols : layout->rows) + block - 1) / block;
    uint64_t indices =
        format == SP_BELL ? size_times(groups, layout->ell_cols / block) : (uint64_t)layout->nnz;
    counts[PART_OFFSETS] = format == SP_COO || format == SP_BELL ? 0 : groups + 1;
    counts[PART_ROWS] = format == SP_COO || format == SP_CSC ? indices : 0;
    counts[PART_COLS] = format == SP_CSC ? 0 : indices;
    counts[PART_VALUES] = size_times(indices, format == SP_SELL ? 1 : block * block);
}

static void measure_sparse(const Wire__Layout *layout, uint64_t bytes[], Error *error) {
    check_sparse(layout, error);
    if (error->status)
        return;
    layout_count(layout, bytes);
    bytes[PART_OFFSETS] = size_times(bytes[PART_OFFSETS], index_size(layout->offset_bits, error));
    bytes[PART_ROWS] = size_times(bytes[PART_ROWS], index_size(layout->index_bits, error));
    bytes[PART_COLS] = size_times(bytes[PART_COLS], index_size(layout->index_bits, error));
    bytes[PART_VALUES] = size_times(bytes[PART_VALUES], sp_type_size((sp_type)layout->type));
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
    if (layout->order && !sp_order_name((sp_order)layout->order))
        return error_set(error, SP_ERROR_INVALID, "%d is not an order", (int)layout->order);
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
