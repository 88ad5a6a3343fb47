#include "cli/options.h"

#include <stdio.h>

#include "proto/address.h"

#define CHOICE(constant, number, name) {name, number},
#define TYPE_CHOICE(constant, number, name, ...) CHOICE(constant, number, name)
static const Choice formats[] = {SP_FORMATS(CHOICE){0}};
static const Choice types[] = {SP_TYPES(TYPE_CHOICE){0}};
static const Choice orders[] = {SP_ORDERS(CHOICE){0}};

const Option option_table[OPTION_COUNT] = {
    [OPTION_AS] = {"as", "NAME", .help = "keep the matrix under this name"},
    [OPTION_OUTPUT] = {"output", "FILE", .letter = 'o', .help = "write the matrix to this file"},
    [OPTION_REPLACE] = {"replace", .help = "go ahead even if the name or the file is taken"},
    [OPTION_FORMAT] = {"format", "F", .choices = formats, .help = "how to store it"},
    [OPTION_TYPE] = {"type", "T", .choices = types, .help = "the type of its values"},
    [OPTION_ORDER] = {"order", "O", .choices = orders, .help = "the order of a dense matrix"},
    [OPTION_BLOCK] = {"block", "N", .number = NUMBER_COUNT,
                      .help = "the side of a bsr or bell block, or the rows of a sell slice"},
    [OPTION_ALPHA] = {"alpha", "X", .number = NUMBER_COMPLEX,
                      .help = "scale the product by X, such as -0.5 or 1+2i"},
    [OPTION_BETA] = {"beta", "X", .number = NUMBER_COMPLEX, .needs = OPTION(ADD),
                     .help = "scale the addend by X"},
    [OPTION_ADD] = {"add", "C", .help = "add this matrix to the product"},
    [OPTION_MASK] = {"mask", "M", .help = "keep only the entries in M's pattern"},
    [OPTION_COMPLEMENT] = {"complement", .needs = OPTION(MASK),
                           .help = "keep only those outside it instead"},
    [OPTION_NO_DIAGONAL] = {"no-diagonal", .help = "drop the diagonal"},
    [OPTION_MIN] = {"min", "X", .number = NUMBER_REAL,
                    .help = "keep values of at least X; complex ones count by magnitude"},
    [OPTION_TOP] = {"top", "K", .number = NUMBER_COUNT, .help = "keep the K largest of each row"},
    [OPTION_DRY_RUN] = {"dry-run", .excludes = RESULT_OPTIONS,
                        .help = "give the exact size of the result without making it"},
    [OPTION_REPEATABLE] = {"repeatable", .help = "give the same bits on every run"},
    [OPTION_KERNEL] = {"kernel", "NAME", .help = "force a kernel; info lists a matrix's"},
    [OPTION_COLUMNS] = {"columns", "N", .number = NUMBER_COUNT,
                        .help = "the columns of the dense factor; 1 by default"},
    [OPTION_SERVER] = {"server", "ADDRESS",
                       .help = "unix:PATH or tcp:HOST:PORT; also from $" ADDRESS_VARIABLE},
    [OPTION_TOKEN_FILE] = {"token-file", "FILE",
                           .help = "read a token, which TCP needs, from FILE"},
    [OPTION_JSON] = {"json", .help = "print one JSON object, for a failure too"},
    [OPTION_HELP] = {"help", .letter = 'h', .help = "show help and examples"},
    [OPTION_VERSION] = {"version", .help = "show the version"},
};

ChoicesText choices_text(const Choice *choices) {
    ChoicesText out = {{0}};
    size_t used = 0;
    for (const Choice *choice = choices; choice->name && used < sizeof out.text; choice++) {
        const char *separator = choice == choices ? "" : choice[1].name ? ", " : " or ";
        used += snprintf(out.text + used, sizeof out.text - used, "%s%s", separator, choice->name);
    }
    return out;
}
