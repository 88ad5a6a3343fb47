// C++'s <charconv>: correctly rounded, free of the locale, and several times as fast as libc.
#ifndef FILES_CHARCONV_H
#define FILES_CHARCONV_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { CHARS_MAX = 24 }; // that any of these writes

// Gives the end of the number at `text`, or `text` if there is none, or it is out of range.
const char *chars_to_double(const char *text, const char *limit, double *value);

// Each writes the shortest text that reads back as the value, and gives its end.
char *chars_from_double(char *out, double value);
char *chars_from_float(char *out, float value);
char *chars_from_integer(char *out, uint64_t value);

#ifdef __cplusplus
}
#endif
#endif
