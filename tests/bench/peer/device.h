// What the peer's cases share. All of their work is on the default stream.
#ifndef TESTS_BENCH_PEER_DEVICE_H
#define TESTS_BENCH_PEER_DEVICE_H

#include <cuda_runtime_api.h>
#include <cusparse.h>

#include "tests/bench/peer/peer.h"

#define REQUIRE_CUDA(call) require_cuda(call, #call)
#define REQUIRE_CUSPARSE(call) require_cusparse(call, #call)
void require_cuda(cudaError_t status, const char *call);
void require_cusparse(cusparseStatus_t status, const char *call);

// For a call whose failure only rules a method out.
bool accepted(cusparseStatus_t status);

cusparseHandle_t device_cusparse(void);
cudaDataType device_type(sp_type type);

// The alpha and beta of a plain product.
typedef struct Scalars {
    _Alignas(16) uint8_t one[16], zero[16];
} Scalars;

Scalars device_scalars(sp_type type);

// Memory comes from a pool that keeps it until it is trimmed. Gives false if there is no room.
bool device_allocate(void **memory, size_t bytes);
void device_free(void **memory); // accepts NULL, and leaves NULL
void device_trim(void);

// Each gives a new copy, or ends the program.
void *device_copy_of(const void *host, size_t bytes);
void *host_copy_of(const void *device, size_t bytes);

typedef struct Workspace {
    void *memory;
    size_t bytes;
} Workspace;

bool workspace_reserve(Workspace *workspace);
void workspace_free(Workspace *workspace);

typedef struct DeviceCsr {
    sp_host_matrix shape; // with no arrays
    void *offsets, *cols, *values;
    cusparseSpMatDescr_t descriptor;
} DeviceCsr;

DeviceCsr device_csr_new(const sp_host_matrix *host);

// Allocates the arrays of a zeroed matrix, but does not describe them.
bool device_csr_allocate(DeviceCsr *matrix, sp_type type, int64_t rows, int64_t cols, int64_t nnz);
void device_csr_describe(DeviceCsr *matrix);

// For a result whose entries cuSPARSE counts: the first comes before the count, the second after.
bool device_csr_begin(DeviceCsr *matrix, sp_type type, int64_t rows, int64_t cols);
bool device_csr_make_room(DeviceCsr *matrix);

// Fills a zeroed matrix, but does not describe it.
bool device_csr_transpose(const DeviceCsr *matrix, DeviceCsr *transpose);

void device_csr_write(const DeviceCsr *matrix, const sp_host_matrix *host);
sp_host_matrix device_csr_read(const DeviceCsr *matrix);
void device_csr_free(DeviceCsr *matrix); // accepts a half-built one, and leaves it zeroed

Timing peer_upload(const sp_host_matrix *matrix, int runs);
void peer_convert(const sp_host_matrix *matrix, RoundTrip *trips, int count, int runs);
Timing peer_spgemm(const Factors *factors, int runs, sp_host_matrix *result);
Timing peer_spgemm_reuse(const sp_host_matrix *a, const sp_host_matrix *b, int runs);
Timing peer_dense(DenseProduct *product, int runs, sp_host_matrix *result);

#endif
