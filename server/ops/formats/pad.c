// From CSR to BSR, Blocked-ELL and Sliced-ELL. Each is measured before it is allocated.
#include <inttypes.h>
#include <stdio.h>

#include "proto/size.h"
#include "server/ops/arrays.h"
#include "server/ops/formats/compressed.h"
#include "server/ops/formats/padded.h"

enum { DEFAULT_SLICE = 32 };

// A padded matrix that has no arrays yet.
typedef struct Outline {
    Storage is;
    Indices offsets;      // without Blocked-ELL's padding
    Indices heads_before; // for blocks
} Outline;

static Outline outline_new(const Csr *csr, sp_format format, int64_t block) {
    return (Outline){.is = {.format = format,
                            .rows = csr->rows,
                            .cols = csr->cols,
                            .nnz = csr->nnz,
                            .block = block,
                            .values.type = csr->values.type}};
}

static void outline_set_slots(Outline *outline, uint64_t slots) {
    Storage *is = &outline->is;
    is->slots = slots < INT64_MAX ? (int64_t)slots : INT64_MAX;
    is->col_indices.wide = needs_wide(is->rows, is->cols, is->slots);
}

static void outline_drop(Work *work, const Outline *outline) {
    work_drop(work, outline->offsets.array);
    work_drop(work, outline->heads_before.array);
}

static Outline outline_blocks(Work *work, const Csr *csr, Indices row, sp_format format,
                              int64_t block) {
    Outline outline = outline_new(csr, format, block);
    int64_t groups = padded_view(&outline.is).groups;
    Indices heads = outline.heads_before = work_indices(work, csr->nnz + 1, csr->offsets.wide);
    WORK_MAP(work, mark_block_heads, csr->nnz + 1, heads, *csr, row, block);
    work_scan(work, heads, heads, csr->nnz + 1);

    Indices widest = {0};
    if (format == SP_BELL) {
        widest = work_indices(work, 1, true);
        work_fill(work, widest.array, 0);
    }
    outline.offsets = work_indices(work, groups + 1, csr->offsets.wide);
    WORK_MAP(work, count_group_blocks, groups + 1, outline.offsets, widest.data, *csr, heads,
             block);
    int64_t width = format == SP_BELL ? work_read_index(work, widest, 0) : 0;
    outline.is.ell_cols = width * block;
    outline_set_slots(&outline, format == SP_BELL
                                    ? size_times(groups, width)
                                    : (uint64_t)work_read_index(work, outline.offsets, groups));
    work_drop(work, widest.array);
    return outline;
}

// Multiplies the side by whichever small prime saves the most bytes, for as long as one does.
static int64_t smallest_block(Work *work, const Csr *csr, Indices row, sp_format format) {
    static const int64_t factors[] = {1, 2, 3, 5, 7};
    enum { FACTORS = sizeof factors / sizeof *factors };
    int64_t best = 1;
    uint64_t least = UINT64_MAX;
    for (int64_t from = 0; from != best && csr->nnz;) {
        int first = from != 0;
        from = best;
        for (int i = first; i < FACTORS && from * factors[i] <= BLOCK_MAX; i++) {
            Outline outline = outline_blocks(work, csr, row, format, from * factors[i]);
            outline_drop(work, &outline);
            if (!work_failed(work) && storage_bytes(&outline.is) < least) {
                least = storage_bytes(&outline.is);
                best = outline.is.block;
            }
        }
    }
    return best;
}

static Outline outline_slices(Work *work, const Csr *csr, int64_t block) {
    Outline outline = outline_new(csr, SP_SELL, block);
    int64_t groups = padded_view(&outline.is).groups;
    outline.offsets = work_indices(work, groups + 1, true);
    work_fill(work, outline.offsets.array, 0);
    WORK_MAP(work, measure_slices, csr->rows, outline.offsets.data, csr->offsets, block);
    work_scan(work, outline.offsets, outline.offsets, groups + 1);
    outline_set_slots(&outline, work_read_index(work, outline.offsets, groups));
    return outline;
}

// All padding and zeros.
static Storage allocate(Work *work, const Outline *outline) {
    Storage is = outline->is;
    char what[80];
    snprintf(what, sizeof what, "as %s with a block of %" PRId64 ", the matrix",
             sp_format_name(is.format), is.block);
    if (!work_failed(work) && storage_bytes(&is) > memory_available_at_most(work->memory))
        work_refuse(work, storage_bytes(&is), what, "Use a smaller block or another format");
    bool wide = is.col_indices.wide;
    if (is.format != SP_BELL)
        is.offsets = indices_as(work, outline->offsets, storage_count(&is, PART_OFFSETS), 0, wide);
    is.col_indices = work_indices(work, is.slots, wide);
    is.values = work_values(work, storage_count(&is, PART_VALUES), is.values.type);
    if (is.format != SP_BSR)
        work_fill(work, is.col_indices.array, PADDING);
    if (storage_count(&is, PART_VALUES) != is.nnz)
        work_fill(work, is.values.array, 0);
    return is;
}

Storage csr_to_padded(Work *work, const Csr *csr, sp_format format, int64_t block) {
    Indices row = csr_entry_rows(work, csr);
    if (!block)
        block = format == SP_SELL ? DEFAULT_SLICE : smallest_block(work, csr, row, format);
    Outline outline = format == SP_SELL ? outline_slices(work, csr, block)
                                        : outline_blocks(work, csr, row, format, block);
    Storage is = allocate(work, &outline);
    Padded to = padded_view(&is);
    if (format == SP_SELL) {
        WORK_MAP(work, fill_slices, csr->nnz, to, is.values, *csr, row);
    } else {
        WORK_MAP(work, place_blocks, csr->nnz, to, *csr, row, outline.heads_before);
        WORK_MAP(work, fill_blocks, csr->nnz, to, is.values, outline.offsets, *csr, row);
        is.nnz = padded_count_entries(work, &is);
    }
    work_drop(work, outline.heads_before.array);
    work_drop(work, row.array);
    return is;
}
