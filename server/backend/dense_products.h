// A backend's products with a dense result. Their operands have one type, and 16-bit types sum in
// f32. No dimension is 0, and alpha is not 0. A dense operand is in row or column order without
// gaps, and a vector has both strides 1.
#ifndef BACKEND_DENSE_PRODUCTS_H
#define BACKEND_DENSE_PRODUCTS_H

#include "server/backend/arrays.h"
#include "server/backend/kernels.h"
#include "server/backend/task.h"

// Y = alpha (the product) + beta addend. The addend has Y's type and strides, and no values if beta
// is 0. An imaginary part is 0 unless the type is complex.
typedef struct Scaling {
    Number alpha, beta;
    Values addend;
} Scaling;

// Y = A X, scaled. A may have no entries.
typedef struct Spmm {
    Csr a;
    bool conjugate_a;
    Dense x, y;
    Scaling scaling;
    bool repeatable;
    Kernel forced;
    const Opaque *layout; // from `prepare`, or NULL
} Spmm;

// Y = A B, scaled, with the same bits on every run.
typedef struct Gemm {
    Dense a, b, y;
    Scaling scaling;
    Kernel forced;
} Gemm;

// BSR, or Blocked-ELL if it has no offsets, with 32-bit indices. Each block row's indices ascend,
// and any -1 comes last. Values in padding, and beyond the shape, are zero.
typedef struct Blocks {
    int64_t rows, cols, side;
    int64_t count; // of indices
    Indices offsets, indices;
    Values values;
} Blocks;

// Y = A X on the tensor cores, scaled, with the same bits on every run. All three are f16, or all
// bf16. X and Y are in row order.
typedef struct BlockProduct {
    Blocks a;
    Dense x, y;
    Scaling scaling;
    Kernel forced;
} BlockProduct;

// Those that give a kernel say which one ran, and fail if the forced one does not apply.
typedef struct DenseProducts {
    const Kernel *spmm_kernels; // those that can be forced, up to a KERNEL_ANY
    Kernel (*spmm)(Task *task, const Spmm *product);
    // Builds A's layout for products like this one, in memory from task->keep. It may overwrite Y.
    // One for a vector serves only vectors, and any other every wider X. NULL if there are none.
    void (*prepare)(Task *task, const Spmm *like, Opaque *layout);
    Kernel (*gemm)(Task *task, const Gemm *product);
    Kernel (*block_product)(Task *task, const BlockProduct *product); // NULL without tensor cores
} DenseProducts;

#ifdef __cplusplus
extern "C" {
#endif

extern const DenseProducts cpu_dense_products, cuda_dense_products;

#ifdef __cplusplus
}
#endif
#endif
