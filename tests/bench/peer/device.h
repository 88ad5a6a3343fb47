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

cusparseHandle_t device_cusparse(void);
cudaDataType device_type(sp_type type);

// Memory comes from a pool that keeps it until it is trimmed. Gives false if there is no room.
bool device_allocate(void **memory, size_t bytes);
void device_free(void **memory); // accepts NULL, and leaves NULL
void device_trim(void);

typedef struct DeviceCsr {
    void *offsets, *cols, *values;
    cusparseSpMatDescr_t descriptor;
} DeviceCsr;

DeviceCsr device_csr_new(const sp_host_matrix *host);

// Describes the arrays to cuSPARSE, with the shape and type of `shape`.
void device_csr_describe(DeviceCsr *matrix, const sp_host_matrix *shape);

void device_csr_write(const DeviceCsr *matrix, const sp_host_matrix *host);
sp_host_matrix device_csr_read(const DeviceCsr *matrix, sp_type type);
void device_csr_free(DeviceCsr *matrix);

Timing peer_spgemm(const sp_host_matrix *a, const sp_host_matrix *b, int runs, sp_host_matrix *c);
Timing peer_upload(const sp_host_matrix *matrix, int runs);

#endif
