#include "server/ops/products/sparse_sum.h"

#include "server/ops/formats/compressed.h"

Csr sparse_sum(Work *work, const Csr *x, Number beta, const Csr *y) {
    Union of = {.sum = *x, .x = *x, .y = *y, .beta = beta};
    of.y_row = csr_entry_rows(work, y);
    of.new_before = work_indices(work, y->nnz + 1, y->offsets.wide);
    WORK_MAP(work, mark_new_entries, y->nnz + 1, of);
    work_scan(work, of.new_before, of.new_before, y->nnz + 1);
    of.x_row = csr_entry_rows(work, x);

    of.sum.nnz += work_read_index(work, of.new_before, y->nnz);
    csr_allocate(work, &of.sum);
    WORK_MAP(work, unite_offsets, x->rows + 1, of);
    WORK_MAP(work, place_old_entries, x->nnz, of);
    WORK_MAP(work, add_new_entries, y->nnz, of);
    work_drop(work, of.x_row.array);
    work_drop(work, of.y_row.array);
    work_drop(work, of.new_before.array);
    return of.sum;
}
