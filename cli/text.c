#include "cli/text.h"

#include <ctype.h>
#include <stdarg.h>

#include "proto/name.h"

Character text_first_character(const char *text) {
    static const Character invalid = {REPLACEMENT_CHARACTER, 1, false};
    static const uint32_t least_code[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    if (bytes[0] < 0x80)
        return (Character){bytes[0], 1, isprint(bytes[0])};
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return invalid;

    int length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    uint32_t code = bytes[0] & 0x7f >> length;
    for (int i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return invalid;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    if (code < least_code[length] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
        return invalid;
    // Beyond ASCII, what is safe to print is what a name may hold.
    Error refusal = {0};
    return (Character){code, length, name_check(text, length, &refusal) == SP_OK};
}

int text_count_characters(const char *text) {
    int count = 0;
    for (; *text; count++)
        text += text_first_character(text).length;
    return count;
}

void text_print(FILE *stream, const char *text) {
    while (*text) {
        Character character = text_first_character(text);
        for (int i = 0; i < character.length; i++, text++) {
            if (character.printable)
                fputc(*text, stream);
            else
                fprintf(stream, "\\x%02x", (uint8_t)*text);
        }
    }
}

void text_remark(const char *format, ...) {
    char message[SP_MESSAGE_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fputs("spclient: ", stderr);
    text_print(stderr, message);
    fputc('\n', stderr);
}
