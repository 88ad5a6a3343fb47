#include "tests/bench/command.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "tests/bench/samples.h"
#include "tests/support/tools.h"

enum { EXIT_USAGE = 2, WIDTH_MAX = 1 << 24, SIDE_MAX = 1 << 16 };

typedef enum Files { NO_FILES, SINGLES, PAIRS, SINGLES_OR_PAIRS } Files;

typedef struct CaseEntry {
    const char *name, *summary;
    Case *run;
    Files files;
    const char *options; // the letters of those that it takes, beyond the common ones
    Bench defaults;
} CaseEntry;

#define COMMON_OPTIONS "jtrpcbsmw"

// clang-format off
#define IN_FLIGHT .runs = 3, .extras = EXTRAS_PREPARE
#define SPMV(...) case_dense, SINGLES, "kRSP", \
    {IN_FLIGHT, .type = SP_F64, .columns = {1, {1}}, .order = SP_ROW_ORDER, __VA_ARGS__}
#define SPMM(...) case_dense, SINGLES, "kRSPC", \
    {IN_FLIGHT, .type = SP_F32, .columns = {3, {8, 32, 128}}, __VA_ARGS__}

static const CaseEntry cases[] = {
    {"upload", "an upload of CSR, beside cudaMemcpy from pageable memory",
     case_upload, SINGLES, "", {.type = SP_F64, .runs = 7}},
    {"convert", "CSR to CSC, COO, BSR and dense, and back",
     case_convert, SINGLES, "", {.type = SP_F64, .runs = 3}},
    {"spgemm", "a first product: A B, else A A, or A A.T if A is not square",
     case_spgemm, SINGLES_OR_PAIRS, "kRF", {.type = SP_F64, .runs = 7}},
    {"spgemm-rap", "R (A P), where R is P.T, for A:P",
     case_rap, PAIRS, "kR", {.type = SP_F64, .runs = 7}},
    {"spgemm-reuse", "spgemm with new values on known patterns",
     case_reuse, SINGLES_OR_PAIRS, "kRF", {.type = SP_F64, .runs = 5, .extras = EXTRAS_REUSE}},
    {"spgemm-top", "top, min, no-diagonal and all three, beside our plain product",
     case_top, SINGLES_OR_PAIRS, "kRFTM", {.type = SP_F64, .runs = 3, .top = 10, .min = 0.5}},
    {"spgemm-mask", "a mask of a tenth and its complement, beside our plain product",
     case_mask, SINGLES_OR_PAIRS, "kRF", {.type = SP_F64, .runs = 3}},
    {"spmv", "A x", SPMV()},
    {"spmv-t", "A.T x", SPMV(.transposed = true)},
    {"spmv-ones", "A x, where every value of A is 1", SPMV(.ones = true)},
    {"spmm", "A X, in row order", SPMM(.order = SP_ROW_ORDER)},
    {"spmm-col", "A X, in column order", SPMM(.order = SP_COL_ORDER)},
    {"spmm-t", "A.T X, in row order", SPMM(.order = SP_ROW_ORDER, .transposed = true)},
    {"block", "A X as BELL and BSR, where A has an eighth of its blocks; takes no input",
     case_block, NO_FILES, "kRPCBNO",
     {IN_FLIGHT, .type = SP_F16, .order = SP_ROW_ORDER, .size = 8192,
      .columns = {2, {1024, 4096}}, .blocks = {4, {16, 32, 64, 128}}}},
};
// clang-format on

static const struct {
    char letter;
    const char *name, *argument, *summary;
} options[] = {
    {'j', "json", NULL, "print one JSON object a line"},
    {'t', "type", "T", "f16, bf16, f32, f64, c64 or c128, in place of the case's own"},
    {'r', "runs", "N", "timed runs after the warm-up (3 to 7, by case)"},
    {'p', "no-peer", NULL, "leave cuSPARSE out"},
    {'c', "no-check", NULL, "do not check the results"},
    {'b', "backend", "B", "auto, cuda or cpu, for the server that spbench starts"},
    {'m', "memory", "SIZE", "that server's budget"},
    {'s', "server", "ADDRESS", "use a running server"},
    {'w', "bandwidth", "GB/S", "of device memory, for the floor (3000, an H100's)"},
    {'k', "kernel", "NAME", "products: force a kernel"},
    {'R', "repeatable", NULL, "products: ask for the same bits on every run"},
    {'F', "form", "aa|aat", "spgemm: aat is A A.T, with the transposition timed"},
    {'T', "top", "K", "spgemm-top (10)"},
    {'M', "min", "X", "spgemm-top (0.5)"},
    {'C', "columns", "N,...", "spmm (8,32,128) and block (1024,4096): the dense factor's width"},
    {'S', "side", "left|right", "spmv and spmm: where the sparse factor stands"},
    {'P', "no-prepare", NULL, "spmv, spmm and block: do not call sp_prepare"},
    {'B', "blocks", "N,...", "block (16,32,64,128)"},
    {'N', "size", "N", "block: the side of A (8192)"},
    {'O', "order", "row|col", "block: the order of our dense factor (row)"},
    {'h', "help", NULL, "print this"},
};

static _Noreturn void usage(FILE *out, int status) {
    fputs("usage: spbench CASE INPUT... [OPTION]...\n\n"
          "An INPUT is a FILE, or FILE:FILE for the two factors of a sparse product. A FILE is\n"
          "Matrix Market, or a .csr of generate.py. Its values are made random.\n\n",
          out);
    for (int i = 0; i < COUNT_OF(cases); i++)
        fprintf(out, "  %-20s%s\n", cases[i].name, cases[i].summary);
    fputs("\n", out);
    for (int i = 0; i < COUNT_OF(options); i++)
        fprintf(
            out, "  --%-18s%s\n",
            label("%s %s", options[i].name, options[i].argument ? options[i].argument : "").text,
            options[i].summary);
    exit(status);
}

static sp_type parse_type(const char *name) {
    for (sp_type type = SP_DEFAULT_TYPE + 1; sp_type_name(type); type++)
        if (strcmp(name, sp_type_name(type)) == 0)
            return type;
    errx(EXIT_USAGE, "%s is not a type", name);
}

static int parse_count(const char *text, const char *option, int limit) {
    char *end;
    long count = strtol(text, &end, 10);
    if (*end || count < 1 || count > limit)
        errx(EXIT_USAGE, "--%s takes a number from 1 to %d, not %s", option, limit, text);
    return (int)count;
}

static List parse_list(char *text, const char *option) {
    List list = {0};
    while (text) {
        if (list.count == LIST_MAX)
            errx(EXIT_USAGE, "--%s takes at most %d numbers", option, LIST_MAX);
        list.items[list.count++] = parse_count(strsep(&text, ","), option, WIDTH_MAX);
    }
    return list;
}

static double parse_real(const char *text, const char *option) {
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end || !isfinite(value))
        errx(EXIT_USAGE, "--%s takes a number, not %s", option, text);
    return value;
}

static bool parse_choice(const char *text, const char *option, const char *no, const char *yes) {
    if (strcmp(text, no) != 0 && strcmp(text, yes) != 0)
        errx(EXIT_USAGE, "--%s takes %s or %s, not %s", option, no, yes, text);
    return strcmp(text, yes) == 0;
}

static void apply_option(Command *command, char letter, const char *name, char *text) {
    Bench *bench = &command->bench;
    // clang-format off
    switch (letter) {
    case 'j': bench->json = true; break;
    case 't': bench->type = parse_type(text); break;
    case 'r': bench->runs = parse_count(text, name, RUNS_MAX); break;
    case 'p': command->no_peer = true; break;
    case 'c': bench->no_check = true; break;
    case 'b': command->backend = text; break;
    case 'm': command->memory = text; break;
    case 's': command->address = text; break;
    case 'w': bench->gigabytes_per_s = parse_count(text, name, 1000000); break;
    case 'k': bench->kernel = text; break;
    case 'R': bench->repeatable = true; break;
    case 'F': bench->aat = parse_choice(text, name, "aa", "aat"); break;
    case 'T': bench->top = parse_count(text, name, INT32_MAX); break;
    case 'M': bench->min = parse_real(text, name); break;
    case 'C': bench->columns = parse_list(text, name); break;
    case 'S': bench->sparse_on_right = parse_choice(text, name, "left", "right"); break;
    case 'P': bench->no_prepare = true; break;
    case 'B': bench->blocks = parse_list(text, name); break;
    case 'N': bench->size = parse_count(text, name, SIDE_MAX); break;
    case 'O': bench->order = parse_choice(text, name, "row", "col") ? SP_COL_ORDER : SP_ROW_ORDER; break;
    }
    // clang-format on
}

static void parse_options(Command *command, const CaseEntry *entry, int argc, char **argv) {
    struct option known[COUNT_OF(options) + 1] = {0};
    for (int i = 0; i < COUNT_OF(options); i++)
        known[i] = (struct option){options[i].name, options[i].argument != NULL, NULL, 0};
    optind = 2;
    for (int status, i; (status = getopt_long(argc, argv, "", known, &i)) != -1;) {
        if (status)
            usage(stderr, EXIT_USAGE);
        char letter = options[i].letter;
        if (letter == 'h')
            usage(stdout, EXIT_SUCCESS);
        if (!strchr(COMMON_OPTIONS, letter) && !strchr(entry->options, letter))
            errx(EXIT_USAGE, "%s has no use for --%s", entry->name, options[i].name);
        apply_option(command, letter, options[i].name, optarg);
    }
    if (command->address && (command->backend || command->memory))
        errx(EXIT_USAGE, "--backend and --memory cannot change the server of --server");
}

static void check_inputs(const Command *command, const CaseEntry *entry) {
    if ((command->input_count == 0) != (entry->files == NO_FILES))
        errx(EXIT_USAGE, "%s takes %s input", entry->name, command->input_count ? "no" : "an");
    for (int i = 0; i < command->input_count; i++) {
        bool pair = strchr(command->inputs[i], ':');
        if (entry->files == (pair ? SINGLES : PAIRS) || (pair && command->bench.aat))
            errx(EXIT_USAGE, "%s: %s takes %s here", command->inputs[i], entry->name,
                 pair ? "one file" : "FILE:FILE");
    }
}

static const CaseEntry *find_case(const char *name) {
    for (int i = 0; i < COUNT_OF(cases); i++)
        if (strcmp(name, cases[i].name) == 0)
            return &cases[i];
    errx(EXIT_USAGE, "%s is not a case; --help lists them", name);
}

Command command_parse(int argc, char **argv) {
    if (argc < 2)
        usage(stderr, EXIT_USAGE);
    if (strcmp(argv[1], "--help") == 0)
        usage(stdout, EXIT_SUCCESS);
    const CaseEntry *entry = find_case(argv[1]);
    Command command = {.bench = entry->defaults, .run = entry->run};
    command.bench.case_name = entry->name;
    command.bench.gigabytes_per_s = 3000;
    parse_options(&command, entry, argc, argv);
    command.inputs = argv + optind;
    command.input_count = argc - optind;
    check_inputs(&command, entry);
    return command;
}
