#include "server/ops/assemble.h"

#include <inttypes.h>

#include "server/ops/arrays.h"

static void refuse_offset(Work *work, const Entries *e, Indices offsets, int64_t i) {
    int64_t offset = work_read_index(work, offsets, i), last = e->count + e->base;
    if (i == 0 && offset != e->base)
        work_fail(work, SP_ERROR_INVALID,
                  "the offsets start at %" PRId64 ", not at the base, %" PRId64, offset, e->base);
    else if (offset > last || i == e->rows)
        work_fail(work, SP_ERROR_INVALID,
                  "offsets[%" PRId64 "] is %" PRId64 ", but with %" PRId64
                  " entries the offsets end at %" PRId64,
                  i, offset, e->count, last);
    else
        work_fail(work, SP_ERROR_INVALID,
                  "the offsets decrease: offsets[%" PRId64 "] is %" PRId64 ", after %" PRId64, i,
                  offset, work_read_index(work, offsets, i - 1));
}

static void refuse_index(Work *work, const Entries *e, int64_t k, bool is_row) {
    const char *side = is_row ? "row" : "column";
    int64_t index = work_read_index(work, is_row ? e->row : e->col, k);
    fail_at_entry(work, k,
                  "entry %" PRId64 " has %s index %" PRId64 ", but the matrix has %" PRId64
                  " %ss, numbered from %" PRId64,
                  k + 1, side, index, is_row ? e->rows : e->cols, side, e->base);
}

static Findings survey(Work *work, const Entries *e, Indices offsets) {
    Findings *findings = work_findings(work);
    if (offsets.data) {
        WORK_MAP(work, survey_offsets, e->rows + 1, offsets, e->rows, e->count, e->base, findings);
        WORK_MAP(work, survey_csr, e->count, *e, offsets, findings);
    } else {
        WORK_MAP(work, survey_coo, e->count, *e, findings);
    }
    Findings found = work_read_findings(work, findings);
    const unsigned long long *first = found.first;
    if (first[FOUND_BAD_OFFSET] != NOT_FOUND)
        refuse_offset(work, e, offsets, (int64_t)first[FOUND_BAD_OFFSET]);
    else if (first[FOUND_BAD_ROW] < first[FOUND_BAD_COL])
        refuse_index(work, e, (int64_t)first[FOUND_BAD_ROW], true);
    else if (first[FOUND_BAD_COL] != NOT_FOUND)
        refuse_index(work, e, (int64_t)first[FOUND_BAD_COL], false);
    else if (first[FOUND_BAD_DIAGONAL] != NOT_FOUND)
        fail_at_entry(work, first[FOUND_BAD_DIAGONAL],
                      "entry %llu is on the diagonal of a %s matrix, so it must be %s",
                      first[FOUND_BAD_DIAGONAL] + 1, sp_symmetry_name(e->symmetry),
                      e->symmetry == SP_SKEW ? "zero" : "real");
    return found;
}

// Entry i of the result is the sum of sources order[starts[i]] up to order[starts[i + 1]].
typedef struct Runs {
    Indices order, starts; // an absent one is the identity
} Runs;

static Values sum_values(Work *work, const Entries *e, Runs runs, int64_t nnz, sp_type type) {
    if (!runs.order.data && type == e->values.type)
        return e->values;
    Values values = work_values(work, nnz, type);
    Findings *findings = work_findings(work);
    WORK_MAP(work, sum_runs, nnz, values, e->values, runs.order, runs.starts, e->count, e->symmetry,
             findings);
    Findings found = work_read_findings(work, findings);
    int64_t k = (int64_t)found.first[FOUND_BOTH_SIDES];
    if (found.first[FOUND_BOTH_SIDES] != NOT_FOUND) {
        int64_t row = work_read_index(work, e->row, k), col = work_read_index(work, e->col, k);
        fail_at_entry(work, k,
                      "a %s matrix gives each pair once, but this one has both (%" PRId64
                      ", %" PRId64 ") and (%" PRId64 ", %" PRId64
                      "). Give one triangle, or mark the matrix general",
                      sp_symmetry_name(e->symmetry), row, col, col, row);
    }
    check_values_fit(work, &found, type);
    return values;
}

static void pattern_in_order(Work *work, const Entries *e, Indices offsets, Storage *csr) {
    bool wide = needs_wide(e->rows, e->cols, e->count);
    csr->nnz = e->count;
    csr->col_indices = indices_as(work, e->col, e->count, e->base, wide);
    csr->offsets = offsets.data ? indices_as(work, offsets, e->rows + 1, e->base, wide)
                                : work_indices(work, e->rows + 1, wide);
    if (!offsets.data)
        WORK_MAP(work, offsets_from_rows, e->rows + 1, .offsets = csr->offsets, .row = e->row,
                 .count = e->count, .base = e->base);
}

static Indices keys_for(Work *work, const Entries *e, Indices order, int64_t count, bool by_row) {
    Indices keys = work_indices(work, count, order.wide);
    WORK_MAP(work, sort_keys, count, keys, order, *e, by_row);
    return keys;
}

// Sorts by column and then, stably, by row. Files that list whole columns need only the second.
static Runs pattern_by_sorting(Work *work, const Entries *e, bool cols_ascend, Storage *csr) {
    int64_t count = e->symmetry ? 2 * e->count : e->count;
    bool wide = needs_wide(e->rows, e->cols, count);
    Runs runs = {.order = indices_gathered(work, (Indices){0}, (Indices){0}, count, wide)};
    if (e->symmetry || !cols_ascend) {
        Indices keys = keys_for(work, e, runs.order, count, false);
        work_sort(work, &keys, &runs.order, count, e->cols - 1);
        work_drop(work, keys.array);
    }
    Indices row = keys_for(work, e, runs.order, count, true);
    work_sort(work, &row, &runs.order, count, e->rows);
    Indices col = keys_for(work, e, runs.order, count, false);

    Indices runs_before = work_indices(work, count + 1, wide);
    WORK_MAP(work, mark_runs, count + 1, runs_before, row, col, e->rows, count);
    work_scan(work, runs_before, runs_before, count + 1);
    csr->nnz = work_read_index(work, runs_before, count);

    csr->offsets = work_indices(work, e->rows + 1, needs_wide(e->rows, e->cols, csr->nnz));
    csr->col_indices = work_indices(work, csr->nnz, csr->offsets.wide);
    runs.starts = work_indices(work, csr->nnz + 1, wide);
    WORK_MAP(work, offsets_from_rows, e->rows + 1, csr->offsets, row, runs_before, count, 0);
    WORK_MAP(work, place_runs, count, csr->col_indices, runs.starts, runs_before, row, col, e->rows,
             count);
    work_drop(work, row.array);
    work_drop(work, col.array);
    work_drop(work, runs_before.array);
    return runs;
}

Matrix *assemble(Work *work, Entries entries, Indices offsets, sp_type type) {
    Findings found = survey(work, &entries, offsets);
    bool in_order = !entries.symmetry && found.first[FOUND_DISORDER] == NOT_FOUND;
    if (offsets.data && !in_order) {
        entries.row = rows_of(work, offsets, entries.rows, entries.count, entries.base,
                              entries.rows > INT32_MAX);
        found = survey(work, &entries, (Indices){0});
    }
    Storage csr = {.format = SP_CSR, .rows = entries.rows, .cols = entries.cols};
    Runs runs = {0};
    if (in_order)
        pattern_in_order(work, &entries, offsets, &csr);
    else
        runs =
            pattern_by_sorting(work, &entries, found.first[FOUND_COL_DESCENT] == NOT_FOUND, &csr);
    csr.values = sum_values(work, &entries, runs, csr.nnz, type);
    return work_matrix(work, &csr);
}
