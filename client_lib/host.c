#include "client_lib/host.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "proto/size.h"

enum { HUGE_PAGE_BYTES = 2 << 20 };

void sp_host_free(sp_host_matrix *host) {
    if (!host)
        return;
    free((void *)host->offsets);
    free((void *)host->row_indices);
    free((void *)host->col_indices);
    free((void *)host->values);
    *host = (sp_host_matrix){0};
}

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

// Faulting in small pages would take longer than receiving what goes in them.
static void *allocate_array(size_t bytes) {
    if (bytes < HUGE_PAGE_BYTES)
        return malloc(bytes);
    void *array;
    if (posix_memalign(&array, HUGE_PAGE_BYTES, bytes) != 0)
        return NULL;
    madvise(array, bytes, MADV_HUGEPAGE);
    return array;
}

// Allocates all of the arrays or none.
static bool allocate_arrays(const uint64_t bytes[PART_COUNT], void *arrays[PART_COUNT]) {
    bool complete = true;
    for (int part = 0; part < PART_COUNT; part++) {
        arrays[part] = bytes[part] ? allocate_array(bytes[part]) : NULL;
        complete &= arrays[part] || !bytes[part];
    }
    for (int part = 0; part < PART_COUNT && !complete; part++) {
        free(arrays[part]);
        arrays[part] = NULL;
    }
    return complete;
}

static int bits_or_default(const Wire__Layout *layout, uint32_t bits) {
    return bits || (sp_format)layout->format == SP_DENSE ? (int)bits : 32;
}

static sp_host_matrix host_of(const Wire__Layout *layout, void *const arrays[PART_COUNT]) {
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
    };
}

sp_status host_receive(sp_connection *connection, const Wire__Layout *layout,
                       sp_host_matrix *host) {
    uint64_t bytes[PART_COUNT], total = 0;
    Error fault = {0};
    if (layout_measure(layout, bytes, &fault))
        return connection_reject(connection, "arrays without a valid layout");

    void *arrays[PART_COUNT];
    bool allocated = allocate_arrays(bytes, arrays);
    *host = host_of(layout, arrays);
    sp_status status = SP_OK;
    for (int part = 0; part < PART_COUNT && !status; part++) {
        status = connection_receive_array(connection, arrays[part], bytes[part]);
        total += bytes[part];
    }
    if (!allocated)
        status =
            error_set(&connection->error, SP_ERROR_MEMORY,
                      "this process has no memory for the %s of the matrix", size_text(total).text);
    if (status)
        sp_host_free(host);
    return status;
}
