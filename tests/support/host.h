// The elements of a host matrix, whatever its format, type and index width.
#ifndef TESTS_SUPPORT_HOST_H
#define TESTS_SUPPORT_HOST_H

#include <complex.h>
#include <float.h>

#include <spclient.h>

#include "tests/support/half.h"

// Wider than any type of the server's.
typedef long double complex Value;

static inline size_t index_size(int bits) {
    return bits == 64 ? sizeof(int64_t) : sizeof(int32_t);
}

static inline int64_t index_at(const void *array, int bits, int64_t i) {
    return bits == 64 ? ((const int64_t *)array)[i] : ((const int32_t *)array)[i];
}

static inline double complex value_at(const void *array, sp_type type, int64_t i) {
    return type == SP_F64    ? ((const double *)array)[i]
           : type == SP_F32  ? ((const float *)array)[i]
           : type == SP_C64  ? ((const float complex *)array)[i]
           : type == SP_C128 ? ((const double complex *)array)[i]
                             : half_value(((const uint16_t *)array)[i], type);
}

// That of the precision in which the type's values are summed, which is f32 for the 16-bit types.
static inline double sum_epsilon(sp_type type) {
    return type == SP_F64 || type == SP_C128 ? DBL_EPSILON : FLT_EPSILON;
}

static inline double type_epsilon(sp_type type) {
    return type_is_half(type) ? 1.0 / (1 << half_fraction_bits(type)) : sum_epsilon(type);
}

static inline bool format_has_blocks(sp_format format) {
    return format == SP_BSR || format == SP_BELL;
}

static inline bool format_has_padding(sp_format format) {
    return format == SP_BELL || format == SP_SELL;
}

// Whether the format has a size of block or of slice.
static inline bool format_has_size(sp_format format) {
    return format_has_blocks(format) || format == SP_SELL;
}

enum { PADDING = -1 }; // as an index of BELL or SELL

void index_put(void *array, int bits, int64_t i, int64_t index);

// Rounds the value to the type. A real type takes the real part.
void value_put(void *array, sp_type type, int64_t i, Value value);
Value value_round(Value value, sp_type type);

// Where an element of a dense matrix lies in its values.
int64_t host_position(const sp_host_matrix *host, int64_t row, int64_t col);

// The lengths of the arrays. A dense matrix's values include its gaps.
int64_t host_offset_count(const sp_host_matrix *host);
int64_t host_index_count(const sp_host_matrix *host);
int64_t host_value_count(const sp_host_matrix *host);

// Every sparse format but COO is a list of lines: rows, block rows, or the columns of CSC. A line
// has slots in the array of indices, each for a square of values, which may be a single one.
typedef struct Slots {
    int64_t line;
    int64_t first, step, count;
} Slots;

int64_t host_side(const sp_host_matrix *host); // of those squares
int64_t host_lines(const sp_host_matrix *host);
Slots host_slots(const sp_host_matrix *host, int64_t line);

// Where the element (down, across) of a line's nth square lies in the values.
int64_t host_slot_position(const sp_host_matrix *host, const Slots *slots, int64_t nth,
                           int64_t down, int64_t across);

// Calls `visit` for each stored entry, with indices from 0. COO goes in the arrays' order, CSC
// column by column, and the rest row by row. Padding is passed over.
typedef void Visitor(void *context, int64_t row, int64_t col, double complex value);
void host_visit(const sp_host_matrix *host, Visitor *visit, void *context);

#endif
