// Maps for alpha X + beta Y.
#ifndef BACKEND_MAPS_SUMS_H
#define BACKEND_MAPS_SUMS_H

#include "server/backend/maps/dense.h"
#include "server/backend/maps/search.h"

// A zero scale reads nothing, and a real one never multiplies an Inf by its missing part.
PORTABLE Number scaled_value(Number scale, Values values, int64_t i) {
    Number zero = {0, 0}, x = number_is_zero(scale) ? zero : value_get(values, i);
    Number product = {scale.re * x.re, scale.re * x.im};
    if (scale.im != 0) {
        product.re -= scale.im * x.im;
        product.im += scale.im * x.re;
    }
    return product;
}

PORTABLE void value_add(Values to, int64_t i, Number term) {
    Number sum = value_get(to, i);
    sum.re += term.re;
    sum.im += term.im;
    value_put(to, i, sum);
}

struct scale_values {
    Values to, from;
    Number scale;
};
PORTABLE void scale_values(const struct scale_values *m, int64_t i) {
    value_put(m->to, i, scaled_value(m->scale, m->from, i));
}

// For each entry of a sparse matrix: adds it, scaled, to a dense one.
struct add_to_dense {
    Dense to;
    Indices row, col;
    Values values;
    Number scale;
};
PORTABLE void add_to_dense(const struct add_to_dense *m, int64_t k) {
    value_add(m->to.values, dense_position(&m->to, index_get(m->row, k), index_get(m->col, k)),
              scaled_value(m->scale, m->values, k));
}

// A sparse sum has the entries of X, and those of Y that are new. Each one's position is its
// position in X plus the new entries before it.
typedef struct Union {
    Csr sum, x, y;
    Indices x_row, y_row;
    Indices new_before; // for each entry of Y, and one more
    Number beta;
} Union;

// For each entry of Y, and one more: 1 if it is new, to be scanned.
struct mark_new_entries {
    Union of;
};
PORTABLE void mark_new_entries(const struct mark_new_entries *m, int64_t k) {
    const Union *u = &m->of;
    index_put(u->new_before, k,
              k < u->y.nnz &&
                  csr_find(&u->x, index_get(u->y_row, k), index_get(u->y.indices, k)) < 0);
}

// For each row, and one more.
struct unite_offsets {
    Union of;
};
PORTABLE void unite_offsets(const struct unite_offsets *m, int64_t row) {
    const Union *u = &m->of;
    index_put(u->sum.offsets, row,
              index_get(u->x.offsets, row) +
                  index_get(u->new_before, index_get(u->y.offsets, row)));
}

// For each entry of X.
struct place_old_entries {
    Union of;
};
PORTABLE void place_old_entries(const struct place_old_entries *m, int64_t k) {
    const Union *u = &m->of;
    int64_t col = index_get(u->x.indices, k);
    int64_t at = k + index_get(u->new_before, csr_search(&u->y, index_get(u->x_row, k), col));
    index_put(u->sum.indices, at, col);
    value_move(u->sum.values, at, u->x.values, k);
}

// For each entry of Y, once those of X are in place.
struct add_new_entries {
    Union of;
};
PORTABLE void add_new_entries(const struct add_new_entries *m, int64_t k) {
    const Union *u = &m->of;
    int64_t col = index_get(u->y.indices, k), news = index_get(u->new_before, k);
    int64_t at = csr_search(&u->x, index_get(u->y_row, k), col) + news;
    Number term = scaled_value(u->beta, u->y.values, k);
    if (index_get(u->new_before, k + 1) == news) {
        value_add(u->sum.values, at, term);
    } else {
        index_put(u->sum.indices, at, col);
        value_put(u->sum.values, at, term);
    }
}

#endif
