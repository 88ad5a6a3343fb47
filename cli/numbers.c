#include "cli/numbers.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>

bool number_parse_count(const char *text, int64_t *count) {
    char *end;
    errno = 0;
    *count = strtoll(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && !errno && *count > 0;
}

static bool is_sign(char c) {
    return c == '+' || c == '-';
}

// The rest of the text, as a number followed by i. A number of 1 may be left out.
static bool parse_imaginary(const char *text, double *value) {
    char *end;
    *value = strtod(text, &end);
    if (end == text) {
        *value = *text == '-' ? -1 : 1;
        end += is_sign(*text);
    }
    return (*end == 'i' || *end == 'j') && !end[1] && isfinite(*value);
}

bool number_parse_scalar(const char *text, sp_scalar *scalar) {
    char *end;
    *scalar = (sp_scalar){.re = strtod(text, &end)};
    if (end > text && (!*end || is_sign(*end)))
        return isfinite(scalar->re) && (!*end || parse_imaginary(end, &scalar->im));
    scalar->re = 0;
    return parse_imaginary(text, &scalar->im);
}
