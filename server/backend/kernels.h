// The kernels that a user can see, and force, by name.
#ifndef BACKEND_KERNELS_H
#define BACKEND_KERNELS_H

#include <stdbool.h>

// X(constant, name)
#define KERNELS(X)                    \
    X(GENERAL, "general")             \
    X(REUSE, "reuse")                 \
    X(CUBLAS, "cublas")               \
    X(CUSPARSE, "cusparse")           \
    X(CUSPARSE_ALG1, "cusparse-alg1") \
    X(CUSPARSE_ALG2, "cusparse-alg2") \
    X(CUSPARSE_ALG3, "cusparse-alg3") \
    X(TENSOR, "tensor")               \
    X(TENSOR_GATHER, "tensor-gather") \
    X(TENSOR_SWEEP, "tensor-sweep")   \
    X(ROWS, "rows")                   \
    X(BANDS, "bands")                 \
    X(DIAGONALS, "diagonals")         \
    X(TILES, "tiles")

#define KERNEL_CONSTANT(constant, name) KERNEL_##constant,
typedef enum Kernel { KERNEL_ANY, KERNELS(KERNEL_CONSTANT) KERNEL_COUNT } Kernel;
#undef KERNEL_CONSTANT

static inline const char *kernel_name(Kernel kernel) {
#define KERNEL_NAME(constant, name) name,
    static const char *const names[] = {"", KERNELS(KERNEL_NAME)};
#undef KERNEL_NAME
    return names[kernel];
}

static inline bool kernel_is_tensor(Kernel kernel) {
    return kernel >= KERNEL_TENSOR && kernel <= KERNEL_TENSOR_SWEEP;
}

#endif
