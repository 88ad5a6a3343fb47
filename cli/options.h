// The one list of options, from which parsing and help come.
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include <stdint.h>

typedef enum OptionId {
    OPTION_AS,
    OPTION_OUTPUT,
    OPTION_REPLACE,
    OPTION_FORMAT,
    OPTION_TYPE,
    OPTION_ORDER,
    OPTION_KERNEL,
    OPTION_SERVER,
    OPTION_TOKEN_FILE,
    OPTION_JSON,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_COUNT
} OptionId;

typedef uint64_t OptionSet;
#define OPTION(id) ((OptionSet)1 << OPTION_##id)
#define GLOBAL_OPTIONS \
    (OPTION(SERVER) | OPTION(TOKEN_FILE) | OPTION(JSON) | OPTION(HELP) | OPTION(VERSION))
#define RESULT_OPTIONS (OPTION(AS) | OPTION(OUTPUT) | OPTION(REPLACE))

typedef struct Choice {
    const char *name;
    int value;
} Choice;

typedef struct Option {
    const char *name;
    const char *value_name; // NULL for a switch
    const char *help;
    const Choice *choices; // if only these values are allowed; ends with a NULL name
    char letter;
} Option;

extern const Option option_table[OPTION_COUNT];

typedef struct ChoicesText {
    char text[256];
} ChoicesText;

ChoicesText choices_text(const Choice *choices); // "csr, coo or dense"

#endif
