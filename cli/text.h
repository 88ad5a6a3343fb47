// Text from outside, such as a file's name, which may hold any bytes.
#ifndef CLI_TEXT_H
#define CLI_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { REPLACEMENT_CHARACTER = 0xfffd };

// A byte that is not UTF-8 is one unprintable REPLACEMENT_CHARACTER.
typedef struct Character {
    uint32_t code;
    int length; // in bytes
    bool printable;
} Character;

Character text_first_character(const char *text);

int text_count_characters(const char *text);

// Prints what could act on a terminal as \xNN.
void text_print(FILE *stream, const char *text);

// Prints "spclient: ", a message made safe as by text_print, and a newline on stderr.
void text_remark(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
