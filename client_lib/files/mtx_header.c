// The banner and the size line.
#include <inttypes.h>

#include "client_lib/files/mtx.h"
#include "client_lib/files/number.h"
#include "client_lib/files/triangle.h"
#include "proto/size.h"

#define SIZE_LIMIT (UINT64_C(1) << 62)

typedef struct Keyword {
    const char *word;
    int meaning;
} Keyword;

// One word of the banner.
typedef struct Choice {
    const char *name, *expected;
    Keyword keywords[8];
} Choice;

#define SYMMETRY_KEYWORD(constant, number, name) {name, number},

static const Choice objects = {"object", "matrix or vector", {{"matrix", false}, {"vector", true}}};
static const Choice formats = {
    "format", "coordinate or array", {{"coordinate", false}, {"array", true}}};
static const Choice fields = {"field",
                              "real, double, integer, complex or pattern",
                              {{"real", MTX_REAL},
                               {"double", MTX_REAL},
                               {"integer", MTX_INTEGER},
                               {"unsigned-integer", MTX_INTEGER}, // SciPy's
                               {"complex", MTX_COMPLEX},
                               {"pattern", MTX_PATTERN}}};
static const Choice symmetries = {"symmetry",
                                  "general, symmetric, skew-symmetric or hermitian",
                                  {SP_SYMMETRIES(SYMMETRY_KEYWORD)}};

// A place in a line. After a failure, reading on is harmless.
typedef struct Cursor {
    const char *text;
    int64_t line;
    Fault *fault;
} Cursor;

static const char *take_field(Cursor *cursor) {
    const char *field = skip_blanks(cursor->text);
    cursor->text = field_end(field);
    return field;
}

static int take_choice(Cursor *cursor, const Choice *choice) {
    const char *word = take_field(cursor);
    for (const Keyword *keyword = choice->keywords; keyword->word; keyword++)
        if (spells(word, cursor->text, keyword->word))
            return keyword->meaning;
    if (word == cursor->text)
        fault_at(cursor->fault, cursor->line, "the banner lacks the %s: %s", choice->name,
                 choice->expected);
    else
        fault_at(cursor->fault, cursor->line, "the banner's %s is %s, but must be %s", choice->name,
                 quote_field(word).text, choice->expected);
    return 0;
}

static void expect_end(Cursor *cursor, const char *last) {
    const char *extra = take_field(cursor);
    if (extra != cursor->text)
        fault_at(cursor->fault, cursor->line, "unexpected %s after the %s", quote_field(extra).text,
                 last);
}

// Where the banner's words start, if this line is one. Some writers leave out a percent sign.
static const char *after_banner_mark(const char *line) {
    if (*line != COMMENT)
        return NULL;
    const char *word = skip_blanks(line + 1 + (line[1] == COMMENT)), *end = field_end(word);
    return spells(word, end, "matrixmarket") ? end : NULL;
}

static const char *find_banner(Text *text, Fault *fault) {
    Quote first = {"nothing"};
    int64_t first_line = 0;
    for (const char *line; (line = text_next_line(text, fault));) {
        line = skip_blanks(line);
        const char *words = after_banner_mark(line);
        if (words)
            return words;
        if (!first_line && !is_line_end(*line)) {
            first = quote(line, line_end(line));
            first_line = text->lines;
        }
        if (!ends_fields(*line))
            break;
    }
    fault_at(fault, first_line,
             "expected a banner such as \"%%%%MatrixMarket matrix coordinate real general\", "
             "but found %s",
             first.text);
    return NULL;
}

static void parse_banner(Cursor *cursor, MtxHeader *header) {
    header->is_vector = take_choice(cursor, &objects);
    header->is_array = take_choice(cursor, &formats);
    header->field = take_choice(cursor, &fields);
    header->symmetry = take_choice(cursor, &symmetries);
    expect_end(cursor, "banner's symmetry");
    if (header->field == MTX_PATTERN && header->is_array)
        fault_at(cursor->fault, cursor->line, "an array lists values, so it cannot be a pattern");
    if (header->field == MTX_PATTERN && header->symmetry == SP_SKEW)
        fault_at(cursor->fault, cursor->line,
                 "a pattern has no signs, so it cannot be skew-symmetric");
    if (header->is_vector && header->symmetry)
        fault_at(cursor->fault, cursor->line, "a vector cannot be %s",
                 sp_symmetry_name(header->symmetry));
}

static int64_t take_size(Cursor *cursor, const char *name) {
    const char *field = take_field(cursor);
    uint64_t size = 0;
    if (field == cursor->text)
        fault_at(cursor->fault, cursor->line, "the size line lacks the %s", name);
    else if (!scan_natural(field, &size))
        fault_at(cursor->fault, cursor->line, "the %s is %s, but must be a whole number from 0",
                 name, quote_field(field).text);
    else if (size > SIZE_LIMIT)
        fault_set(fault_on_line(cursor->fault, cursor->line), SP_ERROR_LIMIT,
                  "the %s is %s, past the limit of 2^62", name, quote_field(field).text);
    return size > SIZE_LIMIT ? 0 : (int64_t)size;
}

static void count_array_entries(const Cursor *cursor, MtxHeader *header) {
    if (size_times(header->rows, header->cols) > SIZE_LIMIT)
        fault_set(fault_on_line(cursor->fault, cursor->line), SP_ERROR_LIMIT,
                  "a %" PRId64 " x %" PRId64 " array is past the limit of 2^62 values",
                  header->rows, header->cols);
    else if (header->symmetry && header->rows == header->cols)
        header->entries = triangle_size(header->rows, header->symmetry);
    else
        header->entries = header->rows * header->cols;
}

static void parse_sizes(Cursor *cursor, MtxHeader *header) {
    const char *last = header->is_vector ? "length" : "row count";
    header->size_line = cursor->line;
    header->rows = take_size(cursor, last);
    header->cols = header->is_vector ? 1 : take_size(cursor, last = "column count");
    if (header->is_array)
        count_array_entries(cursor, header);
    else
        header->entries = take_size(cursor, last = "entry count");
    expect_end(cursor, last);
    if (header->symmetry && header->rows != header->cols)
        fault_at(cursor->fault, cursor->line,
                 "a %s matrix must be square, not %" PRId64 " x %" PRId64,
                 sp_symmetry_name(header->symmetry), header->rows, header->cols);
}

sp_status mtx_read_header(Text *text, MtxHeader *header, Fault *fault) {
    *header = (MtxHeader){0};
    const char *line = find_banner(text, fault);
    if (line)
        parse_banner(&(Cursor){line, text->lines, fault}, header);
    while (!fault->error.status) {
        line = text_next_line(text, fault);
        if (!line)
            return fault_at(fault, text->lines, "the file ends before the size line");
        if (is_entry(line)) {
            parse_sizes(&(Cursor){line, text->lines, fault}, header);
            break;
        }
    }
    return fault->error.status;
}
