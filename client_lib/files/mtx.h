// Matrix Market.
#ifndef FILES_MTX_H
#define FILES_MTX_H

#include "client_lib/files/output.h"
#include "client_lib/files/text.h"

typedef enum MtxField { MTX_REAL, MTX_INTEGER, MTX_COMPLEX, MTX_PATTERN } MtxField;

typedef struct MtxHeader {
    bool is_vector, is_array;
    MtxField field;
    sp_symmetry symmetry;
    int64_t rows, cols;
    int64_t entries;   // that the file claims to list
    int64_t size_line; // where it says so
} MtxHeader;

// Reads up to the size line.
sp_status mtx_read_header(Text *text, MtxHeader *header, Fault *fault);

// In these options `threads` is not zero. A failure leaves the matrix untouched.
sp_status mtx_read(Text *text, const spfile_read_options *options, sp_host_matrix *matrix,
                   Fault *fault);

// The entry counts from 0. Gives 0 if no line holds it.
int64_t mtx_line_of_entry(Text *text, int64_t entry, int threads);

// The matrix is one that entries_check has passed.
sp_status mtx_write(Output *output, const sp_host_matrix *matrix, int threads, Fault *fault);

#endif
