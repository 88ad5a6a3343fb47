// The bits of f16 and bf16, by arithmetic that shares nothing with the server's.
#ifndef TESTS_SUPPORT_HALF_H
#define TESTS_SUPPORT_HALF_H

#include <stdbool.h>
#include <stdint.h>

#include <sptypes.h>

static inline bool type_is_half(sp_type type) {
    return type == SP_F16 || type == SP_BF16;
}

static inline int half_fraction_bits(sp_type type) {
    return type == SP_F16 ? 10 : 7;
}

double half_value(uint16_t bits, sp_type type);

// Rounds once, to nearest with ties to even.
uint16_t half_bits(double value, sp_type type);

#endif
