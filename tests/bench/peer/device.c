#include "tests/bench/peer/device.h"

#include "tests/support/host.h"
#include "tests/support/tools.h"

static cusparseHandle_t cusparse;
static cudaMemPool_t pool;

void require_cuda(cudaError_t status, const char *call) {
    if (status != cudaSuccess)
        errx(EXIT_FAILURE, "%s: %s", call, cudaGetErrorString(status));
}

void require_cusparse(cusparseStatus_t status, const char *call) {
    if (status != CUSPARSE_STATUS_SUCCESS)
        errx(EXIT_FAILURE, "%s: %s", call, cusparseGetErrorString(status));
}

// Running short and declining are common. Any other failure is worth a word.
bool accepted(cusparseStatus_t status) {
    if (status == CUSPARSE_STATUS_SUCCESS)
        return true;
    if (status != CUSPARSE_STATUS_INSUFFICIENT_RESOURCES && status != CUSPARSE_STATUS_NOT_SUPPORTED)
        warnx("a method of cuSPARSE failed: %s", cusparseGetErrorString(status));
    cudaGetLastError();
    return false;
}

const Peer *peer_open(void) {
    static const Peer peer = {.upload = peer_upload,
                              .convert = peer_convert,
                              .spgemm = peer_spgemm,
                              .spgemm_reuse = peer_spgemm_reuse,
                              .dense = peer_dense};
    require_cuda(cudaSetDevice(0), "the peer needs a GPU (--no-peer times ours alone)");
    uint64_t keep_all = UINT64_MAX;
    REQUIRE_CUDA(cudaDeviceGetDefaultMemPool(&pool, 0));
    REQUIRE_CUDA(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_all));
    REQUIRE_CUSPARSE(cusparseCreate(&cusparse));
    return &peer;
}

cusparseHandle_t device_cusparse(void) {
    return cusparse;
}

cudaDataType device_type(sp_type type) {
    static const cudaDataType types[] = {
        [SP_F32] = CUDA_R_32F,  [SP_F64] = CUDA_R_64F, [SP_C64] = CUDA_C_32F,
        [SP_C128] = CUDA_C_64F, [SP_F16] = CUDA_R_16F, [SP_BF16] = CUDA_R_16BF};
    return types[type];
}

Scalars device_scalars(sp_type type) {
    Scalars scalars = {0};
    value_put(scalars.one, type, 0, 1);
    return scalars;
}

// It never gives NULL, which cuSPARSE would take as a question about the size.
bool device_allocate(void **memory, size_t bytes) {
    cudaError_t status = cudaMallocAsync(memory, bytes ? bytes : 1, NULL);
    if (status == cudaErrorMemoryAllocation) {
        cudaGetLastError(); // or the next call would be blamed
        *memory = NULL;
        return false;
    }
    require_cuda(status, "cudaMallocAsync");
    return true;
}

void device_free(void **memory) {
    if (*memory)
        REQUIRE_CUDA(cudaFreeAsync(*memory, NULL));
    *memory = NULL;
}

void device_trim(void) {
    REQUIRE_CUDA(cudaDeviceSynchronize());
    REQUIRE_CUDA(cudaMemPoolTrimTo(pool, 0));
}

void *device_copy_of(const void *host, size_t bytes) {
    void *device;
    if (!device_allocate(&device, bytes))
        errx(EXIT_FAILURE, "the peer's operand does not fit on the device");
    REQUIRE_CUDA(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice));
    return device;
}

void *host_copy_of(const void *device, size_t bytes) {
    void *host = malloc(bytes ? bytes : 1);
    if (!host)
        err(EXIT_FAILURE, "cannot hold the peer's result");
    REQUIRE_CUDA(cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost));
    return host;
}

bool workspace_reserve(Workspace *workspace) {
    return device_allocate(&workspace->memory, workspace->bytes);
}

void workspace_free(Workspace *workspace) {
    device_free(&workspace->memory);
    workspace->bytes = 0;
}
