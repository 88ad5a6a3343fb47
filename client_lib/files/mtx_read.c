// The entries, parsed straight into the arrays that the caller gets.
#include <inttypes.h>
#include <pthread.h>
#include <sys/param.h>

#include "client_lib/files/mtx.h"
#include "client_lib/files/number.h"
#include "client_lib/files/triangle.h"
#include "proto/size.h"

typedef struct Body {
    MtxHeader header;
    int threads;
    bool may_round;
    bool wide; // indices have 64 bits
    sp_type type;
    int64_t capacity; // in entries
    Array rows, cols, values;
    pthread_rwlock_t arrays_lock; // shared to fill the arrays, exclusive to move them
} Body;

// Where a thread is, for the sake of its errors.
typedef struct Place {
    const Body *body;
    const Block *block;
    int64_t line;
    Fault *fault;
} Place;

// Each refuse_ function explains what is wrong with the field at `text`, and gives NULL.
#define REFUSAL __attribute__((cold, noinline)) static const char *

static const char *entry_layout(const MtxHeader *header) {
    static const char *const layouts[][3] = {
        {"ROW COLUMN VALUE", "INDEX VALUE", "VALUE"},
        [MTX_COMPLEX] = {"ROW COLUMN REAL IMAGINARY", "INDEX REAL IMAGINARY", "REAL IMAGINARY"},
        [MTX_PATTERN] = {"ROW COLUMN", "INDEX"}};
    MtxField field = header->field == MTX_INTEGER ? MTX_REAL : header->field;
    return layouts[field][header->is_array ? 2 : header->is_vector];
}

REFUSAL refuse_field_count(const Place *place, const char *text) {
    const char *layout = entry_layout(&place->body->header);
    if (ends_fields(*text))
        fault_at(place->fault, place->line, "a field is missing: by the banner, an entry is %s",
                 layout);
    else
        fault_at(place->fault, place->line, "extra field %s: by the banner, an entry is %s",
                 quote_field(text).text, layout);
    return NULL;
}

REFUSAL refuse_index(const Place *place, const char *text, const char *axis, int64_t size) {
    uint64_t index;
    if (ends_fields(*text))
        return refuse_field_count(place, text);
    if (!scan_natural(text + (*text == '-'), &index))
        fault_at(place->fault, place->line, "the %s index %s is not a whole number", axis,
                 quote_field(text).text);
    else if (index == 0 || *text == '-')
        fault_at(place->fault, place->line, "the %s index is %s, but indices start at 1", axis,
                 quote_field(text).text);
    else
        fault_at(place->fault, place->line, "the %s index %s is past the last %s, %" PRId64, axis,
                 quote_field(text).text, axis, size);
    return NULL;
}

REFUSAL refuse_value(const Place *place, const char *text, const char *cause) {
    if (ends_fields(*text))
        return refuse_field_count(place, text);
    fault_at(place->fault, place->line, "the value %s %s", quote_field(text).text, cause);
    return NULL;
}

// Each take_ function reads the next field, and gives its end, or NULL on a failure.

static inline const char *take_index(const Place *place, const char *text, const char *axis,
                                     int64_t size, uint64_t *index) {
    text = skip_blanks(text);
    const char *end = scan_natural(text, index);
    return end && *index - 1 < (uint64_t)size ? end : refuse_index(place, text, axis, size);
}

static inline const char *take_real(const Place *place, const char *text, double *value) {
    text = skip_blanks(text);
    const char *end = scan_real(text, place->block->end, value);
    return end ? end
               : refuse_value(place, text,
                              isinf(*value) ? "is too large for f64" : "is not a number");
}

// Takes any spelling of a whole number, since some writers print integers as 1.0e+00.
static inline const char *take_integer(const Place *place, const char *text, double *value) {
    const double exact_below = 0x1p53;
    text = skip_blanks(text);
    const char *end = take_real(place, text, value);
    if (!end)
        return NULL;
    if (fabs(*value) < exact_below ? *value != (double)(int64_t)*value : !isfinite(*value))
        return refuse_value(place, text, "is not an integer, as the banner says it is");
    if (fabs(*value) >= exact_below && !place->body->may_round && integer_was_rounded(text, *value))
        return refuse_value(place, text, "would be rounded as f64; to allow that, give --type f64");
    return end;
}

static inline void put_index(const Array *array, bool wide, int64_t entry, uint64_t index) {
    if (wide)
        ((int64_t *)array->data)[entry] = (int64_t)index;
    else
        ((int32_t *)array->data)[entry] = (int32_t)index;
}

static inline const char *take_indices(const Place *place, const char *text, int64_t entry) {
    const Body *body = place->body;
    uint64_t row = 1, col = 1;
    text = take_index(place, text, "row", body->header.rows, &row);
    if (text && !body->header.is_vector)
        text = take_index(place, text, "column", body->header.cols, &col);
    put_index(&body->rows, body->wide, entry, row);
    put_index(&body->cols, body->wide, entry, col);
    return text;
}

static inline const char *take_value(const Place *place, const char *text, int64_t entry) {
    double *values = place->body->values.data;
    switch (place->body->header.field) {
    case MTX_REAL:
        return take_real(place, text, &values[entry]);
    case MTX_INTEGER:
        return take_integer(place, text, &values[entry]);
    case MTX_COMPLEX:
        text = take_real(place, text, &values[2 * entry]);
        return text ? take_real(place, text, &values[2 * entry + 1]) : NULL;
    case MTX_PATTERN:
        values[entry] = 1;
    }
    return text;
}

static inline const char *take_entry(const Place *place, const char *text, int64_t entry) {
    const MtxHeader *header = &place->body->header;
    if (entry >= header->entries) {
        fault_at(place->fault, place->line,
                 "more entries than the %s that line %" PRId64 " declares",
                 count_text(header->entries).text, header->size_line);
        return NULL;
    }
    if (!header->is_array && !(text = take_indices(place, text, entry)))
        return NULL;
    if (!(text = take_value(place, text, entry)))
        return NULL;
    text = skip_blanks(text);
    return ends_fields(*text) ? text : refuse_field_count(place, text);
}

static void parse_block(void *context, const Block *block, Fault *fault) {
    Body *body = context;
    Place place = {body, block, block->first_line, fault};
    int64_t entry = block->first_entry;
    for (const char *text = block->begin; text < block->end; place.line++) {
        text = skip_blanks(text);
        if (!ends_fields(*text) && !(text = take_entry(&place, text, entry++)))
            break;
        text = next_line(text);
    }
    pthread_rwlock_unlock(&body->arrays_lock);
}

static void grow(Body *body, int64_t capacity, Fault *fault) {
    size_t index_size = body->header.is_array ? 0 : body->wide ? sizeof(int64_t) : sizeof(int32_t);
    uint64_t index_bytes = size_times(capacity, index_size);
    uint64_t value_bytes = size_times(capacity, sp_type_size(body->type));
    pthread_rwlock_wrlock(&body->arrays_lock);
    if (!array_grow(&body->values, value_bytes, body->threads, fault) &&
        !array_grow(&body->rows, index_bytes, body->threads, fault) &&
        !array_grow(&body->cols, index_bytes, body->threads, fault))
        body->capacity = capacity;
    pthread_rwlock_unlock(&body->arrays_lock);
}

// The arrays grow with the evidence of the text; the header's claim only caps them. With a forecast
// they reach their size in one step.
static void make_room(void *context, const Block *block, int64_t forecast, Fault *fault) {
    Body *body = context;
    int64_t needed = MIN(block->first_entry + block->entries, body->header.entries);
    if (needed > body->capacity)
        grow(body, MIN(MAX(needed + block->first_entry, forecast), body->header.entries), fault);
    if (!fault->error.status)
        pthread_rwlock_rdlock(&body->arrays_lock); // until parse_block ends
}

static sp_host_matrix matrix_of(const Body *body) {
    const MtxHeader *header = &body->header;
    sp_host_matrix matrix = {.type = body->type,
                             .rows = header->rows,
                             .cols = header->cols,
                             .values = body->values.data};
    if (header->is_array) {
        matrix.format = SP_DENSE;
        matrix.order = SP_COL_ORDER;
        return matrix;
    }
    matrix.format = SP_COO;
    matrix.nnz = header->entries;
    matrix.row_indices = body->rows.data;
    matrix.col_indices = body->cols.data;
    matrix.index_bits = body->wide ? 64 : 32;
    matrix.base = 1;
    matrix.symmetry = header->symmetry;
    return matrix;
}

static sp_status read_entries(Text *text, Body *body, Fault *fault) {
    const MtxHeader *header = &body->header;
    if (text_scan(text, &(Scanner){make_room, parse_block, body, body->threads}, fault))
        return fault->error.status;
    if (text->entries < header->entries)
        return fault_at(fault, text->lines,
                        "the file ends after %s of the %s entries that line %" PRId64
                        " declares: it may be truncated",
                        count_text(text->entries).text, count_text(header->entries).text,
                        header->size_line);
    if (header->is_array && header->symmetry)
        return triangle_expand(&body->values, body->type, header->rows, header->symmetry,
                               body->threads, fault);
    return SP_OK;
}

sp_status mtx_read(Text *text, const spfile_read_options *options, sp_host_matrix *matrix,
                   Fault *fault) {
    Body body = {.threads = options->threads,
                 .may_round = options->type != SP_DEFAULT_TYPE,
                 .arrays_lock = PTHREAD_RWLOCK_INITIALIZER};
    if (mtx_read_header(text, &body.header, fault))
        return fault->error.status;
    body.wide = MAX(body.header.rows, body.header.cols) > INT32_MAX;
    body.type = body.header.field == MTX_COMPLEX ? SP_C128 : SP_F64;

    sp_status status = read_entries(text, &body, fault);
    sp_host_matrix result = matrix_of(&body);
    if (status)
        sp_host_free(&result);
    else
        *matrix = result;
    return status;
}
