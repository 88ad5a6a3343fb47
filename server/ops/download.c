#include <inttypes.h>
#include <sys/param.h>

#include "server/ops/arrays.h"
#include "server/ops/formats/convert.h"

// `most` is the largest number that the arrays may hold, and `asked` is 0, 32 or 64.
static uint32_t bits_for(Work *work, const Storage *is, uint32_t asked, int64_t most,
                         const char *what) {
    if (asked != 0 && asked != 32 && asked != 64)
        work_fail(work, SP_ERROR_INVALID, "%s have 32 or 64 bits, not %" PRIu32, what, asked);
    else if (asked == 32 && most > INT32_MAX)
        work_fail(work, SP_ERROR_INVALID,
                  "the %s go up to %" PRId64 ", which 32 bits cannot hold. Ask for 64", what, most);
    return asked ? asked : most > INT32_MAX ? 64 : storage_index_bits(is);
}

static void renumber(Work *work, Storage *is, const Wire__Download *wire, Wire__Layout *layout) {
    int64_t base = layout->index_base = wire->index_base;
    if (base > 1)
        work_fail(work, SP_ERROR_INVALID, "indices start at 0 or 1, not %" PRId64, base);
    int64_t side = is->format == SP_BSR || is->format == SP_BELL ? is->block : 1;
    int64_t extent =
        MAX(is->row_indices.array ? is->rows : 0, is->col_indices.array ? is->cols : 0);
    layout->index_bits =
        bits_for(work, is, wire->index_bits, (extent - 1) / side + base, "indices");
    layout->offset_bits = bits_for(work, is, wire->offset_bits,
                                   is->offsets.array ? layout->nnz + base : 0, "offsets");

    Indices *arrays[] = {[PART_OFFSETS] = &is->offsets,
                         [PART_ROWS] = &is->row_indices,
                         [PART_COLS] = &is->col_indices};
    for (Part part = 0; part < PART_VALUES; part++)
        if (arrays[part]->array)
            *arrays[part] =
                indices_as(work, *arrays[part], storage_count(is, part), -base,
                           (part == PART_OFFSETS ? layout->offset_bits : layout->index_bits) == 64);
}

void op_download(Work *work, Step *step) {
    const Matrix *matrix = convert_operand(work, &step->operands[0], step->wire->download->target);
    Wire__Layout *layout = step->reply->layout =
        step_message(work, step, &wire__layout__descriptor);
    if (work_failed(work))
        return;
    step->download = matrix->is;
    *layout = storage_layout(&matrix->is);
    if (matrix->is.format != SP_DENSE)
        renumber(work, &step->download, step->wire->download, layout);
}
