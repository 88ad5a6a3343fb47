#include "client_lib/files/number.h"

#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#include "proto/size.h"

#define FRACTION_BITS ((UINT64_C(1) << 52) - 1)
#define QUIET_BIT (UINT64_C(1) << 51)

typedef union Bits {
    double value;
    uint64_t bits;
} Bits;

const char *scan_unusual_natural(const char *text, uint64_t *value) {
    const char *digits = text + (*text == '+');
    *value = 0;
    for (text = digits; is_digit(*text); text++)
        *value = size_plus(size_times(*value, 10), *text - '0');
    return text > digits && ends_field(*text) ? text : NULL;
}

// nan(0xF) has the fraction F. Any other spelling is the default NaN.
static double with_payload(double nan, const char *text) {
    const char *open = text + (*text == '-') + strlen("nan");
    uint64_t fraction = spells(open, open + 3, "(0x") ? strtoull(open + 1, NULL, 16) : 0;
    Bits result = {nan};
    if (fraction && fraction <= FRACTION_BITS)
        result.bits = (result.bits & ~FRACTION_BITS) | fraction;
    return result.value;
}

// <charconv> does not tell an underflow, which is harmless, from an overflow.
static bool convert_out_of_range(const char *text, const char *end, double *value) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return false;
    char *stop;
    errno = 0;
    double result = strtod_l(text, &stop, plain);
    bool out_of_range = stop == end && errno == ERANGE;
    freelocale(plain);
    *value = out_of_range ? result : 0;
    return out_of_range && isfinite(result);
}

// The text ends with a NUL.
static bool convert(char *text, const char *end, double *value) {
    char *exponent = text + strspn(text, "-.0123456789");
    if (lower_case(*exponent) == 'd')
        *exponent = 'e';
    if (chars_to_double(text, end, value) != end) {
        *value = 0;
        return lower_case(*exponent) != 'x' && convert_out_of_range(text, end, value);
    }
    if (isnan(*value))
        *value = with_payload(copysign(NAN, *text == '-' ? -1 : 1), text);
    return true;
}

const char *scan_unusual_real(const char *text, double *value) {
    const char *end = field_end(text);
    text += text[0] == '+' && text[1] != '-' && text[1] != '+';
    size_t length = end - text;
    char small[64] = "", *copy = length < sizeof small ? small : calloc(length + 1, 1);
    *value = 0;
    bool converted = length && copy && convert(copy, mempcpy(copy, text, length), value);
    if (copy != small)
        free(copy);
    return converted ? end : NULL;
}

bool integer_was_rounded(const char *text, double value) {
    text += strspn(text, "+-0");
    size_t length = strspn(text, "0123456789");
    if (!ends_field(text[length]))
        return false;
    char exact[DBL_MAX_10_EXP + 2];
    return (size_t)snprintf(exact, sizeof exact, "%.0f", fabs(value)) != length ||
           memcmp(exact, text, length) != 0;
}

char *print_double(char *out, double value) {
    if (!isnan(value))
        return chars_from_double(out, value);
    out = stpcpy(out, signbit(value) ? "-nan" : "nan");
    uint64_t fraction = (Bits){value}.bits & FRACTION_BITS;
    if (fraction == QUIET_BIT)
        return out;
    return out + snprintf(out, CHARS_MAX - strlen("-nan"), "(0x%" PRIx64 ")", fraction);
}

// The shortest digits of a float can round to its neighbour if they become a double first, as
// 7.038531e-26 does. The digits of the same value as a double cannot.
char *print_float(char *out, float value) {
    char *end = chars_from_float(out, value);
    double read_back = NAN;
    chars_to_double(out, end, &read_back);
    return (float)read_back == value ? end : print_double(out, value);
}
