#include "tests/support/half.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { SIGN = 0x8000 };

static int bias_of(sp_type type) {
    return type == SP_F16 ? 15 : 127;
}

// The tests compare many millions of values, for which ldexp is too slow.
static double two_to(int exponent) {
    uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

double half_value(uint16_t bits, sp_type type) {
    int width = half_fraction_bits(type), bias = bias_of(type);
    int field = (bits & ~SIGN) >> width, fraction = bits % (1 << width);
    double size = field == 0          ? fraction * two_to(1 - bias - width)
                  : field <= 2 * bias ? (fraction + (1 << width)) * two_to(field - bias - width)
                  : fraction          ? NAN
                                      : INFINITY;
    return bits & SIGN ? -size : size;
}

// The leading one of the rounded significand carries into the exponent's field.
uint16_t half_bits(double value, sp_type type) {
    int width = half_fraction_bits(type), bias = bias_of(type);
    int sign = signbit(value) ? SIGN : 0, infinity = (2 * bias + 1) << width;
    int exponent = ilogb(value);
    if (isnan(value) || exponent > bias)
        return sign | infinity | (isnan(value) ? 1 << (width - 1) : 0);
    exponent = MAX(exponent, 1 - bias);
    int significand = (int)rint(fabs(value) * two_to(width - exponent));
    return sign | (((exponent + bias - 1) << width) + significand);
}
