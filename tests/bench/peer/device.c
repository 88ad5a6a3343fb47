#include "tests/bench/peer/device.h"

#include "tests/bench/csr.h"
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

const Peer *peer_open(void) {
    static const Peer peer = {.spgemm = peer_spgemm, .upload = peer_upload};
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
    static const cudaDataType types[] = {[SP_F32] = CUDA_R_32F,
                                         [SP_F64] = CUDA_R_64F,
                                         [SP_C64] = CUDA_C_32F,
                                         [SP_C128] = CUDA_C_64F};
    return types[type];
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

void device_csr_describe(DeviceCsr *matrix, const sp_host_matrix *shape) {
    REQUIRE_CUSPARSE(cusparseCreateCsr(&matrix->descriptor, shape->rows, shape->cols, shape->nnz,
                                       matrix->offsets, matrix->cols, matrix->values,
                                       CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                       CUSPARSE_INDEX_BASE_ZERO, device_type(shape->type)));
}

DeviceCsr device_csr_new(const sp_host_matrix *host) {
    DeviceCsr matrix = {0};
    if (!device_allocate(&matrix.offsets, csr_offset_bytes(host)) ||
        !device_allocate(&matrix.cols, csr_index_bytes(host)) ||
        !device_allocate(&matrix.values, csr_value_bytes(host)))
        errx(EXIT_FAILURE, "the peer's operand does not fit on the device");
    device_csr_write(&matrix, host);
    device_csr_describe(&matrix, host);
    return matrix;
}

static void write_array(void *device, const void *host, size_t bytes) {
    REQUIRE_CUDA(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice));
}

void device_csr_write(const DeviceCsr *matrix, const sp_host_matrix *host) {
    write_array(matrix->offsets, host->offsets, csr_offset_bytes(host));
    write_array(matrix->cols, host->col_indices, csr_index_bytes(host));
    write_array(matrix->values, host->values, csr_value_bytes(host));
    // A copy from pageable memory returns once it is staged.
    REQUIRE_CUDA(cudaDeviceSynchronize());
}

static void *read_array(const void *device, size_t bytes) {
    void *host = malloc(bytes ? bytes : 1);
    if (!host)
        err(EXIT_FAILURE, "cannot hold the peer's result");
    REQUIRE_CUDA(cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost));
    return host;
}

sp_host_matrix device_csr_read(const DeviceCsr *matrix, sp_type type) {
    sp_host_matrix host = {.format = SP_CSR, .type = type};
    REQUIRE_CUSPARSE(cusparseSpMatGetSize(matrix->descriptor, &host.rows, &host.cols, &host.nnz));
    host.offsets = read_array(matrix->offsets, csr_offset_bytes(&host));
    host.col_indices = read_array(matrix->cols, csr_index_bytes(&host));
    host.values = read_array(matrix->values, csr_value_bytes(&host));
    return host;
}

void device_csr_free(DeviceCsr *matrix) {
    if (matrix->descriptor)
        REQUIRE_CUSPARSE(cusparseDestroySpMat(matrix->descriptor));
    matrix->descriptor = NULL;
    device_free(&matrix->offsets);
    device_free(&matrix->cols);
    device_free(&matrix->values);
}
