#include "client_lib/host_layout.h"

#include "client_lib/reserved.h"
#include "proto/size.h"

static void fill_layout(const sp_host_matrix *host, Wire__Layout *layout) {
    wire__layout__init(layout);
    layout->format = (Wire__Format)host->format;
    layout->type = (Wire__Type)host->type;
    layout->rows = host->rows;
    layout->cols = host->cols;
    layout->nnz = host->nnz;
    layout->offset_bits = host->offset_bits;
    layout->index_bits = host->index_bits;
    layout->index_base = host->base;
    layout->symmetry = (Wire__Symmetry)host->symmetry;
    layout->order = (Wire__Order)host->order;
    layout->leading = host->leading;
    layout->block = host->block;
    layout->ell_cols = host->ell_cols;
}

sp_status host_describe(const sp_host_matrix *host, Wire__Layout *layout,
                        struct iovec arrays[PART_COUNT], Error *error) {
    const struct {
        const char *name;
        const void *data;
    } parts[PART_COUNT] = {
        [PART_OFFSETS] = {"offsets", host->offsets},
        [PART_ROWS] = {"row_indices", host->row_indices},
        [PART_COLS] = {"col_indices", host->col_indices},
        [PART_VALUES] = {"values", host->values},
    };
    uint64_t bytes[PART_COUNT];
    fill_layout(host, layout);
    if (CHECK_RESERVED(sp_host_matrix, host, error) || layout_measure(layout, bytes, error))
        return error->status;
    for (int part = 0; part < PART_COUNT; part++) {
        if (bytes[part] && !parts[part].data)
            return error_set(error, SP_ERROR_INVALID, "sp_host_matrix.%s is NULL, but must hold %s",
                             parts[part].name, size_text(bytes[part]).text);
        arrays[part] = (struct iovec){(void *)parts[part].data, bytes[part]};
    }
    return SP_OK;
}

static int bits_or_default(const Wire__Layout *layout, uint32_t bits) {
    return bits || (sp_format)layout->format == SP_DENSE ? (int)bits : 32;
}

sp_host_matrix host_of_layout(const Wire__Layout *layout, void *const arrays[PART_COUNT]) {
    return (sp_host_matrix){
        .format = (sp_format)layout->format,
        .type = (sp_type)layout->type,
        .rows = layout->rows,
        .cols = layout->cols,
        .nnz = layout->nnz,
        .offsets = arrays[PART_OFFSETS],
        .row_indices = arrays[PART_ROWS],
        .col_indices = arrays[PART_COLS],
        .values = arrays[PART_VALUES],
        .offset_bits = bits_or_default(layout, layout->offset_bits),
        .index_bits = bits_or_default(layout, layout->index_bits),
        .base = (int)layout->index_base,
        .symmetry = (sp_symmetry)layout->symmetry,
        .order = (sp_order)layout->order,
        .leading = layout->leading,
        .block = layout->block,
        .ell_cols = layout->ell_cols,
    };
}
