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
    OPTION_BLOCK,
    OPTION_ALPHA,
    OPTION_BETA,
    OPTION_ADD,
    OPTION_MASK,
    OPTION_COMPLEMENT,
    OPTION_NO_DIAGONAL,
    OPTION_MIN,
    OPTION_TOP,
    OPTION_DRY_RUN,
    OPTION_REPEATABLE,
    OPTION_KERNEL,
    OPTION_COLUMNS,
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
#define TARGET_OPTIONS (OPTION(FORMAT) | OPTION(TYPE) | OPTION(ORDER) | OPTION(BLOCK))
#define PRODUCT_OPTIONS                                                             \
    (RESULT_OPTIONS | TARGET_OPTIONS | OPTION(ALPHA) | OPTION(BETA) | OPTION(ADD) | \
     OPTION(DRY_RUN) | OPTION(REPEATABLE) | OPTION(KERNEL))
#define FILTER_OPTIONS \
    (OPTION(MASK) | OPTION(COMPLEMENT) | OPTION(NO_DIAGONAL) | OPTION(MIN) | OPTION(TOP))

typedef enum NumberKind { NOT_A_NUMBER, NUMBER_COUNT, NUMBER_REAL, NUMBER_COMPLEX } NumberKind;

typedef struct Choice {
    const char *name;
    int value;
} Choice;

typedef struct Option {
    const char *name;
    const char *value_name; // NULL for a switch
    const char *help;
    const Choice *choices;     // if only these values are allowed; ends with a NULL name
    OptionSet needs, excludes; // other options
    NumberKind number;
    char letter;
} Option;

extern const Option option_table[OPTION_COUNT];

typedef struct ChoicesText {
    char text[256];
} ChoicesText;

ChoicesText choices_text(const Choice *choices); // "csr, coo or dense"

#endif
