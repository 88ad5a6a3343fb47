// Numbers in the fields of a block of text, whose line ends and padding they rely on.
#ifndef FILES_NUMBER_H
#define FILES_NUMBER_H

#include <math.h>
#include <string.h>

#include "client_lib/files/charconv.h"
#include "client_lib/files/fields.h"

// Each scan_ function gives the end of the field, or NULL if the field is not of its kind.

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

const char *scan_unusual_natural(const char *text, uint64_t *value);

// Digits, perhaps after a plus. A number past 2^64 gives UINT64_MAX.
static inline const char *scan_natural(const char *text, uint64_t *value) {
    // Up to 8 digits at once, with no branch on how many there are.
    const uint64_t each = UINT64_C(0x0101010101010101);
    uint64_t word;
    memcpy(&word, text, sizeof word);
    word ^= '0' * each;
    uint64_t others = (word | (word + 6 * each)) & 0xf0 * each;
    int digits = others ? __builtin_ctzll(others) / 8 : 8;
    if (!digits || !ends_field(text[digits]))
        return scan_unusual_natural(text, value);
    word <<= 64 - 8 * digits;
    word = (word * 10 + (word >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    word = (word * 100 + (word >> 16)) & UINT64_C(0x0000ffff0000ffff);
    *value = (word * 10000 + (word >> 32)) & UINT32_MAX;
    return text + digits;
}

const char *scan_unusual_real(const char *text, double *value);

// A decimal number, perhaps with a Fortran D exponent, or inf or nan. Refuses one that overflows,
// and then alone leaves an infinity in `value`.
static inline const char *scan_real(const char *text, const char *limit, double *value) {
    const char *end = chars_to_double(text, limit, value);
    return end > text && ends_field(*end) && !isnan(*value) ? end : scan_unusual_real(text, value);
}

// Whether the field at `text`, which scan_real read as `value`, is digits that it had to round.
bool integer_was_rounded(const char *text, double value);

// Each writes at most CHARS_MAX bytes, from which scan_real gets the same bits, and gives their
// end. A float comes back by way of a double.
char *print_double(char *out, double value);
char *print_float(char *out, float value);

#endif
