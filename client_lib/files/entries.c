#include "client_lib/files/entries.h"

#include <inttypes.h>

#include "proto/layout.h"

static sp_status check_arrays(const sp_host_matrix *matrix, Fault *fault) {
    Wire__Layout layout = {.format = (Wire__Format)matrix->format,
                           .type = (Wire__Type)matrix->type,
                           .rows = matrix->rows,
                           .cols = matrix->cols,
                           .nnz = matrix->nnz,
                           .offset_bits = matrix->offset_bits,
                           .index_bits = matrix->index_bits,
                           .index_base = matrix->base,
                           .symmetry = (Wire__Symmetry)matrix->symmetry,
                           .order = (Wire__Order)matrix->order,
                           .leading = matrix->leading};
    const void *arrays[PART_COUNT] = {matrix->offsets, matrix->row_indices, matrix->col_indices,
                                      matrix->values};
    uint64_t bytes[PART_COUNT];
    if (layout_measure(&layout, bytes, &fault->error))
        return fault->error.status;
    for (int part = 0; part < PART_COUNT; part++)
        if (bytes[part] && !arrays[part])
            return fault_set(fault, SP_ERROR_INVALID, "an array that a %s matrix needs is NULL",
                             sp_format_name(matrix->format));
    return SP_OK;
}

static sp_status check_offsets(const sp_host_matrix *csr, Fault *fault) {
    if (row_start(csr, 0) != 0 || row_start(csr, csr->rows) != (uint64_t)csr->nnz)
        return fault_set(fault, SP_ERROR_INVALID,
                         "the offsets must run from %d to %" PRId64 ", for %" PRId64 " entries",
                         csr->base, csr->nnz + csr->base, csr->nnz);
    for (int64_t row = 0; row < csr->rows; row++)
        if (row_start(csr, row + 1) < row_start(csr, row))
            return fault_set(fault, SP_ERROR_INVALID, "the offsets fall at the end of row %" PRId64,
                             row + csr->base);
    return SP_OK;
}

sp_status entries_check(const sp_host_matrix *matrix, Fault *fault) {
    if (!matrix)
        return fault_set(fault, SP_ERROR_INVALID, "the matrix is NULL");
    if (check_arrays(matrix, fault))
        return fault->error.status;
    return matrix->format == SP_CSR ? check_offsets(matrix, fault) : SP_OK;
}

// The last row that starts at or before the entry.
static int64_t row_of(const sp_host_matrix *csr, int64_t entry) {
    int64_t low = 0, high = csr->rows;
    while (high - low > 1) {
        int64_t middle = low + (high - low) / 2;
        if (row_start(csr, middle) <= (uint64_t)entry)
            low = middle;
        else
            high = middle;
    }
    return low;
}

Walk walk_from(const sp_host_matrix *matrix, int64_t entry) {
    return (Walk){matrix, entry, .row = matrix->format == SP_CSR ? row_of(matrix, entry) : 0};
}
