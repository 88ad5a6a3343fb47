// The elements of a host matrix, whatever its format, type and index width.
#ifndef TESTS_SUPPORT_HOST_H
#define TESTS_SUPPORT_HOST_H

#include <complex.h>
#include <float.h>

#include <spclient.h>

// Wider than any type of the server's.
typedef long double complex Value;

static inline size_t index_size(int bits) {
    return bits == 64 ? sizeof(int64_t) : sizeof(int32_t);
}

static inline int64_t index_at(const void *array, int bits, int64_t i) {
    return bits == 64 ? ((const int64_t *)array)[i] : ((const int32_t *)array)[i];
}

static inline double complex value_at(const void *array, sp_type type, int64_t i) {
    return type == SP_F64   ? ((const double *)array)[i]
           : type == SP_F32 ? ((const float *)array)[i]
           : type == SP_C64 ? ((const float complex *)array)[i]
                            : ((const double complex *)array)[i];
}

static inline double type_epsilon(sp_type type) {
    return type == SP_F32 || type == SP_C64 ? FLT_EPSILON : DBL_EPSILON;
}

void index_put(void *array, int bits, int64_t i, int64_t index);

// Rounds the value to the type. A real type takes the real part.
void value_put(void *array, sp_type type, int64_t i, Value value);
Value value_round(Value value, sp_type type);

// Where an element of a dense matrix lies in its values.
int64_t host_position(const sp_host_matrix *host, int64_t row, int64_t col);

// Calls `visit` for each stored entry, with indices from 0: in the arrays' order if the matrix is
// sparse, and row by row if it is dense.
typedef void Visitor(void *context, int64_t row, int64_t col, double complex value);
void host_visit(const sp_host_matrix *host, Visitor *visit, void *context);

#endif
