#include "cli/json.h"

#include <inttypes.h>
#include <math.h>

#include "cli/text.h"

static void print_string(const char *text) {
    putchar('"');
    while (*text) {
        Character character = text_first_character(text);
        if (*text == '"' || *text == '\\')
            putchar('\\');
        if (character.printable || character.code > UINT16_MAX)
            fwrite(text, 1, character.length, stdout);
        else
            printf("\\u%04" PRIx32, character.code);
        text += character.length;
    }
    putchar('"');
}

static void begin_value(Json *json, const char *key) {
    if (json->needs_comma)
        fputs(", ", stdout);
    if (key)
        printf("\"%s\": ", key);
    json->needs_comma = true;
}

static void open_bracket(Json *json, const char *key, char bracket) {
    begin_value(json, key);
    putchar(bracket);
    json->depth++;
    json->needs_comma = false;
}

static void close_bracket(Json *json, char bracket) {
    putchar(bracket);
    json->needs_comma = true;
    if (--json->depth == 0)
        putchar('\n');
}

Json json_begin(void) {
    Json json = {0};
    json_open_object(&json, NULL);
    return json;
}

void json_open_object(Json *json, const char *key) {
    open_bracket(json, key, '{');
}

void json_close_object(Json *json) {
    close_bracket(json, '}');
}

void json_open_array(Json *json, const char *key) {
    open_bracket(json, key, '[');
}

void json_close_array(Json *json) {
    close_bracket(json, ']');
}

void json_text(Json *json, const char *key, const char *text) {
    begin_value(json, key);
    if (text)
        print_string(text);
    else
        fputs("null", stdout);
}

void json_count(Json *json, const char *key, uint64_t count) {
    begin_value(json, key);
    printf("%" PRIu64, count);
}

void json_real(Json *json, const char *key, double value) {
    begin_value(json, key);
    if (isfinite(value))
        printf("%.6g", value);
    else
        fputs("null", stdout);
}

void json_bool(Json *json, const char *key, bool value) {
    begin_value(json, key);
    fputs(value ? "true" : "false", stdout);
}
