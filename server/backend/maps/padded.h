// Maps that read BSR, Blocked-ELL and Sliced-ELL.
//
// Each index is a slot, and a group is the slots of one block row or one slice. The slots that a
// row meets are its line. In a tidy matrix a line's indices ascend, and its padding comes last.
#ifndef BACKEND_MAPS_PADDED_H
#define BACKEND_MAPS_PADDED_H

#include "server/backend/maps/survey.h"

typedef struct Padded {
    sp_format format;
    int64_t rows, cols, block, groups;
    int64_t width; // slots in each group of Blocked-ELL, which has no offsets
    int64_t base;
    bool col_order; // within the blocks of BSR
    Indices offsets, indices;
    Indices group_of; // each slot's; only `locate` needs it, and only where there are offsets
} Padded;

PORTABLE int64_t group_begin(const Padded *p, int64_t group) {
    return p->format == SP_BELL ? group * p->width : index_get(p->offsets, group) - p->base;
}

// The columns that one index stands for.
PORTABLE int64_t slot_side(const Padded *p) {
    return p->format == SP_SELL ? 1 : p->block;
}

// From one slot of a line to the next.
PORTABLE int64_t slot_step(const Padded *p) {
    return p->format == SP_SELL ? p->block : 1;
}

PORTABLE bool slot_is_padding(const Padded *p, int64_t slot) {
    if (p->format == SP_SELL && slot >= group_begin(p, p->groups - 1) &&
        (p->groups - 1) * p->block + slot % p->block >= p->rows)
        return true;
    return p->format != SP_BSR && index_get(p->indices, slot) == PADDING;
}

// Of the value in row r and column c of a slot's block, in a tidy matrix.
PORTABLE int64_t block_position(const Padded *p, int64_t group, int64_t slot, int64_t r,
                                int64_t c) {
    if (p->format == SP_BSR)
        return (slot * p->block + r) * p->block + c;
    return ((group * p->block + r) * p->width + slot - group * p->width) * p->block + c;
}

typedef struct Place {
    int64_t row, col, nth; // it is the row's entry number `nth`, if the matrix is tidy
    int64_t position;      // among the values, once blocks are in row order
    bool is_entry;
} Place;

PORTABLE Place locate(const Padded *p, int64_t position) {
    int64_t side = slot_side(p), line = quotient(position, side), c = position - line * side;
    int64_t slot, group, row;
    if (p->format == SP_BELL) {
        row = quotient(line, p->width);
        group = quotient(row, p->block);
        slot = line - (row - group) * p->width;
    } else {
        int64_t whole = quotient(line, p->block), r = line - whole * p->block;
        slot = p->format == SP_BSR ? whole : position;
        group = index_get(p->group_of, slot);
        row = group * p->block + (p->col_order ? c : r);
        if (p->col_order) {
            position = block_position(p, group, slot, c, r);
            c = r;
        }
    }
    int64_t index = index_get(p->indices, slot), nth = slot - group_begin(p, group);
    Place place = {row, 0, p->format == SP_SELL ? quotient(nth, p->block) : nth * side + c,
                   position, row < p->rows && index != PADDING};
    place.col = place.is_entry ? (index - p->base) * side + c : 0;
    place.is_entry = place.is_entry && place.col < p->cols;
    return place;
}

// For each slot, once the offsets are known to be right.
struct survey_slots {
    Padded padded;
    int64_t index_limit;
    Findings *findings;
};
PORTABLE void survey_slots(const struct survey_slots *m, int64_t slot) {
    const Padded *p = &m->padded;
    if (slot_is_padding(p, slot))
        return;
    int64_t index = index_get(p->indices, slot), before = slot - slot_step(p);
    if (!index_is_inside(index, p->base, m->index_limit))
        findings_note(m->findings, FOUND_BAD_COL, slot);
    if (before < 0 || (index > index_get(p->indices, before) && !slot_is_padding(p, before)))
        return;
    int64_t group = p->format == SP_BELL
                        ? slot / p->width
                        : index_search(p->offsets, 0, p->groups, slot + p->base + 1) - 1;
    if (before >= group_begin(p, group))
        findings_note(m->findings, FOUND_DISORDER, slot);
}

struct clean_slots {
    Indices to;
    Padded from;
};
PORTABLE void clean_slots(const struct clean_slots *m, int64_t slot) {
    index_put(m->to, slot,
              slot_is_padding(&m->from, slot) ? (int64_t)PADDING
                                              : index_get(m->from.indices, slot) - m->from.base);
}

// For each value: copies an entry, and zeroes padding.
struct clean_values {
    Values to, from;
    Padded padded;
    Findings *findings;
};
PORTABLE void clean_values(const struct clean_values *m, int64_t i) {
    Place place = locate(&m->padded, i);
    Number zero = {0, 0};
    value_put_checked(m->to, place.position, place.is_entry ? value_get(m->from, i) : zero,
                      m->findings, i);
}

// For each value. Padding goes to the row past the last.
struct list_places {
    Indices row, col;
    Padded padded;
};
PORTABLE void list_places(const struct list_places *m, int64_t i) {
    Place place = locate(&m->padded, i);
    index_put(m->row, i, place.is_entry ? place.row : m->padded.rows);
    index_put(m->col, i, place.is_entry ? place.col : 0);
}

// counts[i] = the entries in the `run` rows from i * run on, which share a line; 0 past the last
// row.
struct count_line_entries {
    Indices counts;
    Padded padded;
    int64_t run;
};
PORTABLE void count_line_entries(const struct count_line_entries *m, int64_t i) {
    const Padded *p = &m->padded;
    int64_t row = i * m->run, entries = 0;
    if (row < p->rows) {
        int64_t group = quotient(row, p->block), first = group_begin(p, group), step = slot_step(p);
        int64_t high = quotient(group_begin(p, group + 1) - first, step);
        int64_t used = p->format == SP_BSR ? high : 0;
        first += p->format == SP_SELL ? row - group * p->block : 0;
        while (used < high) {
            int64_t middle = used + (high - used) / 2;
            if (index_get(p->indices, first + middle * step) == PADDING)
                high = middle;
            else
                used = middle + 1;
        }
        int64_t end =
            used ? (index_get(p->indices, first + (used - 1) * step) + 1) * slot_side(p) : 0;
        entries = (used * slot_side(p) - (end > p->cols ? end - p->cols : 0)) *
                  (p->rows - row < m->run ? p->rows - row : m->run);
    }
    index_put(m->counts, i, entries);
}

// For each value. `to` has its offsets.
struct unpad_entries {
    Csr to;
    Padded padded;
    Values values;
};
PORTABLE void unpad_entries(const struct unpad_entries *m, int64_t i) {
    Place place = locate(&m->padded, i);
    if (!place.is_entry)
        return;
    int64_t at = index_get(m->to.offsets, place.row) + place.nth;
    index_put(m->to.indices, at, place.col);
    value_move(m->to.values, at, m->values, i);
}

#endif
