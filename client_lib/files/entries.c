#include "client_lib/files/entries.h"

#include <inttypes.h>

#include "client_lib/host_layout.h"

static int64_t line_count(const sp_host_matrix *matrix) {
    return matrix->format == SP_CSC ? matrix->cols : matrix->rows;
}

static sp_status check_offsets(const sp_host_matrix *matrix, Fault *fault) {
    int64_t lines = line_count(matrix);
    if (line_start(matrix, 0) != 0 || line_start(matrix, lines) != (uint64_t)matrix->nnz)
        return fault_set(fault, SP_ERROR_INVALID,
                         "the offsets must run from %d to %" PRId64 ", for %" PRId64 " entries",
                         matrix->base, matrix->nnz + matrix->base, matrix->nnz);
    for (int64_t line = 0; line < lines; line++)
        if (line_start(matrix, line + 1) < line_start(matrix, line))
            return fault_set(fault, SP_ERROR_INVALID, "the offsets fall at the end of %s %" PRId64,
                             matrix->format == SP_CSC ? "column" : "row", line + matrix->base);
    return SP_OK;
}

sp_status entries_check(const sp_host_matrix *matrix, Fault *fault) {
    if (!matrix)
        return fault_set(fault, SP_ERROR_INVALID, "the matrix is NULL");
    if (format_is_padded(matrix->format))
        return fault_set(fault, SP_ERROR_INVALID,
                         "a %s matrix cannot be written: get it as csr from sp_download_as",
                         sp_format_name(matrix->format));
    Wire__Layout layout;
    struct iovec arrays[PART_COUNT];
    if (host_describe(matrix, &layout, arrays, &fault->error))
        return fault->error.status;
    return is_compressed(matrix) ? check_offsets(matrix, fault) : SP_OK;
}

// The last line that starts at or before the entry.
static int64_t line_of(const sp_host_matrix *matrix, int64_t entry) {
    int64_t low = 0, high = line_count(matrix);
    while (high - low > 1) {
        int64_t middle = low + (high - low) / 2;
        if (line_start(matrix, middle) <= (uint64_t)entry)
            low = middle;
        else
            high = middle;
    }
    return low;
}

Walk walk_from(const sp_host_matrix *matrix, int64_t entry) {
    return (Walk){matrix, entry, .line = is_compressed(matrix) ? line_of(matrix, entry) : 0};
}
