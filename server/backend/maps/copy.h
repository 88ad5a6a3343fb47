// Maps that copy and compare arrays.
#ifndef BACKEND_MAPS_COPY_H
#define BACKEND_MAPS_COPY_H

#include "server/backend/maps/findings.h"

// to[i] = from[order[i]] - base. An absent `from` or `order` is the identity, and padding stays.
struct copy_indices {
    Indices to, from, order;
    int64_t base;
};
PORTABLE void copy_indices(const struct copy_indices *m, int64_t i) {
    int64_t index = index_or_self(m->from, index_or_self(m->order, i));
    index_put(m->to, i, index == PADDING ? index : index - m->base);
}

// Without `findings`, a value that the new type cannot hold overflows as IEEE 754 says.
struct copy_values {
    Values to, from;
    bool conjugate;
    Findings *findings;
};
PORTABLE void copy_values(const struct copy_values *m, int64_t i) {
    Number value = value_get(m->from, i);
    if (m->conjugate)
        value.im = -value.im;
    value_put_checked(m->to, i, value, m->findings, i);
}

// Entry i is entry order[i] of the source. Without `indices`, only the values move.
struct gather_entries {
    Indices indices, from_indices, order;
    Values values, from_values;
};
PORTABLE void gather_entries(const struct gather_entries *m, int64_t i) {
    int64_t source = index_get(m->order, i);
    int64_t index = m->indices.data ? index_get(m->from_indices, source) : 0;
    value_move(m->values, i, m->from_values, source);
    if (m->indices.data)
        index_put(m->indices, i, index);
}

// Compares bits, two bytes at a time: every element's size is even.
struct compare_halfwords {
    const uint16_t *a, *b;
    Findings *findings;
};
PORTABLE void compare_halfwords(const struct compare_halfwords *m, int64_t i) {
    if (m->a[i] != m->b[i])
        findings_note(m->findings, FOUND_DIFFERENCE, i);
}

#endif
