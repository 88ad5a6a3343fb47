// cuSPARSE and cuBLAS. They take a gigabyte and much time to load, so each is loaded on first use,
// and a machine without them is served by the backend's own kernels.
#ifndef BACKEND_CUDA_DENSE_LIBRARIES_H
#define BACKEND_CUDA_DENSE_LIBRARIES_H

#define DISABLE_CUSPARSE_DEPRECATED
#include <cublas_v2.h>
#include <cusparse.h>
#include <stdalign.h>

#include "server/backend/cuda/dense/dense.h"

#define CUSPARSE_CALLS(X)       \
    X(cusparseCreate)           \
    X(cusparseDestroy)          \
    X(cusparseSetStream)        \
    X(cusparseGetErrorString)   \
    X(cusparseCreateConstCsr)   \
    X(cusparseCreateConstDnVec) \
    X(cusparseCreateDnVec)      \
    X(cusparseCreateConstDnMat) \
    X(cusparseCreateDnMat)      \
    X(cusparseDestroySpMat)     \
    X(cusparseDestroyDnVec)     \
    X(cusparseDestroyDnMat)     \
    X(cusparseSpMV_bufferSize)  \
    X(cusparseSpMV)             \
    X(cusparseSpMM_bufferSize)  \
    X(cusparseSpMM_preprocess)  \
    X(cusparseSpMM)

#define CUBLAS_CALLS(X)      \
    X(cublasCreate_v2)       \
    X(cublasDestroy_v2)      \
    X(cublasSetStream_v2)    \
    X(cublasSetMathMode)     \
    X(cublasSetWorkspace_v2) \
    X(cublasGetStatusString) \
    X(cublasGemmEx)

#define LIBRARY_CALL(name) __typeof__(name) *(name);

typedef struct Cusparse {
    cusparseHandle_t handle;
    CUSPARSE_CALLS(LIBRARY_CALL)
} Cusparse;

typedef struct Cublas {
    cublasHandle_t handle;
    CUBLAS_CALLS(LIBRARY_CALL)
} Cublas;

// Each gives the library with a handle on the stream, or NULL if it cannot be had.
const Cusparse *library_cusparse(Stream *stream);
const Cublas *library_cublas(Stream *stream);

cudaDataType library_type(sp_type type);

// A scalar in the type that sums of `type` have.
typedef union LibraryScalar {
    float singles[2];
    alignas(PACK_BYTES) double doubles[2]; // read as one aligned pair
} LibraryScalar;
LibraryScalar library_scalar(Number value, sp_type type);

// The libraries add to Y in place, so this puts the addend there, or else zeros.
void library_start_result(Task *task, const Dense *y, const Scaling *scaling);

#endif
