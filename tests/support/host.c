#include "tests/support/host.h"

#include <sys/param.h>

void index_put(void *array, int bits, int64_t i, int64_t index) {
    if (bits == 64)
        ((int64_t *)array)[i] = index;
    else
        ((int32_t *)array)[i] = (int32_t)index;
}

void value_put(void *array, sp_type type, int64_t i, Value value) {
    if (type == SP_F32)
        ((float *)array)[i] = (float)creall(value);
    else if (type == SP_F64)
        ((double *)array)[i] = (double)creall(value);
    else if (type == SP_C64)
        ((float complex *)array)[i] = (float complex)value;
    else if (type == SP_C128)
        ((double complex *)array)[i] = (double complex)value;
    else
        ((uint16_t *)array)[i] = half_bits((double)creall(value), type);
}

Value value_round(Value value, sp_type type) {
    if (type_is_half(type))
        return half_value(half_bits((double)creall(value), type), type);
    Value rounded = type_epsilon(type) == FLT_EPSILON ? (Value)(float complex)value
                                                      : (Value)(double complex)value;
    return sp_type_is_complex(type) ? rounded : creall(rounded);
}

int64_t host_position(const sp_host_matrix *host, int64_t row, int64_t col) {
    if (host->order == SP_COL_ORDER)
        return col * (host->leading ? host->leading : host->rows) + row;
    return row * (host->leading ? host->leading : host->cols) + col;
}

int64_t host_side(const sp_host_matrix *host) {
    return format_has_blocks(host->format) ? host->block : 1;
}

int64_t host_lines(const sp_host_matrix *host) {
    return host->format == SP_CSC ? host->cols : howmany(host->rows, host_side(host));
}

int64_t host_offset_count(const sp_host_matrix *host) {
    if (host->format == SP_COO || host->format == SP_BELL || host->format == SP_DENSE)
        return 0;
    return 1 + (host->format == SP_SELL ? howmany(host->rows, host->block) : host_lines(host));
}

int64_t host_index_count(const sp_host_matrix *host) {
    if (host->format == SP_BELL)
        return host_lines(host) * (host->ell_cols / host->block);
    return host->format == SP_DENSE ? 0 : host->nnz;
}

int64_t host_value_count(const sp_host_matrix *host) {
    if (host->format != SP_DENSE)
        return host_index_count(host) * host_side(host) * host_side(host);
    return host->rows && host->cols ? host_position(host, host->rows - 1, host->cols - 1) + 1 : 0;
}

Slots host_slots(const sp_host_matrix *host, int64_t line) {
    if (host->format == SP_BELL) {
        int64_t width = host->ell_cols / host->block;
        return (Slots){line, line * width, 1, width};
    }
    int64_t step = host->format == SP_SELL ? host->block : 1;
    int64_t start = index_at(host->offsets, host->offset_bits, line / step);
    int64_t end = index_at(host->offsets, host->offset_bits, line / step + 1);
    return (Slots){line, start - host->base + line % step, step, (end - start) / step};
}

int64_t host_slot_position(const sp_host_matrix *host, const Slots *slots, int64_t nth,
                           int64_t down, int64_t across) {
    int64_t side = host_side(host);
    if (host->format == SP_BELL)
        return (slots->line * side + down) * host->ell_cols + nth * side + across;
    return (slots->first + nth * slots->step) * side * side +
           (host->order == SP_COL_ORDER ? across * side + down : down * side + across);
}

static void visit_dense(const sp_host_matrix *host, Visitor *visit, void *context) {
    for (int64_t row = 0; row < host->rows; row++)
        for (int64_t col = 0; col < host->cols; col++)
            visit(context, row, col,
                  value_at(host->values, host->type, host_position(host, row, col)));
}

static void visit_coordinates(const sp_host_matrix *host, Visitor *visit, void *context) {
    for (int64_t k = 0; k < host->nnz; k++)
        visit(context, index_at(host->row_indices, host->index_bits, k) - host->base,
              index_at(host->col_indices, host->index_bits, k) - host->base,
              value_at(host->values, host->type, k));
}

static void visit_columns(const sp_host_matrix *host, Visitor *visit, void *context) {
    for (int64_t col = 0; col < host->cols; col++) {
        Slots slots = host_slots(host, col);
        for (int64_t k = slots.first; k < slots.first + slots.count; k++)
            visit(context, index_at(host->row_indices, host->index_bits, k) - host->base, col,
                  value_at(host->values, host->type, k));
    }
}

// A square may reach past the last column. One that starts past it is visited, to be noticed.
static void visit_rows(const sp_host_matrix *host, Visitor *visit, void *context) {
    int64_t side = host_side(host);
    for (int64_t row = 0; row < host->rows; row++) {
        Slots slots = host_slots(host, row / side);
        for (int64_t nth = 0, down = row % side; nth < slots.count; nth++) {
            int64_t slot = slots.first + nth * slots.step;
            int64_t index = index_at(host->col_indices, host->index_bits, slot);
            if (index == PADDING && format_has_padding(host->format))
                continue;
            int64_t col = (index - host->base) * side, width = MAX(1, MIN(side, host->cols - col));
            for (int64_t across = 0; across < width; across++)
                visit(context, row, col + across,
                      value_at(host->values, host->type,
                               host_slot_position(host, &slots, nth, down, across)));
        }
    }
}

void host_visit(const sp_host_matrix *host, Visitor *visit, void *context) {
    (host->format == SP_DENSE ? visit_dense
     : host->format == SP_COO ? visit_coordinates
     : host->format == SP_CSC ? visit_columns
                              : visit_rows)(host, visit, context);
}
