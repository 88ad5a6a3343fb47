// Maps that check uploaded indices. They are the only code that sees an unchecked index, so they
// never use one as a position.
#ifndef BACKEND_MAPS_SURVEY_H
#define BACKEND_MAPS_SURVEY_H

#include "server/backend/maps/findings.h"

// Entries in any order, perhaps repeated.
typedef struct Entries {
    int64_t rows, cols, count, base;
    sp_symmetry symmetry;
    Indices row, col;
    bool transposed; // as CSC is: messages call its rows columns
} Entries;

PORTABLE bool index_is_inside(int64_t index, int64_t base, int64_t size) {
    return index >= base && index - base < size;
}

// For each of the rows + 1 offsets, which must be multiples of `grain` past the base.
struct survey_offsets {
    Indices offsets;
    int64_t rows, count, base, grain;
    Findings *findings;
};
PORTABLE void survey_offsets(const struct survey_offsets *m, int64_t i) {
    int64_t offset = index_get(m->offsets, i), last = m->count + m->base;
    bool follows = i == 0 ? offset == m->base : offset >= index_get(m->offsets, i - 1);
    if (!follows || offset > last || (i == m->rows && offset != last) ||
        (m->grain > 1 && offset % m->grain != m->base))
        findings_note(m->findings, FOUND_BAD_OFFSET, i);
}

// For each entry of CSR, which has `offsets` in place of entries.row.
struct survey_csr {
    Entries entries;
    Indices offsets;
    Findings *findings;
};
PORTABLE void survey_csr(const struct survey_csr *m, int64_t k) {
    const Entries *e = &m->entries;
    int64_t col = index_get(e->col, k);
    if (!index_is_inside(col, e->base, e->cols))
        findings_note(m->findings, FOUND_BAD_COL, k);
    if (k == 0 || col > index_get(e->col, k - 1))
        return;
    int64_t row = index_search(m->offsets, 0, e->rows, k + e->base);
    if (index_get(m->offsets, row) != k + e->base)
        findings_note(m->findings, FOUND_DISORDER, k);
}

// For each entry of COO.
struct survey_coo {
    Entries entries;
    Findings *findings;
};
PORTABLE void survey_coo(const struct survey_coo *m, int64_t k) {
    const Entries *e = &m->entries;
    int64_t row = index_get(e->row, k), col = index_get(e->col, k);
    if (!index_is_inside(row, e->base, e->rows))
        findings_note(m->findings, FOUND_BAD_ROW, k);
    if (!index_is_inside(col, e->base, e->cols))
        findings_note(m->findings, FOUND_BAD_COL, k);
    if (k == 0)
        return;
    int64_t row_before = index_get(e->row, k - 1), col_before = index_get(e->col, k - 1);
    if (row < row_before || (row == row_before && col <= col_before))
        findings_note(m->findings, FOUND_DISORDER, k);
    if (col < col_before)
        findings_note(m->findings, FOUND_COL_DESCENT, k);
}

#endif
