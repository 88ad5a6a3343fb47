// Steps through lines of text: fields between spaces and tabs, then perhaps a % comment, then LF,
// CRLF or CR. None of these checks a bound, since text.h ends every line. None uses the locale.
#ifndef FILES_FIELDS_H
#define FILES_FIELDS_H

#include <stdbool.h>
#include <stdint.h>

#include "client_lib/files/fault.h"

// No byte that starts a number is this low, and every blank and line end is lower.
enum { COMMENT = '%' };

static inline bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static inline bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

// Whether the line has no field from here on.
static inline bool ends_fields(char c) {
    return is_line_end(c) || c == COMMENT;
}

static inline bool ends_field(char c) {
    return is_blank(c) || ends_fields(c);
}

static inline const char *skip_blanks(const char *text) {
    while (is_blank(*text))
        text++;
    return text;
}

static inline bool is_entry(const char *line) {
    return !ends_fields(*skip_blanks(line));
}

static inline const char *field_end(const char *text) {
    while (!ends_field(*text))
        text++;
    return text;
}

static inline const char *line_end(const char *text) {
    while (!is_line_end(*text))
        text++;
    return text;
}

static inline const char *next_line(const char *text) {
    if (*text == '\n')
        return text + 1;
    text = line_end(text);
    return text + 1 + (text[0] == '\r' && text[1] == '\n');
}

static inline int lower_case(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

// Whether the text is `word`, which is in lower case, in any case.
static inline bool spells(const char *begin, const char *end, const char *word) {
    for (; begin < end && *word && lower_case(*begin) == *word; begin++)
        word++;
    return begin == end && !*word;
}

static inline Quote quote_field(const char *text) {
    return quote(text, field_end(text));
}

#endif
