#include "server/ops/formats/padded.h"

#include <inttypes.h>

#include "server/ops/arrays.h"
#include "server/ops/formats/assemble.h"
#include "server/ops/formats/compressed.h"

Padded padded_view(const Storage *storage) {
    return (Padded){.format = storage->format,
                    .rows = storage->rows,
                    .cols = storage->cols,
                    .block = storage->block,
                    .groups = (storage->rows + storage->block - 1) / storage->block,
                    .width = storage->ell_cols / storage->block,
                    .offsets = storage->offsets,
                    .indices = storage->col_indices};
}

// For the maps that locate values. The caller drops group_of.
static Padded locating_view(Work *work, const Storage *storage, int64_t base, sp_order order) {
    Padded p = padded_view(storage);
    p.base = base;
    p.col_order = p.format == SP_BSR && order == SP_COL_ORDER;
    if (p.format == SP_BELL)
        return p;
    p.offsets = indices_as(work, p.offsets, p.groups + 1, base, p.offsets.wide);
    p.group_of = rows_of(work, p.offsets, p.groups, storage->slots, 0, p.groups > INT32_MAX);
    p.offsets = storage->offsets;
    return p;
}

bool padded_check(Work *work, const Storage *sent, int64_t base) {
    Padded p = padded_view(sent);
    p.base = base;
    if (p.format != SP_BELL)
        check_offsets(work, &(Entries){.rows = p.groups, .count = sent->slots, .base = base},
                      p.offsets, slot_step(&p));
    int64_t limit = (p.cols + slot_side(&p) - 1) / slot_side(&p);
    Findings *findings = work_findings(work);
    WORK_MAP(work, survey_slots, sent->slots, p, limit, findings);
    Findings found = work_read_findings(work, findings);
    if (found.first[FOUND_BAD_COL] != NOT_FOUND) {
        int64_t slot = (int64_t)found.first[FOUND_BAD_COL];
        int64_t index = work_read_index(work, p.indices, slot);
        work_fail(work, SP_ERROR_INVALID,
                  "column index %" PRId64 " of %" PRId64 " is %" PRId64
                  ", but the matrix has %" PRId64 " %s, numbered from %" PRId64,
                  slot + 1, sent->slots, index, limit,
                  p.format == SP_SELL ? "columns" : "columns of blocks", base);
    }
    return found.first[FOUND_DISORDER] == NOT_FOUND;
}

Storage padded_clean_pattern(Work *work, const Storage *sent, int64_t base) {
    Padded from = padded_view(sent);
    from.base = base;
    bool wide = needs_wide(sent->rows, sent->cols, sent->slots);
    Storage clean = *sent;
    clean.order = SP_DEFAULT_ORDER;
    if (sent->format != SP_BELL)
        clean.offsets = indices_as(work, sent->offsets, from.groups + 1, base, wide);
    clean.col_indices = work_indices(work, sent->slots, wide);
    WORK_MAP(work, clean_slots, sent->slots, clean.col_indices, from);
    clean.nnz = padded_count_entries(work, &clean);
    return clean;
}

Values padded_clean_values(Work *work, const Storage *pattern, Values sent, sp_order order,
                           sp_type type) {
    int64_t count = storage_count(pattern, PART_VALUES);
    if (count == pattern->nnz && order != SP_COL_ORDER)
        return values_as(work, sent, count, type, false);
    Values values = work_values(work, count, type);
    Padded p = locating_view(work, pattern, 0, order);
    Findings *findings = narrowing_findings(work, sent.type, type);
    WORK_MAP(work, clean_values, count, values, sent, p, findings);
    work_drop(work, p.group_of.array);
    check_narrowing(work, findings, type, NULL);
    return values;
}

Entries padded_list_entries(Work *work, const Storage *sent, int64_t base) {
    Entries e = {.rows = sent->rows, .cols = sent->cols, .count = storage_count(sent, PART_VALUES)};
    e.row = work_indices(work, e.count, e.rows > INT32_MAX);
    e.col = work_indices(work, e.count, e.cols > INT32_MAX);
    Padded p = locating_view(work, sent, base, sent->order);
    WORK_MAP(work, list_places, e.count, e.row, e.col, p);
    work_drop(work, p.group_of.array);
    return e;
}

int64_t padded_count_entries(Work *work, const Storage *tidy) {
    Padded p = padded_view(tidy);
    if (p.format == SP_BSR && p.rows % p.block == 0 && p.cols % p.block == 0)
        return storage_count(tidy, PART_VALUES);
    int64_t lines = p.format == SP_SELL ? p.rows : p.groups;
    Indices counts = work_indices(work, lines + 1, true);
    WORK_MAP(work, count_line_entries, lines + 1, counts, p, slot_side(&p));
    work_scan(work, counts, counts, lines + 1);
    int64_t entries = work_read_index(work, counts, lines);
    work_drop(work, counts.array);
    return entries;
}

Csr padded_to_csr(Work *work, const Storage *stored) {
    Csr csr = {.rows = stored->rows,
               .cols = stored->cols,
               .nnz = stored->nnz,
               .values.type = stored->values.type};
    csr_allocate(work, &csr);
    Padded p = locating_view(work, stored, 0, SP_ROW_ORDER);
    WORK_MAP(work, count_line_entries, csr.rows + 1, csr.offsets, p, 1);
    work_scan(work, csr.offsets, csr.offsets, csr.rows + 1);
    WORK_MAP(work, unpad_entries, storage_count(stored, PART_VALUES), csr, p, stored->values);
    work_drop(work, p.group_of.array);
    return csr;
}
