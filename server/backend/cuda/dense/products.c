// Chooses the kernel for each product with a dense result.
#include "server/backend/cuda/dense/dense.h"

static void refuse(Task *task, Kernel kernel, const char *reason) {
    error_set(task->error, SP_ERROR_INVALID, "the kernel %s does not apply: %s",
              kernel_name(kernel), reason);
}

static bool is_cusparse(Kernel kernel) {
    return kernel >= KERNEL_CUSPARSE && kernel <= KERNEL_CUSPARSE_ALG3;
}

// The order of every sum follows from the operands alone.
static void multiply_in_general(Task *task, const Spmm *product) {
    RowShape shape = rows_shape(product);
    LongRows rows = long_rows_bound(&product->a, rows_piece_length(product, &shape));
    if (rows.most_rows)
        rows.list = task->scratch(task, long_rows_bytes(&rows));
    long_rows_list(task, &product->a, &rows);
    if (!task->error->status)
        rows_multiply(task, product, &shape, &rows);
}

static Kernel spmm(Task *task, const Spmm *product) {
    Kernel kernel = product->forced ? product->forced : KERNEL_GENERAL;
    const char *refusal = kernel == KERNEL_GENERAL ? NULL
                          : product->repeatable    ? "only general is repeatable"
                          : is_cusparse(kernel)    ? cusparse_refusal(task->stream, product, kernel)
                                                   : "it is not for CSR times a dense matrix";
    if (refusal)
        refuse(task, kernel, refusal);
    else if (is_cusparse(kernel))
        cusparse_multiply(task, product, kernel);
    else
        multiply_in_general(task, product);
    return kernel;
}

static Kernel gemm(Task *task, const Gemm *product) {
    Kernel forced = product->forced;
    const char *refusal = forced && forced != KERNEL_CUBLAS ? "both factors are dense"
                                                            : cublas_refusal(task->stream, product);
    if (!refusal)
        cublas_multiply(task, product);
    else if (forced && forced != KERNEL_GENERAL)
        refuse(task, forced, refusal);
    else
        gemm_multiply(task, product);
    return refusal ? KERNEL_GENERAL : KERNEL_CUBLAS;
}

const DenseProducts cuda_dense_products = {
    .spmm_kernels = (const Kernel[]){KERNEL_GENERAL, KERNEL_CUSPARSE, KERNEL_CUSPARSE_ALG1,
                                     KERNEL_CUSPARSE_ALG2, KERNEL_CUSPARSE_ALG3, KERNEL_ANY},
    .spmm = spmm,
    .gemm = gemm,
    .block_product = cuda_block_product,
};
