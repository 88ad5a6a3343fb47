#include "server/ops/products/sieve.h"

#include "server/ops/formats/compressed.h"

// Whole tiles, and then an empty word, so that its scan is the total.
static int64_t words_for(int64_t entries) {
    return (entries / VERDICTS_PER_WORD / KEPT_TILE + 1) * KEPT_TILE + 1;
}

Array *verdicts_new(Work *work, int64_t entries) {
    return work_array(work, words_for(entries) * VERDICTS_PER_WORD);
}

static Csr keep_passed(Work *work, const Csr *entries, const void *verdicts) {
    int64_t words = words_for(entries->nnz);
    Kept kept = {work_indices(work, words, false).data,
                 work_indices(work, words, entries->offsets.wide)};
    WORK_MAP(work, pack_verdicts, words, kept, verdicts, entries->nnz);
    work_scan(work, kept.before, kept.before, words);
    Csr left = *entries;
    left.nnz = work_read_index(work, kept.before, words - 1);
    csr_allocate(work, &left);
    WORK_MAP(work, keep_entries, left.nnz ? words / KEPT_TILE * VERDICTS_PER_WORD : 0, left,
             *entries, kept);
    WORK_MAP(work, rank_offsets, left.rows + 1, left.offsets, entries->offsets, kept);
    return left;
}

static void apply_mask(Work *work, Masking masking, bool complement) {
    masking.row = csr_entry_rows(work, complement ? &masking.mask : &masking.entries);
    if (complement)
        WORK_MAP(work, sieve_by_complement, masking.mask.nnz, masking);
    else
        WORK_MAP(work, sieve_by_mask, masking.entries.nnz, masking);
    work_drop(work, masking.row.array);
}

Csr sieve(Work *work, const Csr *entries, Array *verdicts, const Filters *filters, const Csr *mask,
          int64_t first_row) {
    bool is_first = !verdicts;
    verdicts = is_first ? verdicts_new(work, entries->nnz) : verdicts;
    if (work_failed(work))
        return *entries;
    if (filters->has_min)
        WORK_MAP(work, sieve_values, entries->nnz, verdicts->data, entries->values, filters->min,
                 is_first);
    else if (is_first)
        work_fill(work, verdicts, 1);
    if (filters->has_mask)
        apply_mask(work, (Masking){.verdicts = verdicts->data, .entries = *entries, .mask = *mask},
                   filters->complement);
    if (filters->no_diagonal)
        WORK_MAP(work, sieve_diagonal, entries->rows, verdicts->data, *entries, first_row);
    if (filters->top && filters->top < entries->nnz && !work_failed(work))
        work->backend->sparse->keep_top(&work->task, entries, filters->top, verdicts->data);
    return keep_passed(work, entries, verdicts->data);
}
