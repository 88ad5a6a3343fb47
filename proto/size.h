// Sizes: arithmetic that saturates, so that an absurd claim is refused as too large, and text.
#ifndef PROTO_SIZE_H
#define PROTO_SIZE_H

#include <stdbool.h>
#include <stdint.h>

static inline uint64_t size_plus(uint64_t a, uint64_t b) {
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

static inline uint64_t size_times(uint64_t a, uint64_t b) {
    return b && a > UINT64_MAX / b ? UINT64_MAX : a * b;
}

// Returned by value, so that `size_text(n).text` can be an argument of printf.
typedef struct ShortText {
    char text[32];
} ShortText;

ShortText size_text(uint64_t bytes);  // "115 MB", in powers of 1000
ShortText count_text(uint64_t count); // "9,538,758"

// Reads bytes, or a number with K, M, G or T after it, in powers of 1024.
bool size_parse(const char *text, uint64_t *bytes);

#endif
