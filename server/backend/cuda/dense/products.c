// Chooses the kernel for each product with a dense result.
#include "server/backend/cuda/dense/method.h"

static void refuse(Task *task, Kernel kernel, const char *reason) {
    error_set(task->error, SP_ERROR_INVALID, "the kernel %s does not apply: %s",
              kernel_name(kernel), reason);
}

// The layout's method, reshaped if it was tuned for another width or order.
static Method from_layout(const Spmm *product) {
    Layout layout;
    memcpy(&layout, product->layout, sizeof layout);
    if (layout.width == product->x.cols && layout.x_by_columns == in_col_order(&product->x) &&
        layout.y_by_columns == in_col_order(&product->y))
        return layout.method;
    if (layout.method.kernel == KERNEL_BANDS)
        return method_bands(product, &layout.method.bands);
    Method method = method_rows(product);
    if (layout.method.kernel == KERNEL_ROWS)
        method.long_rows = layout.method.long_rows;
    return method;
}

// A layout that a forced kernel needs is built in scratch, for this product alone.
static Method forced_method(Task *task, const Spmm *product) {
    const Csr *a = &product->a;
    Method method = {.kernel = product->forced};
    void *(*keep)(Task *, uint64_t) = task->keep;
    task->keep = task->scratch;
    if (method.kernel == KERNEL_GENERAL) {
        method = method_general(product);
    } else if (method.kernel == KERNEL_ROWS) {
        method = method_rows(product);
    } else if (method.kernel == KERNEL_BANDS) {
        Csr bands = bands_build(task, a, a->nnz);
        method = method_bands(product, &bands);
    } else if (method.kernel == KERNEL_TILES) {
        method.tiles = tiles_build(task, a, holding_for(task, a));
    } else if (method.kernel == KERNEL_DIAGONALS) {
        method.diagonals = diagonals_build(task, a, holding_for(task, a), MOST_DIAGONALS);
        if (!method.diagonals.count)
            refuse(task, method.kernel, "the entries lie on too many diagonals");
    }
    task->keep = keep;
    return method;
}

static Method choose(Task *task, const Spmm *product) {
    if (product->repeatable)
        return method_general(product);
    if (product->layout) {
        Method method = from_layout(product);
        if (product->forced ? product->forced == method.kernel
                            : !method_refusal(task, product, method.kernel))
            return method;
    }
    if (product->forced)
        return forced_method(task, product);
    // Unless neighbouring rows share columns, gathers from column order waste most of each sector.
    return product->x.col_stride == 1 || product->a.nnz < product->a.cols ? method_general(product)
                                                                          : method_rows(product);
}

static Kernel spmm(Task *task, const Spmm *product) {
    const char *refusal = product->forced ? method_refusal(task, product, product->forced) : NULL;
    if (refusal) {
        refuse(task, product->forced, refusal);
        return product->forced;
    }
    Method method = choose(task, product);
    method_multiply(task, product, &method);
    return method.kernel;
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
    .spmm_kernels = (const Kernel[]){KERNEL_GENERAL, KERNEL_ROWS, KERNEL_BANDS, KERNEL_TILES,
                                     KERNEL_DIAGONALS, KERNEL_CUSPARSE, KERNEL_CUSPARSE_ALG1,
                                     KERNEL_CUSPARSE_ALG2, KERNEL_CUSPARSE_ALG3, KERNEL_ANY},
    .spmm = spmm,
    .prepare = prepare_layout,
    .gemm = gemm,
    .block_product = cuda_block_product,
};
