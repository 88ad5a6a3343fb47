// The entries of a host matrix without padding, from any one on: a sparse matrix's in the order
// of its arrays, and a dense one's by columns.
#ifndef FILES_ENTRIES_H
#define FILES_ENTRIES_H

#include "client_lib/files/fault.h"

// Checks all that walking the matrix relies on. The indices are for the walker's caller to check.
sp_status entries_check(const sp_host_matrix *matrix, Fault *fault);

static inline int64_t entries_count(const sp_host_matrix *matrix) {
    return matrix->format == SP_DENSE ? matrix->rows * matrix->cols : matrix->nnz;
}

typedef struct Walk {
    const sp_host_matrix *matrix;
    int64_t next;
    uint64_t line;     // the row of CSR, or the column of CSC
    uint64_t row, col; // from 0; an index below the base wraps round
    int64_t position;  // in the values
} Walk;

// Stands before an entry. Each step must have an entry to go to.
Walk walk_from(const sp_host_matrix *matrix, int64_t entry);

static inline uint64_t index_from_zero(const void *array, int bits, int base, uint64_t i) {
    return (uint64_t)(bits == 64 ? ((const int64_t *)array)[i] : ((const int32_t *)array)[i]) -
           base;
}

static inline bool is_compressed(const sp_host_matrix *matrix) {
    return matrix->format == SP_CSR || matrix->format == SP_CSC;
}

static inline uint64_t line_start(const sp_host_matrix *matrix, uint64_t line) {
    return index_from_zero(matrix->offsets, matrix->offset_bits, matrix->base, line);
}

static inline void walk_step(Walk *walk) {
    const sp_host_matrix *m = walk->matrix;
    int64_t entry = walk->position = walk->next++;
    if (m->format == SP_DENSE) {
        int64_t row = entry % m->rows, col = entry / m->rows;
        walk->row = row;
        walk->col = col;
        walk->position = m->order == SP_COL_ORDER ? col * (m->leading ? m->leading : m->rows) + row
                                                  : row * (m->leading ? m->leading : m->cols) + col;
        return;
    }
    while (is_compressed(m) && line_start(m, walk->line + 1) <= (uint64_t)entry)
        walk->line++;
    walk->row = m->format == SP_CSR
                    ? walk->line
                    : index_from_zero(m->row_indices, m->index_bits, m->base, entry);
    walk->col = m->format == SP_CSC
                    ? walk->line
                    : index_from_zero(m->col_indices, m->index_bits, m->base, entry);
}

#endif
