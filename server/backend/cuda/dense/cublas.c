// Dense times dense by cuBLAS, to which a matrix in row order is a transposed one.
#include <sys/param.h>

#include "server/backend/cuda/dense/libraries.h"

enum { WORKSPACE_LEAST = 16 << 10, WORKSPACE_MOST = 32 << 20 };

static Dense transposed(Dense dense) {
    return (Dense){dense.cols, dense.rows, dense.col_stride, dense.row_stride, dense.values};
}

static cublasOperation_t operation(const Dense *dense) {
    return in_col_order(dense) ? CUBLAS_OP_N : CUBLAS_OP_T;
}

static int leading(const Dense *dense) {
    return (int)(in_col_order(dense) ? dense->rows : dense->cols);
}

const char *cublas_refusal(Stream *stream, const Gemm *product) {
    if (MAX(product->a.cols, MAX(product->y.rows, product->y.cols)) > INT32_MAX / 2)
        return "a dimension passes 2^30";
    return library_cublas(stream) ? NULL : "cuBLAS could not be loaded";
}

// Y has the factors' type, or f32 for 16-bit ones.
static void call_gemm(Task *task, const Gemm *product) {
    const Cublas *calls = library_cublas(task->stream);
    bool is_direct = in_col_order(&product->y);
    Dense a = is_direct ? product->a : transposed(product->b),
          b = is_direct ? product->b : transposed(product->a);
    sp_type type = a.values.type;
    LibraryScalar alpha = library_scalar(product->scaling.alpha, type),
                  beta = library_scalar(product->scaling.beta, type);

    // Its size decides the order of the sums, so it depends on the shapes alone.
    size_t bytes = MIN(WORKSPACE_LEAST + dense_bytes(&a) / 4 + dense_bytes(&b) / 4, WORKSPACE_MOST);
    void *workspace = task->scratch(task, bytes);
    if (workspace && product->scaling.addend.data)
        library_start_result(task, &product->y, &product->scaling);
    if (task->error->status)
        return;
    cublasStatus_t status = calls->cublasSetWorkspace_v2(calls->handle, workspace, bytes);
    if (!status)
        status = calls->cublasGemmEx(
            calls->handle, operation(&a), operation(&b), (int)a.rows, (int)b.cols, (int)a.cols,
            &alpha, a.values.data, library_type(type), leading(&a), b.values.data,
            library_type(type), leading(&b), &beta, product->y.values.data,
            library_type(product->y.values.type), (int)a.rows,
            type_is_double(type) ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    if (status)
        error_set(task->error, SP_ERROR_DEVICE, "cuBLAS failed: %s",
                  calls->cublasGetStatusString(status));
}

// Some of cuBLAS's kernels round a sum to 16 bits before they scale it, so those sums stay in f32.
void cublas_multiply(Task *task, const Gemm *product) {
    const Dense *y = &product->y;
    const Scaling *scaling = &product->scaling;
    if (!type_is_half(y->values.type) || (scaling->alpha.re == 1 && !scaling->addend.data)) {
        call_gemm(task, product);
        return;
    }
    Gemm sums = {.a = product->a, .b = product->b, .y = *y, .scaling.alpha.re = 1};
    sums.y.values.type = SP_F32;
    sums.y.values.data = task->scratch(task, dense_bytes(&sums.y));
    call_gemm(task, &sums);
    gemm_finish(task, product, sums.y.values.data);
}
