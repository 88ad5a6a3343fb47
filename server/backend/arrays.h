// Views of arrays in device memory, and access to one element. Compiled for both backends.
#ifndef BACKEND_ARRAYS_H
#define BACKEND_ARRAYS_H

#include "proto/half.h"
#include "proto/sptypes.h"

struct Array; // the store's count of an allocation; a backend never looks inside

typedef struct Indices {
    void *data;
    bool wide; // 64 bits, else 32
    struct Array *array;
} Indices;

typedef struct Values {
    void *data;
    sp_type type;
    struct Array *array;
} Values;

// Sorted rows without duplicates, based at 0, with offsets and indices of one width.
typedef struct Csr {
    int64_t rows, cols, nnz;
    Indices offsets, indices;
    Values values;
} Csr;

// Element (row, col) is values[row * row_stride + col * col_stride].
typedef struct Dense {
    int64_t rows, cols, row_stride, col_stride;
    Values values;
} Dense;

enum { PADDING = -1 }; // as an index of Blocked-ELL or Sliced-ELL

// Holds a value of any type exactly.
typedef struct Number {
    double re, im;
} Number;

// For code that is inlined where `wide` and `type` are constants, as a template would be.
PORTABLE Csr specialised(Csr matrix, bool wide, sp_type type) {
    matrix.offsets.wide = matrix.indices.wide = wide;
    matrix.values.type = type;
    return matrix;
}

PORTABLE int64_t index_get(Indices indices, int64_t i) {
    return indices.wide ? ((const int64_t *)indices.data)[i] : ((const int32_t *)indices.data)[i];
}

PORTABLE void index_put(Indices indices, int64_t i, int64_t value) {
    if (indices.wide)
        ((int64_t *)indices.data)[i] = value;
    else
        ((int32_t *)indices.data)[i] = (int32_t)value;
}

// For permutations, where an absent array is the identity.
PORTABLE int64_t index_or_self(Indices permutation, int64_t i) {
    return permutation.data ? index_get(permutation, i) : i;
}

// The first position in [begin, end) whose index is at least `value`, or else `end`.
PORTABLE int64_t index_search(Indices sorted, int64_t begin, int64_t end, int64_t value) {
#ifdef __CUDA_ARCH__
    if (!sorted.wide && end <= INT32_MAX && value <= INT32_MAX) { // half the instructions
        unsigned low = (unsigned)begin, high = (unsigned)end;
        while (low < high) {
            unsigned middle = (low + high) / 2;
            bool is_below = ((const int32_t *)sorted.data)[middle] < (int32_t)value;
            low = is_below ? middle + 1 : low;
            high = is_below ? high : middle;
        }
        return low;
    }
#endif
    while (begin < end) {
        int64_t middle = begin + (end - begin) / 2;
        if (index_get(sorted, middle) < value)
            begin = middle + 1;
        else
            end = middle;
    }
    return begin;
}

// Of two numbers that are not negative. A 32-bit division is several times quicker.
PORTABLE int64_t quotient(int64_t dividend, int64_t divisor) {
    return (dividend | divisor) >> 32 ? dividend / divisor : (uint32_t)dividend / (uint32_t)divisor;
}

PORTABLE void raise_atomically(int64_t *most, int64_t value) {
#ifdef __CUDA_ARCH__
    if (value > *(volatile int64_t *)most)
        atomicMax((long long *)most, (long long)value);
#else
    int64_t seen = __atomic_load_n(most, __ATOMIC_RELAXED);
    while (value > seen && !__atomic_compare_exchange_n(most, &seen, value, true, __ATOMIC_RELAXED,
                                                        __ATOMIC_RELAXED)) {
    }
#endif
}

PORTABLE bool type_is_complex(sp_type type) {
    return type == SP_C64 || type == SP_C128;
}

PORTABLE bool type_is_half(sp_type type) {
    return type == SP_F16 || type == SP_BF16;
}

// Real and imaginary parts count separately here.
PORTABLE double part_get(Values values, int64_t i) {
    if (type_is_half(values.type))
        return half_to_float(((const uint16_t *)values.data)[i], values.type == SP_BF16);
    if (values.type == SP_F32 || values.type == SP_C64)
        return ((const float *)values.data)[i];
    return ((const double *)values.data)[i];
}

// Gives the part as it was rounded.
PORTABLE double part_put(Values values, int64_t i, double part) {
    bool is_bfloat = values.type == SP_BF16;
    if (type_is_half(values.type))
        return half_to_float(((uint16_t *)values.data)[i] = half_from_double(part, is_bfloat),
                             is_bfloat);
    if (values.type == SP_F32 || values.type == SP_C64)
        return ((float *)values.data)[i] = (float)part;
    return ((double *)values.data)[i] = part;
}

PORTABLE Number value_get(Values values, int64_t i) {
    bool pair = type_is_complex(values.type);
    Number value = {part_get(values, pair ? 2 * i : i), pair ? part_get(values, 2 * i + 1) : 0};
    return value;
}

// Gives the value as it was stored.
PORTABLE Number value_put(Values values, int64_t i, Number value) {
    bool pair = type_is_complex(values.type);
    Number stored = {part_put(values, pair ? 2 * i : i, value.re),
                     pair ? part_put(values, 2 * i + 1, value.im) : 0};
    return stored;
}

// The bits of a value, for moving it between arrays of one type.
typedef struct RawValue {
    uint64_t low, high;
} RawValue;

PORTABLE RawValue raw_get(Values from, int64_t i) {
    RawValue raw = {0, 0};
    if (from.type == SP_F32)
        raw.low = ((const uint32_t *)from.data)[i];
    else if (type_is_half(from.type))
        raw.low = ((const uint16_t *)from.data)[i];
    else
        raw.low = ((const uint64_t *)from.data)[from.type == SP_C128 ? 2 * i : i];
    if (from.type == SP_C128)
        raw.high = ((const uint64_t *)from.data)[2 * i + 1];
    return raw;
}

PORTABLE void raw_put(Values to, int64_t i, RawValue raw) {
    if (to.type == SP_F32)
        ((uint32_t *)to.data)[i] = (uint32_t)raw.low;
    else if (type_is_half(to.type))
        ((uint16_t *)to.data)[i] = (uint16_t)raw.low;
    else
        ((uint64_t *)to.data)[to.type == SP_C128 ? 2 * i : i] = raw.low;
    if (to.type == SP_C128)
        ((uint64_t *)to.data)[2 * i + 1] = raw.high;
}

PORTABLE void value_move(Values to, int64_t i, Values from, int64_t k) {
    raw_put(to, i, raw_get(from, k));
}

PORTABLE bool number_is_zero(Number value) {
    return value.re == 0 && value.im == 0;
}

#endif
