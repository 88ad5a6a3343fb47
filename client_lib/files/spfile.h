// libspfile: read and write matrix files, as the host matrices of libspclient.
// Its threads end with each call. It prints nothing, and the locale changes nothing.
#ifndef SPFILE_H
#define SPFILE_H

#include <spclient.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct spfile_error {
    char message[SP_MESSAGE_MAX]; // "FILE:LINE: cause", or "FILE: cause"
} spfile_error;

typedef struct spfile_read_options {
    // The type that the caller will keep the matrix in. Naming one allows integers to be rounded.
    sp_type type;
    int threads; // by default one for each core that the process may use
    uint64_t reserved[16];
} spfile_read_options;

// Reads Matrix Market, gzipped or not. A coordinate file gives COO based at 1, in the file's order
// and with its symmetry; an array file gives a whole dense matrix in column order. Values are f64
// or c128. Free the result with sp_host_free.
SP_API sp_status spfile_read(const char *path, const spfile_read_options *options,
                             sp_host_matrix *matrix, spfile_error *error);

// The line that holds an entry of what spfile_read gave, both counted from 1; 0 if it is not known.
// It turns sp_error_entry into a place in the file.
SP_API int64_t spfile_line_of_entry(const char *path, int64_t entry);

typedef struct spfile_write_options {
    bool replace; // write even if the file exists
    int threads;
    uint64_t reserved[16];
} spfile_write_options;

// Fails as spfile_write would fail before it writes, so that a caller can find out before its work.
SP_API sp_status spfile_check_output(const char *path, const spfile_write_options *options,
                                     spfile_error *error);

// Writes Matrix Market, gzipped if the path ends in .gz, with digits enough to read back the same
// bits. The file appears whole or not at all. BSR, BELL and SELL are refused: download them as CSR.
SP_API sp_status spfile_write(const char *path, const sp_host_matrix *matrix,
                              const spfile_write_options *options, spfile_error *error);

#ifdef __cplusplus
}
#endif
#endif
