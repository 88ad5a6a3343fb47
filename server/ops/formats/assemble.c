#include "server/ops/formats/assemble.h"

#include <inttypes.h>

#include "server/ops/arrays.h"
#include "server/ops/formats/compressed.h"

static void refuse_offset(Work *work, const Entries *e, Indices offsets, int64_t grain, int64_t i) {
    int64_t offset = work_read_index(work, offsets, i), last = e->count + e->base;
    if (i == 0 && offset != e->base)
        work_fail(work, SP_ERROR_INVALID,
                  "the offsets start at %" PRId64 ", not at the base, %" PRId64, offset, e->base);
    else if (offset > last || (i == e->rows && offset != last))
        work_fail(work, SP_ERROR_INVALID,
                  "offsets[%" PRId64 "] is %" PRId64 ", but with %" PRId64
                  " entries the offsets end at %" PRId64,
                  i, offset, e->count, last);
    else if (offset >= work_read_index(work, offsets, i - 1))
        work_fail(work, SP_ERROR_INVALID,
                  "offsets[%" PRId64 "] is %" PRId64
                  ", but the size of a slice is a multiple of its %" PRId64 " rows",
                  i, offset, grain);
    else
        work_fail(work, SP_ERROR_INVALID,
                  "the offsets decrease: offsets[%" PRId64 "] is %" PRId64 ", after %" PRId64, i,
                  offset, work_read_index(work, offsets, i - 1));
}

void check_offsets(Work *work, const Entries *e, Indices offsets, int64_t grain) {
    Findings *findings = work_findings(work);
    WORK_MAP(work, survey_offsets, e->rows + 1, offsets, e->rows, e->count, e->base, grain,
             findings);
    unsigned long long first = work_read_findings(work, findings).first[FOUND_BAD_OFFSET];
    if (first != NOT_FOUND)
        refuse_offset(work, e, offsets, grain, (int64_t)first);
}

static void refuse_index(Work *work, const Entries *e, int64_t k, bool is_row) {
    const char *side = is_row != e->transposed ? "row" : "column";
    int64_t index = work_read_index(work, is_row ? e->row : e->col, k);
    fail_at_entry(work, k,
                  "entry %" PRId64 " has %s index %" PRId64 ", but the matrix has %" PRId64
                  " %ss, numbered from %" PRId64,
                  k + 1, side, index, is_row ? e->rows : e->cols, side, e->base);
}

static Findings survey(Work *work, const Entries *e, Indices offsets) {
    Findings *findings = work_findings(work);
    if (offsets.data) {
        check_offsets(work, e, offsets, 1);
        WORK_MAP(work, survey_csr, e->count, *e, offsets, findings);
    } else {
        WORK_MAP(work, survey_coo, e->count, *e, findings);
    }
    Findings found = work_read_findings(work, findings);
    const unsigned long long *first = found.first;
    if (first[FOUND_BAD_ROW] < first[FOUND_BAD_COL])
        refuse_index(work, e, (int64_t)first[FOUND_BAD_ROW], true);
    else if (first[FOUND_BAD_COL] != NOT_FOUND)
        refuse_index(work, e, (int64_t)first[FOUND_BAD_COL], false);
    return found;
}

static void refuse_both_sides(Work *work, const Entries *e, int64_t k) {
    int64_t row = work_read_index(work, e->row, k), col = work_read_index(work, e->col, k);
    fail_at_entry(work, k,
                  "a %s matrix gives each pair once, but this one has both (%" PRId64 ", %" PRId64
                  ") and (%" PRId64 ", %" PRId64 "). Give one triangle, or mark the matrix general",
                  sp_symmetry_name(e->symmetry), row, col, col, row);
}

Values assemble_values(Work *work, const Entries *e, Csr pattern, Runs runs, Values sent,
                       sp_type type) {
    if (!runs.order.data)
        return values_as(work, sent, pattern.nnz, type, false);
    pattern.values = work_values(work, pattern.nnz, type);
    Findings *findings = work_findings(work);
    WORK_MAP(work, sum_runs, pattern.nnz, pattern.values, sent, runs.order, runs.starts, e->count,
             e->symmetry, findings);
    if (e->symmetry == SP_SKEW || e->symmetry == SP_HERMITIAN)
        WORK_MAP(work, survey_diagonal, pattern.rows, pattern, runs.order, runs.starts, e->symmetry,
                 findings);
    Findings found = work_read_findings(work, findings);
    unsigned long long diagonal = found.first[FOUND_BAD_DIAGONAL];
    if (diagonal != NOT_FOUND)
        fail_at_entry(
            work, diagonal, "entry %llu is on the diagonal of a %s matrix, so it must be %s",
            diagonal + 1, sp_symmetry_name(e->symmetry), e->symmetry == SP_SKEW ? "zero" : "real");
    if (found.first[FOUND_BOTH_SIDES] != NOT_FOUND)
        refuse_both_sides(work, e, (int64_t)found.first[FOUND_BOTH_SIDES]);
    check_values_fit(work, &found, type, NULL);
    return pattern.values;
}

static Csr pattern_in_order(Work *work, const Entries *e, Indices offsets) {
    bool wide = needs_wide(e->rows, e->cols, e->count);
    Csr csr = {.rows = e->rows, .cols = e->cols, .nnz = e->count};
    csr.indices = indices_as(work, e->col, e->count, e->base, wide);
    csr.offsets = offsets.data ? indices_as(work, offsets, e->rows + 1, e->base, wide)
                               : offsets_of(work, e->row, e->rows, e->count, e->base, wide);
    return csr;
}

static Indices keys_for(Work *work, const Entries *e, Indices order, int64_t count, bool by_row) {
    Indices keys = work_indices(work, count, order.wide);
    WORK_MAP(work, sort_keys, count, keys, order, *e, by_row);
    return keys;
}

// Sorts by column and then, stably, by row. Files that list whole columns need only the second.
Csr assemble_by_sorting(Work *work, const Entries *e, bool cols_ascend, Runs *runs) {
    int64_t count = e->symmetry ? 2 * e->count : e->count;
    bool wide = needs_wide(e->rows, e->cols, count);
    runs->order = indices_gathered(work, (Indices){0}, (Indices){0}, count, wide);
    if (e->symmetry || !cols_ascend) {
        Indices keys = keys_for(work, e, runs->order, count, false);
        work_sort(work, &keys, &runs->order, count, e->cols - 1);
        work_drop(work, keys.array);
    }
    Indices row = keys_for(work, e, runs->order, count, true);
    work_sort(work, &row, &runs->order, count, e->rows);
    Indices col = keys_for(work, e, runs->order, count, false);

    Indices runs_before = work_indices(work, count + 1, wide);
    WORK_MAP(work, mark_runs, count + 1, runs_before, row, col, e->rows, count);
    work_scan(work, runs_before, runs_before, count + 1);
    Csr csr = {.rows = e->rows, .cols = e->cols, .nnz = work_read_index(work, runs_before, count)};

    Indices firsts = offsets_of(work, row, e->rows, count, 0, wide);
    csr.offsets = indices_gathered(work, runs_before, firsts, e->rows + 1,
                                   needs_wide(e->rows, e->cols, csr.nnz));
    work_drop(work, firsts.array);
    csr.indices = work_indices(work, csr.nnz, csr.offsets.wide);
    runs->starts = work_indices(work, csr.nnz + 1, wide);
    WORK_MAP(work, place_runs, count, csr.indices, runs->starts, runs_before, row, col, e->rows,
             count);
    work_drop(work, row.array);
    work_drop(work, col.array);
    work_drop(work, runs_before.array);
    return csr;
}

Csr assemble_pattern(Work *work, Entries *e, Indices offsets, Runs *runs) {
    Findings found = survey(work, e, offsets);
    csr_require_offsets(work, e->rows, needs_wide(e->rows, e->cols, 0));
    if (!e->symmetry && found.first[FOUND_DISORDER] == NOT_FOUND)
        return pattern_in_order(work, e, offsets);
    if (offsets.data) {
        e->row = rows_of(work, offsets, e->rows, e->count, e->base, e->rows >= INT32_MAX);
        found = survey(work, e, (Indices){0});
    }
    return assemble_by_sorting(work, e, found.first[FOUND_COL_DESCENT] == NOT_FOUND, runs);
}
