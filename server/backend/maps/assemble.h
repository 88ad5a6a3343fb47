// Maps that turn checked entries into CSR, around two stable sorts.
//
// A triangle of n entries is sorted as 2n: source n + k is the mirror image of entry k. The mirror
// image of a diagonal entry is put in the row past the last, where nothing reads it.
#ifndef BACKEND_MAPS_ASSEMBLE_H
#define BACKEND_MAPS_ASSEMBLE_H

#include "server/backend/maps/search.h"
#include "server/backend/maps/survey.h"

PORTABLE int64_t source_row(const Entries *e, int64_t source) {
    if (source < e->count)
        return index_get(e->row, source) - e->base;
    int64_t row = index_get(e->col, source - e->count);
    return row == index_get(e->row, source - e->count) ? e->rows : row - e->base;
}

PORTABLE int64_t source_col(const Entries *e, int64_t source) {
    return (source < e->count ? index_get(e->col, source) : index_get(e->row, source - e->count)) -
           e->base;
}

// keys[i] = the row, or the column, of source order[i].
struct sort_keys {
    Indices keys, order;
    Entries entries;
    bool by_row;
};
PORTABLE void sort_keys(const struct sort_keys *m, int64_t i) {
    int64_t source = index_or_self(m->order, i);
    index_put(m->keys, i,
              m->by_row ? source_row(&m->entries, source) : source_col(&m->entries, source));
}

// heads[i] = 1 where a run of equal places starts, else 0; also for i = count, to be scanned.
struct mark_runs {
    Indices heads, row, col;
    int64_t rows, count;
};
PORTABLE void mark_runs(const struct mark_runs *m, int64_t i) {
    bool is_entry = i < m->count && index_get(m->row, i) < m->rows;
    index_put(m->heads, i,
              is_entry && (i == 0 || index_get(m->row, i) != index_get(m->row, i - 1) ||
                           index_get(m->col, i) != index_get(m->col, i - 1)));
}

// Writes each run's column and start. `runs_before` is the scan of the heads.
struct place_runs {
    Indices indices, starts, runs_before, row, col;
    int64_t rows, count;
};
PORTABLE void place_runs(const struct place_runs *m, int64_t i) {
    int64_t run = index_get(m->runs_before, i);
    if (i < m->count && index_get(m->runs_before, i + 1) != run) {
        index_put(m->indices, run, index_get(m->col, i));
        index_put(m->starts, run, i);
    }
    if (i == 0) // the last run ends where the unread row begins
        index_put(m->starts, index_get(m->runs_before, m->count),
                  index_search(m->row, 0, m->count, m->rows));
}

// Sums run i in the order given, so that the same upload always gives the same bits.
struct sum_runs {
    Values to, from;
    Indices order, starts;
    int64_t count;
    sp_symmetry symmetry;
    Findings *findings;
};
PORTABLE void sum_runs(const struct sum_runs *m, int64_t i) {
    int64_t begin = index_or_self(m->starts, i), end = index_or_self(m->starts, i + 1);
    int64_t first = index_or_self(m->order, begin);
    bool mirrored = first >= m->count;
    int64_t entry = mirrored ? first - m->count : first;
    Number sum = value_get(m->from, entry);
    for (int64_t at = begin + 1; at < end; at++) {
        int64_t source = index_get(m->order, at),
                next = source >= m->count ? source - m->count : source;
        if ((source >= m->count) != mirrored)
            findings_note(m->findings, FOUND_BOTH_SIDES, next > entry ? next : entry);
        Number term = value_get(m->from, next), before = sum;
        sum.re += term.re;
        sum.im += term.im;
        if ((isinf(sum.re) && !isinf(before.re) && !isinf(term.re)) ||
            (isinf(sum.im) && !isinf(before.im) && !isinf(term.im)))
            findings_note(m->findings, FOUND_OVERFLOW, next);
    }
    if (mirrored && m->symmetry == SP_SKEW)
        sum.re = -sum.re;
    if (mirrored && m->symmetry != SP_SYMMETRIC)
        sum.im = -sum.im;
    value_put_checked(m->to, i, sum, m->findings, entry);
}

// For each row of a skew-symmetric or Hermitian matrix. It notes the first source of a bad sum.
struct survey_diagonal {
    Csr sums;
    Indices order, starts;
    sp_symmetry symmetry;
    Findings *findings;
};
PORTABLE void survey_diagonal(const struct survey_diagonal *m, int64_t row) {
    int64_t at = csr_find(&m->sums, row, row);
    if (at < 0)
        return;
    Number value = value_get(m->sums.values, at);
    if (value.im != 0 || (m->symmetry == SP_SKEW && value.re != 0))
        findings_note(m->findings, FOUND_BAD_DIAGONAL,
                      index_get(m->order, index_get(m->starts, at)));
}

#endif
