// From a list of entries to the arrays of each format.
#include <sys/param.h>

#include "tests/support/reference.h"
#include "tests/support/tools.h"

// An entry on its way into a format of lines and slots (see host.h).
typedef struct Cell {
    const Entry *entry;
    int64_t line, index;
    int64_t down, across; // within its square
    uint64_t order;       // of its square among those of the line
    int64_t nth;          // slot of the line
} Cell;

static void *new_values(sp_host_matrix *host) {
    void *values = allocate_spoiled(host_value_count(host), sp_type_size(host->type));
    host->values = values;
    return values;
}

static void fill_dense(const Reference *matrix, sp_host_matrix *host) {
    host->nnz = host->rows * host->cols;
    void *values = new_values(host);
    for (int64_t row = 0; row < host->rows; row++)
        for (int64_t col = 0; col < host->cols; col++)
            value_put(values, host->type, host_position(host, row, col), 0);
    for (int64_t k = 0; k < matrix->count; k++) {
        const Entry *entry = &matrix->entries[k];
        value_put(values, host->type, host_position(host, entry->row, entry->col), entry->value);
    }
}

static void fill_coordinates(const Reference *matrix, sp_host_matrix *host) {
    host->nnz = matrix->count;
    void *rows = allocate(host->nnz, index_size(host->index_bits));
    void *cols = allocate(host->nnz, index_size(host->index_bits));
    void *values = new_values(host);
    for (int64_t k = 0; k < matrix->count; k++) {
        const Entry *entry = &matrix->entries[k];
        index_put(rows, host->index_bits, k, entry->row + host->base);
        index_put(cols, host->index_bits, k, entry->col + host->base);
        value_put(values, host->type, k, entry->value);
    }
    host->row_indices = rows;
    host->col_indices = cols;
}

static int compare_cells(const void *left, const void *right) {
    const Cell *a = left, *b = right;
    if (a->line != b->line)
        return a->line > b->line ? 1 : -1;
    if (a->order != b->order)
        return a->order > b->order ? 1 : -1;
    return (a->entry > b->entry) - (a->entry < b->entry);
}

// The cells of one block are neighbours.
static Cell *cells_of(const Reference *matrix, const sp_host_matrix *host) {
    Cell *cells = allocate(matrix->count, sizeof *cells);
    int64_t side = host_side(host);
    uint64_t scramble = reference_is_sorted(matrix) ? 1 : UINT64_C(0x9e3779b97f4a7c15);
    for (int64_t k = 0; k < matrix->count; k++) {
        const Entry *entry = &matrix->entries[k];
        int64_t line = host->format == SP_CSC ? entry->col : entry->row;
        int64_t index = host->format == SP_CSC ? entry->row : entry->col;
        cells[k] = (Cell){.entry = entry, .line = line, .index = index};
        if (side > 1 && index == PADDING)
            cells[k].line /= side;
        else if (side > 1)
            cells[k] = (Cell){entry, line / side, index / side, line % side, index % side, 0, 0};
        cells[k].order = (uint64_t)cells[k].index * scramble;
    }
    if (side > 1)
        qsort(cells, matrix->count, sizeof *cells, compare_cells);
    return cells;
}

// A cell shares the slot of the one before it if their square is the same and its place there is
// free. Gives the number of slots in each line.
static int64_t *assign_slots(Cell *cells, int64_t count, const sp_host_matrix *host) {
    int64_t side = host_side(host), slots = 0;
    int64_t *lengths = allocate(host_lines(host), sizeof *lengths);
    int64_t *taken_in = allocate(side * side, sizeof *taken_in);
    for (int64_t k = 0; k < count; k++) {
        Cell *cell = &cells[k];
        int64_t *taken = &taken_in[cell->down * side + cell->across];
        if (*taken == slots || cell->line != cell[-1].line || cell->index != cell[-1].index) {
            lengths[cell->line]++;
            slots++;
        }
        *taken = slots;
        cell->nth = lengths[cell->line] - 1;
    }
    free(taken_in);
    return lengths;
}

static int64_t longest(const int64_t *lengths, int64_t first, int64_t end) {
    int64_t length = 0;
    for (int64_t line = first; line < end; line++)
        length = MAX(length, lengths[line]);
    return length;
}

static void make_room(const int64_t *lengths, sp_host_matrix *host) {
    int64_t lines = host_lines(host), step = host->format == SP_SELL ? host->block : 1;
    host->nnz = 0;
    if (host->format == SP_BELL) {
        host->ell_cols = MAX(host->ell_cols, longest(lengths, 0, lines) * host->block);
        return;
    }
    void *offsets = allocate(host_offset_count(host), index_size(host->offset_bits));
    index_put(offsets, host->offset_bits, 0, host->base);
    for (int64_t line = 0; line < lines; line += step) {
        host->nnz += step * longest(lengths, line, MIN(line + step, lines));
        index_put(offsets, host->offset_bits, line / step + 1, host->nnz + host->base);
    }
    host->offsets = offsets;
}

// The part of a block that lies beyond the shape stays NaN.
static void clear_block(const sp_host_matrix *host, const Slots *slots, const Cell *cell,
                        void *values) {
    int64_t side = host->block;
    for (int64_t down = 0; down < MIN(side, host->rows - cell->line * side); down++)
        for (int64_t across = 0; across < MIN(side, host->cols - cell->index * side); across++)
            value_put(values, host->type, host_slot_position(host, slots, cell->nth, down, across),
                      0);
}

static void fill_lines(const Reference *matrix, sp_host_matrix *host) {
    Cell *cells = cells_of(matrix, host);
    int64_t *lengths = assign_slots(cells, matrix->count, host);
    make_room(lengths, host);
    void *indices = allocate_spoiled(host_index_count(host), index_size(host->index_bits));
    void *values = new_values(host);
    for (const Cell *cell = cells; cell < cells + matrix->count; cell++) {
        if (cell->index == PADDING && format_has_padding(host->format))
            continue;
        Slots slots = host_slots(host, cell->line);
        int64_t slot = slots.first + cell->nth * slots.step;
        if (host_side(host) > 1 && index_at(indices, host->index_bits, slot) == PADDING)
            clear_block(host, &slots, cell, values);
        index_put(indices, host->index_bits, slot, cell->index + host->base);
        value_put(values, host->type,
                  host_slot_position(host, &slots, cell->nth, cell->down, cell->across),
                  cell->entry->value);
    }
    *(host->format == SP_CSC ? &host->row_indices : &host->col_indices) = indices;
    free(lengths);
    free(cells);
}

sp_host_matrix reference_to_host(const Reference *matrix, sp_host_matrix form) {
    form.rows = matrix->rows;
    form.cols = matrix->cols;
    (form.format == SP_DENSE ? fill_dense
     : form.format == SP_COO ? fill_coordinates
                             : fill_lines)(matrix, &form);
    return form;
}
