// The CUDA backend's device, streams and memory.
#include "server/backend/cuda/cuda.h"

#include <stdio.h>
#include <stdlib.h>

enum { OLDEST_MAJOR = 8, HOPPER_MAJOR = 9, PLAIN_COLS = 1 << 26 };

static sp_status record(Error *error, cudaError_t status) {
    if (status == cudaSuccess)
        return SP_OK;
    cudaGetLastError(); // or the next launch would be blamed
    return error_set(error, status == cudaErrorMemoryAllocation ? SP_ERROR_MEMORY : SP_ERROR_DEVICE,
                     "the GPU failed: %s (%s)", cudaGetErrorString(status),
                     cudaGetErrorName(status));
}

bool cuda_check(Task *task, cudaError_t status) {
    return record(task->error, status) == SP_OK;
}

static void stream_close(Stream *stream) {
    if (stream->cuda) {
        cudaStreamSynchronize(stream->cuda);
        cuda_close_libraries(stream);
        cudaStreamDestroy(stream->cuda);
    }
    for (int i = 0; i < STREAM_MAX_MARKS && stream->marks[i]; i++)
        cudaEventDestroy(stream->marks[i]);
    cudaFree(stream->tally);
    cudaFreeHost(stream->mailbox);
    free(stream);
}

static sp_status read_limits(Stream *stream, int device, Error *error) {
    int major = 0;
    record(error, cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device));
    record(error, cudaDeviceGetAttribute(&stream->multiprocessors, cudaDevAttrMultiProcessorCount,
                                         device));
    record(error, cudaDeviceGetAttribute(&stream->shared_per_multiprocessor,
                                         cudaDevAttrMaxSharedMemoryPerMultiprocessor, device));
    record(error, cudaDeviceGetAttribute(&stream->shared_per_block,
                                         cudaDevAttrMaxSharedMemoryPerBlockOptin, device));
    record(error, cudaDeviceGetAttribute(&stream->cache_bytes, cudaDevAttrL2CacheSize, device));
    stream->overlaps_kernels = major >= HOPPER_MAJOR;
    return error->status;
}

static Stream *stream_open(const Backend *backend, Error *error) {
    Stream *stream = calloc(1, sizeof *stream);
    if (!stream) {
        error_no_host_memory(error);
        return NULL;
    }
    bool failed =
        record(error, cudaSetDevice(backend->ordinal)) ||
        read_limits(stream, backend->ordinal, error) ||
        record(error, cudaStreamCreateWithFlags(&stream->cuda, cudaStreamNonBlocking)) ||
        record(error,
               cudaHostAlloc((void **)&stream->mailbox, sizeof(Mailbox), cudaHostAllocMapped)) ||
        record(error, cudaMalloc((void **)&stream->tally, sizeof stream->mailbox->tally)) ||
        record(error,
               cudaMemsetAsync(stream->tally, 0, sizeof stream->mailbox->tally, stream->cuda));
    for (int i = 0; i < STREAM_MAX_MARKS && !failed; i++)
        failed = record(error, cudaEventCreateWithFlags(&stream->marks[i], cudaEventDisableTiming));
    if (failed) {
        stream_close(stream);
        return NULL;
    }
    stream->mailbox->sequence = 0;
    return stream;
}

static void *allocate(Stream *stream, size_t bytes) {
    void *data;
    if (cudaMallocAsync(&data, bytes, stream->cuda) == cudaSuccess)
        return data;
    cudaGetLastError();
    return NULL;
}

static void release(Stream *stream, void *data) {
    cudaFreeAsync(data, stream->cuda); // fails only on a lost device, which the next job reports
}

static void *allocate_staging(const Backend *backend, size_t bytes) {
    void *data;
    return cudaSetDevice(backend->ordinal) == cudaSuccess &&
                   cudaMallocHost(&data, bytes) == cudaSuccess
               ? data
               : NULL;
}

static void release_staging(void *data) {
    cudaFreeHost(data);
}

static void copy(Task *task, void *to, const void *from, size_t bytes) {
    cuda_check(task, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, task->stream->cuda));
}

static void fill(Task *task, void *to, int byte, size_t bytes) {
    cuda_check(task, cudaMemsetAsync(to, byte, bytes, task->stream->cuda));
}

static void wait_for_stream(Task *task) {
    cuda_check(task, cudaStreamSynchronize(task->stream->cuda));
}

static int mark(Task *task) {
    Stream *stream = task->stream;
    int point = (int)(stream->next_mark++ % STREAM_MAX_MARKS);
    cuda_check(task, cudaEventRecord(stream->marks[point], stream->cuda));
    return point;
}

static bool reached(Task *task, int point) {
    cudaError_t status = cudaEventQuery(task->stream->marks[point]);
    if (status == cudaErrorNotReady)
        return false;
    cuda_check(task, status);
    return true;
}

static const SparseProducts sparse_products = {PLAIN_COLS,      cuda_spgemm_count, cuda_spgemm_fill,
                                               cuda_add_masked, cuda_keep_top,     NULL};

static bool has_no_gpu(cudaError_t status) {
    int driver = 0;
    cudaDriverGetVersion(&driver);
    return status == cudaErrorNoDevice || status == cudaErrorStubLibrary ||
           (status == cudaErrorInsufficientDriver && driver == 0);
}

sp_status cuda_backend_open(Backend *backend, int ordinal, Error *error) {
    int count = 0;
    cudaError_t status = cudaGetDeviceCount(&count);
    if (has_no_gpu(status))
        return error_set(error, SP_ERROR_NOT_FOUND,
                         "there is no NVIDIA GPU with a driver on this machine");
    if (record(error, status))
        return error->status;
    if (ordinal >= count)
        return error_set(error, SP_ERROR_DEVICE,
                         "there is no GPU %d: this machine has %d, numbered from 0", ordinal,
                         count);

    // The pool keeps what is freed: mapping memory again costs more than most products.
    struct cudaDeviceProp properties;
    cudaMemPool_t pool;
    size_t free_bytes, total_bytes;
    if (record(error, cudaGetDeviceProperties(&properties, ordinal)))
        return error->status;
    if (properties.major < OLDEST_MAJOR)
        return error_set(
            error, SP_ERROR_DEVICE,
            "%s has compute capability %d.%d, and %d.0 is the least. --backend cpu does without it",
            properties.name, properties.major, properties.minor, OLDEST_MAJOR);
    if (record(error, cudaSetDevice(ordinal)) ||
        record(error, cudaDeviceGetDefaultMemPool(&pool, ordinal)) ||
        record(error, cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold,
                                              &(uint64_t){UINT64_MAX})) ||
        record(error, cudaMemGetInfo(&free_bytes, &total_bytes)))
        return error->status;

    *backend = (Backend){
        .name = "cuda",
        .ordinal = ordinal,
        .free_bytes = free_bytes,
        .stream_open = stream_open,
        .stream_close = stream_close,
        .allocate = allocate,
        .release = release,
        .allocate_staging = allocate_staging,
        .release_staging = release_staging,
        .copy = copy,
        .fill = fill,
        .wait = wait_for_stream,
        .mark = mark,
        .reached = reached,
        .map = cuda_map,
        .scan = cuda_scan,
        .sort = cuda_sort,
        .sparse = &sparse_products,
        .dense = &cuda_dense_products,
    };
    snprintf(backend->device, sizeof backend->device, "%s", properties.name);
    return SP_OK;
}
