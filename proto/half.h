// The 16-bit types, as their bits. Compiled for the host and for the GPU.
#ifndef PROTO_HALF_H
#define PROTO_HALF_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define PORTABLE static __host__ __device__ __forceinline__
#else
#define PORTABLE static inline __attribute__((always_inline))
#endif

enum { HALF_SIGN = 0x8000, F16_INFINITY = 0x7c00, DOUBLE_FRACTION_BITS = 52, DOUBLE_BIAS = 1023 };

PORTABLE float float_of_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// An f16's bits are put in a float's places, and a product corrects the bias, of subnormals too.
PORTABLE float half_to_float(uint16_t bits, bool is_bfloat) {
    if (is_bfloat)
        return float_of_bits((uint32_t)bits << 16);
    uint32_t size = bits & ~HALF_SIGN, placed = (uint32_t)(bits & HALF_SIGN) << 16 | size << 13;
    return size >= F16_INFINITY ? float_of_bits(placed | 0x7f800000)
                                : float_of_bits(placed) * 0x1p112f;
}

// Rounds once, to nearest even. The significand's leading one carries into the exponent's field.
PORTABLE uint16_t half_from_double(double value, bool is_bfloat) {
    int width = is_bfloat ? 7 : 10, bias = is_bfloat ? 127 : 15;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    int sign = (int)(bits >> 48) & HALF_SIGN;
    int exponent = (int)(bits << 1 >> (DOUBLE_FRACTION_BITS + 1)) - DOUBLE_BIAS;
    if (exponent > bias)
        return (uint16_t)(sign | (2 * bias + 1) << width | (isnan(value) ? 1 << (width - 1) : 0));
    exponent = exponent > -bias ? exponent : 1 - bias;
    uint64_t scale_bits = (uint64_t)(width - exponent + DOUBLE_BIAS) << DOUBLE_FRACTION_BITS;
    double scale;
    memcpy(&scale, &scale_bits, sizeof scale);
    return (uint16_t)(sign | (((exponent + bias - 1) << width) + (int)rint(fabs(value) * scale)));
}

#endif
