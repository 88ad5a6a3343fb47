// Maps that copy and compare arrays.
#ifndef BACKEND_MAPS_COPY_H
#define BACKEND_MAPS_COPY_H

#include "server/backend/maps/findings.h"

// to[i] = from[order[i]] - base. An absent `from` or `order` is the identity.
struct copy_indices {
    Indices to, from, order;
    int64_t base;
};
PORTABLE void copy_indices(const struct copy_indices *m, int64_t i) {
    index_put(m->to, i, index_or_self(m->from, index_or_self(m->order, i)) - m->base);
}

// to[i] = from[order[i]]. The new type must hold every value of the old.
struct copy_values {
    Values to, from;
    Indices order;
    bool conjugate;
};
PORTABLE void copy_values(const struct copy_values *m, int64_t i) {
    Number value = value_get(m->from, index_or_self(m->order, i));
    if (m->conjugate)
        value.im = -value.im;
    value_put(m->to, i, value);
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
