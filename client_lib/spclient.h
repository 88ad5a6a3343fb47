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
// Once a connection is lost, every call on it gives SP_ERROR_CONNECTION.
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
    const char *token; // required over TCP
    uint64_t reserved[8];
} sp_connect_options;

// Sets *connection even on failure, so that it can give the message; pass it to sp_disconnect.
SP_API sp_status sp_connect(const sp_connect_options *options, sp_connection **connection);

// Lets go of every matrix that the connection holds. Named matrices stay. Accepts NULL.
SP_API void sp_disconnect(sp_connection *connection);

// Why the last call failed; valid until the next call. Accepts the NULL of a failed allocation.
SP_API const char *sp_error_message(const sp_connection *connection);

// The entry of the arrays, from 1, for which the last upload was refused; else 0.
SP_API int64_t sp_error_entry(const sp_connection *connection);

// Matrices in the caller's memory

typedef struct sp_host_matrix {
    sp_format format;
    sp_type type;
    int64_t rows, cols;
    int64_t nnz; // sparse: entries in the arrays, which may be in any order and may repeat

    const void *offsets;     // CSR: rows + 1 of them
    const void *row_indices; // COO
    const void *col_indices; // CSR and COO
    const void *values;

    int offset_bits, index_bits; // 32 (the default) or 64
    int base;                    // 0 or 1
    sp_symmetry symmetry; // sparse: each entry off the diagonal also stands for its mirror image

    sp_order order;  // dense: row order by default
    int64_t leading; // dense: elements from one row (or column) to the next; by default no gaps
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

enum { SP_DERIVED_MAX = 8, SP_LABEL_MAX = 32 };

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
    uint64_t reserved[16];
} sp_info;

// For the calls that give a matrix. An option that a call has no use for is an error.
typedef struct sp_options {
    const char *name; // publish the result under this name, which outlives the connection
    bool replace;     // even if the name holds a matrix with other content
    bool temporary;   // publish it under a fresh name that lasts an hour past its last use
    sp_info *info;    // receives a description of the result

    sp_format format; // sp_upload: how to keep it; by default dense if it is dense, else CSR
    sp_type type;     // sp_upload: by default the type that was sent
    sp_order order;   // sp_upload, dense: by default the order that was sent

    const char *kernel; // sp_spgemm: forces a kernel
    uint64_t reserved[24];
} sp_options;

// Each of these three holds its result until sp_release or sp_disconnect, unless `result` is NULL.

// The server checks the arrays, sorts the entries and sums duplicates.
SP_API sp_status sp_upload(sp_connection *connection, const sp_host_matrix *host,
                           const sp_options *options, sp_matrix *result);

// Holds the value that `matrix` refers to now, whatever becomes of its name. With options.info it
// describes a matrix, and with options.name it names one.
SP_API sp_status sp_open(sp_connection *connection, sp_matrix matrix, const sp_options *options,
                         sp_matrix *result);

// The product of two sparse matrices, as sorted CSR.
SP_API sp_status sp_spgemm(sp_connection *connection, sp_matrix a, sp_matrix b,
                           const sp_options *options, sp_matrix *result);

// Gives the matrix as it is stored: sorted, based at 0, without gaps. Free it with sp_host_free.
// A failure leaves *host zeroed.
SP_API sp_status sp_download(sp_connection *connection, sp_matrix matrix, sp_host_matrix *host);

// Lets go of a result. The server frees a matrix once no connection or name holds it.
SP_API sp_status sp_release(sp_connection *connection, sp_matrix matrix);

// Removes all of the names, or none. It takes up to 4096.
SP_API sp_status sp_remove(sp_connection *connection, const char *const *names, size_t count);

// The owner's named matrices, sorted by name. Free the array, NULL if it is empty, with free().
SP_API sp_status sp_list(sp_connection *connection, sp_info **matrices, size_t *count);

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
