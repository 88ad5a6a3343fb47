// Sparse times dense by cuSPARSE, in the cases where version 12.6 is known to be right.
#include <sys/param.h>

#include "server/backend/cuda/dense/libraries.h"

enum {
    MOST_COLUMNS = 65535 * 16, // past this its grid overflows, and it gives zeros
    MOST_ELEMENTS = 1 << 30,   // it fails somewhere below 2^31
};

const char *cusparse_refusal(Task *task, const Spmm *product, Kernel kernel) {
    const Csr *a = &product->a;
    int64_t width = product->x.cols;
    if (type_is_half(a->values.type))
        return "cuSPARSE loses accuracy in the 16-bit types";
    if (product->conjugate_a && type_is_complex(a->values.type))
        return "cuSPARSE cannot conjugate without transposing";
    if (a->nnz == 0)
        return "the sparse factor has no entries";
    if (width > MOST_COLUMNS || a->nnz > MOST_ELEMENTS ||
        MAX(a->rows, a->cols) > MOST_ELEMENTS / width)
        return "the product is too large for cuSPARSE";
    if (width == 1 && kernel == KERNEL_CUSPARSE_ALG3)
        return "it needs more than one column";
    if (a->cols > 1 && a->rows > 1 && in_col_order(&product->x) != in_col_order(&product->y))
        return "the dense factor and the result differ in order";
    if (width > 1 && !all_finite(task, product->x.values, a->cols * width))
        return "cuSPARSE would carry the dense factor's Inf or NaN to rows that do not meet it";
    return library_cusparse(task->stream) ? NULL : "cuSPARSE could not be loaded";
}

typedef struct Call {
    Task *task;
    const Cusparse *calls;
    const Spmm *product;
    cusparseConstSpMatDescr_t a;
    cudaDataType type;
    LibraryScalar alpha, beta;
} Call;

static bool accepted(const Call *call, cusparseStatus_t status) {
    if (status)
        error_set(call->task->error, SP_ERROR_DEVICE, "cuSPARSE failed: %s",
                  call->calls->cusparseGetErrorString(status));
    return !call->task->error->status;
}

#define TRY(call, name, ...) accepted(call, (call)->calls->name(__VA_ARGS__))
#define OPERANDS(call) &(call)->alpha, (call)->a, x, &(call)->beta, y, (call)->type, algorithm
#define PLAIN CUSPARSE_OPERATION_NON_TRANSPOSE

static void times_vector(const Call *call, Kernel kernel) {
    const Spmm *product = call->product;
    cusparseHandle_t handle = call->calls->handle;
    cusparseSpMVAlg_t algorithm =
        kernel == KERNEL_CUSPARSE_ALG2 ? CUSPARSE_SPMV_CSR_ALG2 : CUSPARSE_SPMV_CSR_ALG1;
    cusparseConstDnVecDescr_t x = NULL;
    cusparseDnVecDescr_t y = NULL;
    size_t bytes = 0;
    void *workspace = NULL;
    if (TRY(call, cusparseCreateConstDnVec, &x, product->x.rows, product->x.values.data,
            call->type) &&
        TRY(call, cusparseCreateDnVec, &y, product->y.rows, product->y.values.data, call->type) &&
        TRY(call, cusparseSpMV_bufferSize, handle, PLAIN, OPERANDS(call), &bytes))
        workspace = call->task->scratch(call->task, bytes);
    if (workspace)
        TRY(call, cusparseSpMV, handle, PLAIN, OPERANDS(call), workspace);
    call->task->drop(call->task, workspace);
    if (x)
        call->calls->cusparseDestroyDnVec(x);
    if (y)
        call->calls->cusparseDestroyDnVec(y);
}

static void times_matrix(const Call *call, Kernel kernel) {
    const Dense *from = &call->product->x, *to = &call->product->y;
    cusparseHandle_t handle = call->calls->handle;
    bool by_columns = in_col_order(from) && in_col_order(to);
    cusparseOrder_t order = by_columns ? CUSPARSE_ORDER_COL : CUSPARSE_ORDER_ROW;
    if (kernel == KERNEL_CUSPARSE)
        kernel = by_columns ? KERNEL_CUSPARSE_ALG1 : KERNEL_CUSPARSE_ALG2;
    cusparseSpMMAlg_t algorithm = kernel == KERNEL_CUSPARSE_ALG1   ? CUSPARSE_SPMM_CSR_ALG1
                                  : kernel == KERNEL_CUSPARSE_ALG2 ? CUSPARSE_SPMM_CSR_ALG2
                                                                   : CUSPARSE_SPMM_CSR_ALG3;
    cusparseConstDnMatDescr_t x = NULL;
    cusparseDnMatDescr_t y = NULL;
    size_t bytes = 0;
    void *workspace = NULL;
    if (TRY(call, cusparseCreateConstDnMat, &x, from->rows, from->cols,
            by_columns ? from->rows : from->cols, from->values.data, call->type, order) &&
        TRY(call, cusparseCreateDnMat, &y, to->rows, to->cols, by_columns ? to->rows : to->cols,
            to->values.data, call->type, order) &&
        TRY(call, cusparseSpMM_bufferSize, handle, PLAIN, PLAIN, OPERANDS(call), &bytes))
        workspace = call->task->scratch(call->task, bytes);
    if (workspace &&
        (kernel != KERNEL_CUSPARSE_ALG3 ||
         TRY(call, cusparseSpMM_preprocess, handle, PLAIN, PLAIN, OPERANDS(call), workspace)))
        TRY(call, cusparseSpMM, handle, PLAIN, PLAIN, OPERANDS(call), workspace);
    call->task->drop(call->task, workspace);
    if (x)
        call->calls->cusparseDestroyDnMat(x);
    if (y)
        call->calls->cusparseDestroyDnMat(y);
}

void cusparse_multiply(Task *task, const Spmm *product, Kernel kernel) {
    const Csr *a = &product->a;
    sp_type type = a->values.type;
    Call call = {.task = task,
                 .calls = library_cusparse(task->stream),
                 .product = product,
                 .type = library_type(type),
                 .alpha = library_scalar(product->scaling.alpha, type),
                 .beta = library_scalar(product->scaling.beta, type)};
    cusparseIndexType_t index = a->indices.wide ? CUSPARSE_INDEX_64I : CUSPARSE_INDEX_32I;
    library_start_result(task, &product->y, &product->scaling); // beta = 0 may still read it
    if (TRY(&call, cusparseCreateConstCsr, &call.a, a->rows, a->cols, a->nnz, a->offsets.data,
            a->indices.data, a->values.data, index, index, CUSPARSE_INDEX_BASE_ZERO, call.type))
        (product->x.cols == 1 ? times_vector : times_matrix)(&call, kernel);
    if (call.a)
        call.calls->cusparseDestroySpMat(call.a);
}
