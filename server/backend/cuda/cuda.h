// What the CUDA backend's host code and its kernels' launchers share.
#ifndef BACKEND_CUDA_CUDA_H
#define BACKEND_CUDA_CUDA_H

#include <cuda_runtime_api.h>

#include "server/backend/backend.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { TALLY_WORDS = 64 };

// Host memory that a kernel writes and the host polls: quicker than a copy and a wait.
typedef struct Mailbox {
    unsigned long long tally[TALLY_WORDS];
    volatile unsigned long long sequence;
} Mailbox;

struct Stream {
    cudaStream_t cuda;
    cudaEvent_t marks[STREAM_MAX_MARKS];
    unsigned next_mark;
    unsigned long long *tally; // counters on the device, zero between uses
    Mailbox *mailbox;
    unsigned long long posts;    // so far
    unsigned passes;             // over the matrix of a product with a dense result, so far
    struct Libraries *libraries; // handles of cuSPARSE and cuBLAS, made on first use

    int multiprocessors;
    int shared_per_multiprocessor, shared_per_block; // bytes
    int cache_bytes;
    bool overlaps_kernels; // has programmatic dependent launch
};

// Records a failure in the task, and gives true on success.
bool cuda_check(Task *task, cudaError_t status);

// Post sends the tally to the host, in stream order, and zeroes it. Await gives it once it is
// there.
void cuda_post_tally(Task *task);
const void *cuda_await_tally(Task *task);

void cuda_close_libraries(Stream *stream);

// As backend.h specifies them.
void cuda_map(Task *task, Map map, int64_t count, const void *arguments);
void cuda_scan(Task *task, Indices to, Indices from, int64_t count);
int cuda_sort(Task *task, const Indices keys[2], const Indices payload[2], int64_t count, int bits);
int64_t cuda_spgemm_count(Task *task, Spgemm *product, Indices *starts);
void cuda_spgemm_fill(Task *task, const Spgemm *product, const Csr *c, bool has_indices);
bool cuda_add_masked(Task *task, const Spgemm *product, const Csr *c, uint8_t *verdicts);
void cuda_keep_top(Task *task, const Csr *c, int64_t top, uint8_t *verdicts);
Kernel cuda_block_product(Task *task, const BlockProduct *product);

#ifdef __cplusplus
}
#endif
#endif
