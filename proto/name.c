#include "proto/name.h"

#include <iconv.h>
#include <stdbool.h>
#include <string.h>

// C0 and C1 controls, line separators, and the marks that reorder text on a screen.
static bool is_control(uint32_t c) {
    return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069) || c > 0x10ffff;
}

// Gives the number of characters, or 0 if the bytes are not UTF-8.
static size_t decode(const char *name, size_t length, wchar_t characters[SP_NAME_MAX]) {
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    if ((intptr_t)decoder == -1)
        return 0;
    char *in = (char *)name, *out = (char *)characters;
    size_t room = SP_NAME_MAX * sizeof *characters;
    iconv(decoder, &in, &length, &out, &room);
    iconv_close(decoder);
    return length ? 0 : SP_NAME_MAX - room / sizeof *characters;
}

sp_status name_check(const char *name, size_t length, Error *error) {
    if (length == 0 || length > SP_NAME_MAX)
        return error_set(error, SP_ERROR_INVALID, "a name has 1 to %d bytes, not %zu", SP_NAME_MAX,
                         length);
    wchar_t characters[SP_NAME_MAX];
    size_t count = decode(name, length, characters);
    if (count == 0)
        return error_set(error, SP_ERROR_INVALID, "a name must be UTF-8");
    for (size_t i = 0; i < count; i++)
        if (is_control((uint32_t)characters[i]))
            return error_set(error, SP_ERROR_INVALID, "a name cannot hold a control character");
    for (size_t i = 0; i < length; i++)
        if (strchr(NAME_RESERVED_CHARACTERS, name[i]))
            return error_set(error, SP_ERROR_INVALID,
                             "%.*s is not a name: a name holds no dot, slash, colon or at sign",
                             (int)length, name);
    return SP_OK;
}
