// Writes one JSON value on stdout, on one line. In an array, keys are NULL.
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include <stdbool.h>
#include <stdint.h>

typedef struct Json {
    int depth;
    bool needs_comma;
} Json;

Json json_begin(void); // opens the outermost object

void json_open_object(Json *json, const char *key);
void json_close_object(Json *json);
void json_open_array(Json *json, const char *key);
void json_close_array(Json *json);

void json_text(Json *json, const char *key, const char *text); // NULL gives null
void json_count(Json *json, const char *key, uint64_t count);
void json_real(Json *json, const char *key, double value);
void json_bool(Json *json, const char *key, bool value);

#endif
