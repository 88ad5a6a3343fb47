#include "client_lib/files/charconv.h"

#include <charconv>

const char *chars_to_double(const char *text, const char *limit, double *value) {
    auto [end, error] = std::from_chars(text, limit, *value);
    return error == std::errc() ? end : text;
}

char *chars_from_double(char *out, double value) {
    return std::to_chars(out, out + CHARS_MAX, value).ptr;
}

char *chars_from_float(char *out, float value) {
    return std::to_chars(out, out + CHARS_MAX, value).ptr;
}

char *chars_from_integer(char *out, uint64_t value) {
    return std::to_chars(out, out + CHARS_MAX, value).ptr;
}
