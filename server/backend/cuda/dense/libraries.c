#include "server/backend/cuda/dense/libraries.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

struct Libraries {
    Cusparse cusparse;
    Cublas cublas;
    bool tried_cusparse, tried_cublas;
    unsigned *counters;
};

// From the loader's path, or else from the toolkit of the build. It is never unloaded.
static void *load(const char *name, int version) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/lib%s.so.%d", SP_CUDA_LIBRARY_DIR, name, version);
    void *library = dlopen(basename(path), RTLD_LAZY);
    return library ? library : dlopen(path, RTLD_LAZY);
}

#define AND_FIND(name) &&(calls->name = dlsym(library, #name))

static void open_cusparse(Cusparse *calls, cudaStream_t stream) {
    void *library = load("cusparse", CUSPARSE_VER_MAJOR);
    cusparseHandle_t handle;
    if (!(library CUSPARSE_CALLS(AND_FIND)) || calls->cusparseCreate(&handle))
        return;
    if (calls->cusparseSetStream(handle, stream))
        calls->cusparseDestroy(handle);
    else
        calls->handle = handle;
}

// The default mode has no TF32, but would add the parts of a split sum in 16 bits.
static void open_cublas(Cublas *calls, cudaStream_t stream) {
    void *library = load("cublas", CUBLAS_VER_MAJOR);
    cublasHandle_t handle;
    if (!(library CUBLAS_CALLS(AND_FIND)) || calls->cublasCreate_v2(&handle))
        return;
    if (calls->cublasSetStream_v2(handle, stream) ||
        calls->cublasSetMathMode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION))
        calls->cublasDestroy_v2(handle);
    else
        calls->handle = handle;
}

static struct Libraries *libraries_of(Stream *stream) {
    if (!stream->libraries)
        stream->libraries = calloc(1, sizeof *stream->libraries);
    return stream->libraries;
}

const Cusparse *library_cusparse(Stream *stream) {
    struct Libraries *all = libraries_of(stream);
    if (all && !all->tried_cusparse) {
        all->tried_cusparse = true;
        open_cusparse(&all->cusparse, stream->cuda);
    }
    return all && all->cusparse.handle ? &all->cusparse : NULL;
}

const Cublas *library_cublas(Stream *stream) {
    struct Libraries *all = libraries_of(stream);
    if (all && !all->tried_cublas) {
        all->tried_cublas = true;
        open_cublas(&all->cublas, stream->cuda);
    }
    return all && all->cublas.handle ? &all->cublas : NULL;
}

unsigned *stream_counters(Stream *stream) {
    const size_t bytes = STREAM_COUNTERS * sizeof(unsigned);
    struct Libraries *all = libraries_of(stream);
    if (all && !all->counters) {
        if (cudaMallocAsync((void **)&all->counters, bytes, stream->cuda) == cudaSuccess) {
            cudaMemsetAsync(all->counters, 0, bytes, stream->cuda);
        } else {
            all->counters = NULL;
            cudaGetLastError(); // or the next launch would be blamed
        }
    }
    return all ? all->counters : NULL;
}

void cuda_close_libraries(Stream *stream) {
    struct Libraries *all = stream->libraries;
    if (all && all->cusparse.handle)
        all->cusparse.cusparseDestroy(all->cusparse.handle);
    if (all && all->cublas.handle)
        all->cublas.cublasDestroy_v2(all->cublas.handle);
    if (all)
        cudaFree(all->counters);
    free(all);
}

cudaDataType library_type(sp_type type) {
    static const cudaDataType types[] = {
        [SP_F16] = CUDA_R_16F, [SP_BF16] = CUDA_R_16BF, [SP_F32] = CUDA_R_32F,
        [SP_F64] = CUDA_R_64F, [SP_C64] = CUDA_C_32F,   [SP_C128] = CUDA_C_64F};
    return types[type];
}

LibraryScalar library_scalar(Number value, sp_type type) {
    return type_is_double(type) ? (LibraryScalar){.doubles = {value.re, value.im}}
                                : (LibraryScalar){.singles = {(float)value.re, (float)value.im}};
}

void library_start_result(Task *task, const Dense *y, const Scaling *scaling) {
    cudaStream_t stream = task->stream->cuda;
    cuda_check(task, scaling->addend.data
                         ? cudaMemcpyAsync(y->values.data, scaling->addend.data, dense_bytes(y),
                                           cudaMemcpyDeviceToDevice, stream)
                         : cudaMemsetAsync(y->values.data, 0, dense_bytes(y), stream));
}
