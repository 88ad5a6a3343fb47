// libspclient: keep matrices on an spserver and compute with them.
//
//     sp_connection *db;
//     sp_matrix a, c;
//     sp_host_matrix result;
//     if (sp_connect(NULL, &db) || sp_upload(db, &host, NULL, &a) ||
//         sp_spgemm(db, a, sp_transposed(a), NULL, &c) || sp_download(db, c, &result))
//         fprintf(stderr, "%s\n", sp_error_message(db));
//     sp_disconnect(db);
//
// Every call returns SP_OK or the kind of failure, and a failed call changes nothing. In an options
// struct zero is the default, and NULL stands for all defaults. `reserved` members must be zero:
// they let a struct grow without breaking the ABI. One thread at a time may use a connection.
// Once a connection is lost, every call on it gives SP_ERROR_CONNECTION. In a forked child a
// connection opens anew at its first use: names and handles work there, and results do not.
#ifndef SPCLIENT_H
#define SPCLIENT_H

#include <stdbool.h>
#include <stdint.h>

#include <sptypes.h>

#ifdef __cplusplus
extern "C" {
#endif

// Connections

typedef struct sp_connection sp_connection;

typedef struct sp_connect_options {
    // unix:PATH or tcp:HOST:PORT. By default $SPSERVER_ADDRESS, else the user's own socket, else
    // the system's.
    const char *address;
    const char *token;  // required over TCP
    int64_t timeout_ms; // for connecting and for each call; by default there is none
    uint64_t reserved[7];
} sp_connect_options;

// Sets *connection even on failure, so that it can give the message; pass it to sp_disconnect.
SP_API sp_status sp_connect(const sp_connect_options *options, sp_connection **connection);

// Changes the timeout of the calls that follow; 0 is none. A call that passes it gives
// SP_ERROR_TIMEOUT and is cancelled, but may have taken effect by then.
SP_API sp_status sp_set_timeout(sp_connection *connection, int64_t timeout_ms);

// Lets go of every matrix that the connection holds. Named matrices stay. Accepts NULL.
SP_API void sp_disconnect(sp_connection *connection);

// Why the last call failed; valid until the next call. Accepts the NULL of a failed allocation.
SP_API const char *sp_error_message(const sp_connection *connection);

// The entry of the arrays, from 1, for which the last upload was refused; else 0.
SP_API int64_t sp_error_entry(const sp_connection *connection);

// Matrices in the caller's memory

// docs/formats.md draws each format's arrays.
typedef struct sp_host_matrix {
    sp_format format;
    sp_type type;
    int64_t rows, cols;
    // The length of an array of indices, which may be in any order and may repeat: entries, or the
    // blocks of BSR, or the entries and padding of SELL. BELL and dense do not need it.
    int64_t nnz;

    const void
        *offsets; // CSR, CSC, BSR, SELL: one for each row, column, block row or slice, plus one
    const void *row_indices; // COO and CSC
    const void *col_indices; // the other sparse formats, and COO; -1 pads BELL and SELL
    const void *values;

    int offset_bits, index_bits; // 32 (the default) or 64
    int base;                    // 0 or 1
    sp_symmetry
        symmetry; // CSR, CSC, COO: an entry off the diagonal also stands for its mirror image

    sp_order order;   // dense, and within each block of BSR: row order by default
    int64_t leading;  // dense: elements from one row (or column) to the next; by default no gaps
    int64_t block;    // BSR and BELL: the side of a block; SELL: the rows of a slice
    int64_t ell_cols; // BELL: the columns of its array of values
    uint64_t reserved[8];
} sp_host_matrix;

// Frees the arrays that sp_download or spfile_read gave, each of which came from malloc, and zeroes
// the struct.
SP_API void sp_host_free(sp_host_matrix *host);

// Matrices on the server

// Refers to a matrix in one of three ways, perhaps transposed. It is a plain value: copy it freely.
typedef struct sp_matrix {
    uint64_t slot;    // set by the call that made it; good on that connection until sp_release
    uint64_t handle;  // or see sp_by_handle
    const char *name; // or see sp_by_name
    sp_op op;
} sp_matrix;

// Whatever the name points to when an operation runs. The text is not copied.
SP_API sp_matrix sp_by_name(const char *name);

// One value, on any of its owner's connections, while a name or a connection holds it.
SP_API sp_matrix sp_by_handle(uint64_t handle);

// The transpose and the conjugate transpose. The server caches a transpose at its first use.
SP_API sp_matrix sp_transposed(sp_matrix matrix);
SP_API sp_matrix sp_adjoint(sp_matrix matrix);

enum { SP_DERIVED_MAX = 8, SP_KERNELS_MAX = 12, SP_LABEL_MAX = 32 };

typedef struct sp_info {
    char name[SP_NAME_MAX + 1]; // empty unless the matrix was reached by a name, or given one
    uint64_t handle;
    int64_t rows, cols, nnz;
    sp_format format;
    sp_type type;
    sp_order order; // dense only
    int index_bits; // sparse only
    uint64_t bytes;
    uint32_t expires_in_s; // 0 unless the name is temporary
    double compute_ms;     // the server's time for the request that gave this
    int derived_count;     // forms that the server has cached, such as the transpose
    struct {
        char kind[SP_LABEL_MAX];
        uint64_t bytes;
    } derived[SP_DERIVED_MAX];
    int64_t block; // BSR, BELL and SELL only
    // For a product, the kernel that computed it; else the one that last served this matrix as the
    // sparse factor of a dense product, if any has.
    char kernel[SP_LABEL_MAX];
    int kernel_count; // from sp_open: those that can be forced when it is that factor
    char kernels[SP_KERNELS_MAX][SP_LABEL_MAX];
    uint64_t reserved[16];
} sp_info;

typedef struct sp_scalar {
    double re, im;
    uint64_t reserved[6];
} sp_scalar;

// SP_SCALAR(2) or SP_SCALAR(0, 1), good until the end of the block. C++ has no such literal: there,
// point to an sp_scalar of your own.
#ifndef __cplusplus
#define SP_SCALAR(...) (&(const sp_scalar){.re = __VA_ARGS__})
#endif

// For the calls that give a matrix. An option that a call has no use for is an error.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the members are grouped by meaning
typedef struct sp_options {
    const char *name; // publish the result under this name, which outlives the connection
    bool replace;     // even if the name holds a matrix with other content
    bool temporary;   // publish it under a fresh name that lasts an hour past its last use
    sp_info *info;    // receives a description of the result

    // The form of the result. By default it keeps what it has, but uploaded COO becomes CSR.
    sp_format format;
    sp_type type;   // a product is computed in this type if it is wider than its operands'
    sp_order order; // dense only
    int64_t block;  // BSR, BELL and SELL only; by default chosen to suit the pattern

    // Products: alpha A B + beta `add`.
    const sp_scalar *alpha, *beta; // NULL is 1
    sp_matrix add;
    const char *kernel; // forces a kernel
    bool repeatable;    // the same bits on every run
    bool dry_run;       // only fill in `info`, exactly; `result` must be NULL

    // Sparse products keep only what passes these, in this order.
    sp_matrix mask;  // the entries in its pattern
    bool complement; // or those outside it
    bool no_diagonal;
    const sp_scalar *min; // values of at least min->re; complex ones count by magnitude
    int64_t top;          // this many of each row's largest; ties go to the lowest column
    uint64_t reserved[24];
} sp_options;

// A call with a `result` holds it until sp_release or sp_disconnect, unless `result` is NULL.

// The server checks the arrays, sorts the entries and sums duplicates.
SP_API sp_status sp_upload(sp_connection *connection, const sp_host_matrix *host,
                           const sp_options *options, sp_matrix *result);

// A new matrix that shares the pattern of `uploaded`, a result of sp_upload or of this call. There
// are as many values as the upload had, in its order, duplicates and padding included.
SP_API sp_status sp_with_values(sp_connection *connection, sp_matrix uploaded, const void *values,
                                sp_type type, int64_t count, const sp_options *options,
                                sp_matrix *result);

// Holds the value that `matrix` refers to now, whatever becomes of its name. With options.info it
// describes a matrix, and with options.name it names one.
SP_API sp_status sp_open(sp_connection *connection, sp_matrix matrix, const sp_options *options,
                         sp_matrix *result);

// The matrix in the format, type, order or block size of the options.
SP_API sp_status sp_convert(sp_connection *connection, sp_matrix matrix, const sp_options *options,
                            sp_matrix *result);

// The product of any two matrices: CSR if both are sparse, else dense. The other three are the
// same call under its usual names.
SP_API sp_status sp_multiply(sp_connection *connection, sp_matrix a, sp_matrix b,
                             const sp_options *options, sp_matrix *result);
SP_API sp_status sp_spgemm(sp_connection *connection, sp_matrix a, sp_matrix b,
                           const sp_options *options, sp_matrix *result);
SP_API sp_status sp_spmm(sp_connection *connection, sp_matrix a, sp_matrix b,
                         const sp_options *options, sp_matrix *result);
SP_API sp_status sp_spmv(sp_connection *connection, sp_matrix a, sp_matrix x,
                         const sp_options *options, sp_matrix *result);

// Tunes now for products of `matrix` with dense matrices of that many columns and that order, as
// the server otherwise does after a few of them. `info` may be NULL.
SP_API sp_status sp_prepare(sp_connection *connection, sp_matrix matrix, int64_t columns,
                            sp_order order, sp_info *info);

// Gives the matrix as it is stored: sorted, based at 0, without gaps. Free it with sp_host_free.
// A failure leaves *host zeroed.
SP_API sp_status sp_download(sp_connection *connection, sp_matrix matrix, sp_host_matrix *host);

// The same, in the form that *host asks for: format, type, order, block, widths, base and leading
// dimension, each as stored where it is zero. If host->values is set, it receives a dense matrix of
// host->rows x host->cols in host->type and host->order, the gaps are left alone, and there is
// nothing to free. A failure leaves *host as it was.
SP_API sp_status sp_download_as(sp_connection *connection, sp_matrix matrix, sp_host_matrix *host);

// Lets go of a result. The server frees a matrix once no connection or name holds it.
SP_API sp_status sp_release(sp_connection *connection, sp_matrix matrix);

// Removes all of the names, or none. It takes up to 4096.
SP_API sp_status sp_remove(sp_connection *connection, const char *const *names, size_t count);

// The owner's named matrices, sorted by name. Free the array, NULL if it is empty, with free().
SP_API sp_status sp_list(sp_connection *connection, sp_info **matrices, size_t *count);

// Pipelining

// Between these two, calls return without waiting for the server. A result can be an operand, or be
// released, at once; every other output is filled in by the time sp_pipeline_end returns, and must
// stay valid until then. sp_pipeline_end gives the first failure. Calls that build on a failed one
// fail too, and the rest take effect.
SP_API sp_status sp_pipeline_begin(sp_connection *connection);
SP_API sp_status sp_pipeline_end(sp_connection *connection);

// The server

// Who is at the other end, as learned when connecting. It lives as long as the connection.
// After a failed sp_connect it has the address that was tried last, and empty text for the rest.
typedef struct sp_peer {
    const char *address;
    const char *owner;   // as whom the server knows this client
    const char *backend; // "cuda" or "cpu"
    const char *device;
} sp_peer;

SP_API const sp_peer *sp_get_peer(const sp_connection *connection);

typedef struct sp_server_info {
    char version[SP_LABEL_MAX];
    uint64_t pid, uptime_s;
    uint64_t memory_limit;
    uint64_t memory_used;    // all owners' matrices, derived forms and scratch
    uint64_t memory_derived; // the part that is a cache, dropped when memory is short
    uint64_t names;          // this owner's
    uint64_t connections;
    uint64_t reserved[16];
} sp_server_info;

SP_API sp_status sp_report(sp_connection *connection, sp_server_info *info);

// Stops the server, which drops every matrix, and returns once its addresses are free. Only the
// server's own user or root may, over a Unix socket. `info`, if not NULL, gets its last report.
SP_API sp_status sp_stop(sp_connection *connection, sp_server_info *info);

#ifdef __cplusplus
}
#endif
#endif
