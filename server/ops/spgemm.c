// Reduces any sparse product to the backend's: two untransposed CSR factors of one type and width.
#include "server/ops/spgemm.h"

#include <stdio.h>

#include "proto/size.h"
#include "server/ops/arrays.h"
#include "server/ops/forms.h"

// Time and scratch may grow with the number of columns, so that must not dwarf the entries.
static bool is_hypersparse(const Work *work, int64_t cols, int64_t nnz) {
    enum { COLS_PER_ENTRY = 4 };
    return cols > work->backend->spgemm_plain_cols && cols / COLS_PER_ENTRY > nnz;
}

static Csr csr_as(Work *work, Csr csr, bool wide, sp_type type) {
    csr.offsets = indices_as(work, csr.offsets, csr.rows + 1, 0, wide);
    csr.indices = indices_as(work, csr.indices, csr.nnz, 0, wide);
    csr.values = values_as(work, csr.values, csr.nnz, type, false);
    return csr;
}

// Gives each column of the matrices its position among all of their entries' columns, which keeps
// the order. Returns the old column of each new one.
static Indices renumber_columns(Work *work, Csr *matrices[], int count) {
    int64_t total = 0, cols = matrices[0]->cols;
    for (int i = 0; i < count; i++)
        total += matrices[i]->nnz;
    Indices sorted = work_indices(work, total, needs_wide(0, cols, total)),
            unused = work_indices(work, total, sorted.wide);
    for (int64_t i = 0, at = 0; i < count && !work_failed(work); at += matrices[i++]->nnz) {
        Indices to = {.data = (char *)sorted.data + at * index_size(sorted.wide),
                      .wide = sorted.wide};
        WORK_MAP(work, copy_indices, matrices[i]->nnz, .to = to, .from = matrices[i]->indices);
    }
    work_fill(work, unused.array, 0);
    work_sort(work, &sorted, &unused, total, cols - 1);
    work_drop(work, unused.array);

    for (int i = 0; i < count; i++) {
        Csr *m = matrices[i];
        Indices ranks = work_indices(work, m->nnz, needs_wide(m->rows, total, m->nnz));
        WORK_MAP(work, rank_indices, m->nnz, ranks, m->indices, sorted, total);
        m->cols = total;
        m->indices = ranks;
        m->offsets = indices_as(work, m->offsets, m->rows + 1, 0, ranks.wide);
    }
    return sorted;
}

static Csr factor(Work *work, const Operand *operand) {
    Matrix *matrix = operand->value->matrix;
    return csr_view(operand->op & SP_TRANSPOSED ? form_transposed_csr(work, matrix)
                                                : form_csr(work, matrix));
}

static Spgemm factors(Work *work, const Operand *a, const Operand *b) {
    Spgemm product = {.a = factor(work, a),
                      .conjugate_a = a->op & SP_CONJUGATED,
                      .conjugate_b = b->op & SP_CONJUGATED};
    const Storage *stored_b = &b->value->matrix->is;
    if (!(b->op & SP_TRANSPOSED) ||
        !is_hypersparse(work, stored_b->cols, product.a.nnz + stored_b->nnz)) {
        product.b = factor(work, b);
        return product;
    }
    // As with hashed features in A B.T: B's transpose would be nothing but offsets.
    product.b = csr_view(form_csr(work, b->value->matrix));
    renumber_columns(work, (Csr *[]){&product.a, &product.b}, 2);
    product.b = csr_view(form_transposed_csr(work, csr_matrix(work, &product.b)));
    return product;
}

static void allocate_result(Work *work, Csr *c, sp_type type) {
    bool wide = needs_wide(c->rows, c->cols, c->nnz);
    uint64_t bytes = size_plus(size_times(c->rows + 1, index_size(wide)),
                               size_times(c->nnz, index_size(wide) + sp_type_size(type)));
    if (bytes > memory_available(work->memory)) {
        char what[80];
        snprintf(what, sizeof what, "the product has %s entries and", count_text(c->nnz).text);
        work_require(work, bytes, what);
    }
    c->offsets = work_indices(work, c->rows + 1, wide);
    c->indices = work_indices(work, c->nnz, wide);
    c->values = work_values(work, c->nnz, type);
}

Matrix *spgemm(Work *work, const Operand *a, const Operand *b, sp_type type, bool general) {
    Spgemm product = factors(work, a, b);
    Indices old_columns = {0};
    if (is_hypersparse(work, product.b.cols, product.b.nnz))
        old_columns = renumber_columns(work, (Csr *[]){&product.b}, 1);
    bool wide = general || product.a.indices.wide || product.b.indices.wide;
    product.a = csr_as(work, product.a, wide, type);
    product.b = csr_as(work, product.b, wide, type);
    Indices starts = work_indices(work, product.a.rows + 1, true);
    product.starts = starts.data;
    if (work_failed(work))
        return NULL;

    Csr c = {.rows = operand_rows(a), .cols = operand_cols(b)};
    c.nnz = work->backend->spgemm_count(&work->task, &product);
    allocate_result(work, &c, type);
    if (!work_failed(work))
        work->backend->spgemm_fill(&work->task, &product, c.indices, c.values);
    WORK_MAP(work, copy_indices, c.rows + 1, .to = c.offsets, .from = starts);
    if (old_columns.data)
        WORK_MAP(work, copy_indices, c.nnz, .to = c.indices, .from = old_columns,
                 .order = c.indices);
    return csr_matrix(work, &c);
}
