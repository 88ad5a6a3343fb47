#include "tests/bench/csr.h"
#include "tests/bench/peer/device.h"
#include "tests/support/tools.h"

static bool allocate_offsets(DeviceCsr *matrix, sp_type type, int64_t rows, int64_t cols) {
    matrix->shape = (sp_host_matrix){.format = SP_CSR, .type = type, .rows = rows, .cols = cols};
    return device_allocate(&matrix->offsets, csr_offset_bytes(&matrix->shape));
}

static bool allocate_entries(DeviceCsr *matrix, int64_t nnz) {
    matrix->shape.nnz = nnz;
    return device_allocate(&matrix->cols, csr_index_bytes(&matrix->shape)) &&
           device_allocate(&matrix->values, csr_value_bytes(&matrix->shape));
}

bool device_csr_allocate(DeviceCsr *matrix, sp_type type, int64_t rows, int64_t cols, int64_t nnz) {
    return allocate_offsets(matrix, type, rows, cols) && allocate_entries(matrix, nnz);
}

void device_csr_describe(DeviceCsr *matrix) {
    const sp_host_matrix *shape = &matrix->shape;
    REQUIRE_CUSPARSE(cusparseCreateCsr(&matrix->descriptor, shape->rows, shape->cols, shape->nnz,
                                       matrix->offsets, matrix->cols, matrix->values,
                                       CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                       CUSPARSE_INDEX_BASE_ZERO, device_type(shape->type)));
}

DeviceCsr device_csr_new(const sp_host_matrix *host) {
    DeviceCsr matrix = {0};
    if (!device_csr_allocate(&matrix, host->type, host->rows, host->cols, host->nnz))
        errx(EXIT_FAILURE, "the peer's operand does not fit on the device");
    device_csr_write(&matrix, host);
    device_csr_describe(&matrix);
    return matrix;
}

bool device_csr_begin(DeviceCsr *matrix, sp_type type, int64_t rows, int64_t cols) {
    if (!allocate_offsets(matrix, type, rows, cols))
        return false;
    device_csr_describe(matrix);
    return true;
}

bool device_csr_make_room(DeviceCsr *matrix) {
    int64_t rows, cols, nnz;
    REQUIRE_CUSPARSE(cusparseSpMatGetSize(matrix->descriptor, &rows, &cols, &nnz));
    return nnz >= 0 && allocate_entries(matrix, nnz) &&
           accepted(cusparseCsrSetPointers(matrix->descriptor, matrix->offsets, matrix->cols,
                                           matrix->values));
}

// The arguments that asking for the workspace and transposing share.
#define CSR2CSC(from, to)                                                                        \
    device_cusparse(), (int)(from)->shape.rows, (int)(from)->shape.cols, (int)(from)->shape.nnz, \
        (from)->values, (from)->offsets, (from)->cols, (to)->values, (to)->offsets, (to)->cols,  \
        device_type((from)->shape.type), CUSPARSE_ACTION_NUMERIC, CUSPARSE_INDEX_BASE_ZERO,      \
        CUSPARSE_CSR2CSC_ALG1

bool device_csr_transpose(const DeviceCsr *matrix, DeviceCsr *transpose) {
    const sp_host_matrix *shape = &matrix->shape;
    Workspace space = {0};
    bool done = device_csr_allocate(transpose, shape->type, shape->cols, shape->rows, shape->nnz) &&
                accepted(cusparseCsr2cscEx2_bufferSize(CSR2CSC(matrix, transpose), &space.bytes)) &&
                workspace_reserve(&space) &&
                accepted(cusparseCsr2cscEx2(CSR2CSC(matrix, transpose), space.memory));
    workspace_free(&space);
    return done;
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

sp_host_matrix device_csr_read(const DeviceCsr *matrix) {
    sp_host_matrix host = matrix->shape;
    host.offsets = host_copy_of(matrix->offsets, csr_offset_bytes(&host));
    host.col_indices = host_copy_of(matrix->cols, csr_index_bytes(&host));
    host.values = host_copy_of(matrix->values, csr_value_bytes(&host));
    return host;
}

void device_csr_free(DeviceCsr *matrix) {
    if (matrix->descriptor)
        REQUIRE_CUSPARSE(cusparseDestroySpMat(matrix->descriptor));
    device_free(&matrix->offsets);
    device_free(&matrix->cols);
    device_free(&matrix->values);
    *matrix = (DeviceCsr){0};
}
