#include "server/ops/products/terms.h"

#include "server/ops/arrays.h"
#include "server/ops/formats/compressed.h"
#include "server/ops/formats/forms.h"

// Time and scratch may grow with the number of columns, so that must not dwarf the entries.
static bool is_hypersparse(const Work *work, int64_t cols, int64_t nnz) {
    enum { COLS_PER_ENTRY = 4 };
    return cols > work->backend->sparse->plain_cols && cols / COLS_PER_ENTRY > nnz;
}

static void set_width(Work *work, Csr *csr, bool wide) {
    csr->offsets = indices_as(work, csr->offsets, csr->rows + 1, 0, wide);
    csr->indices = indices_as(work, csr->indices, csr->nnz, 0, wide);
}

// Gives each column of the matrices its position among all of their entries' columns, which keeps
// the order. Returns the old column of each new one.
static Indices renumber_columns(Work *work, Csr *matrices[], int count) {
    int64_t total = 0, cols = matrices[0]->cols;
    for (int i = 0; i < count; i++)
        total += matrices[i]->nnz;
    Indices sorted = work_indices(work, total, needs_wide(0, cols, total)),
            unused = work_indices(work, total, sorted.wide);
    for (int64_t i = 0, at = 0; i < count; at += matrices[i++]->nnz)
        WORK_MAP(work, copy_indices, matrices[i]->nnz, .to = indices_from(sorted, at), .from = matrices[i]->indices);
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

static Csr csr_in_type(Work *work, const Operand *operand, bool transposed, sp_type type) {
    return csr_view(form_promoted(work, form_csr(work, operand->value->matrix, transposed), type));
}

static Csr term(Work *work, const Operand *operand, sp_type type) {
    return csr_in_type(work, operand, operand->op & SP_TRANSPOSED, type);
}

static void take_factors(Work *work, const Product *p, sp_type type, Terms *terms) {
    Csr *a = &terms->factors.a, *b = &terms->factors.b;
    const Storage *stored_b = operand_storage(p->b);
    bool is_flipped = p->b->op & SP_TRANSPOSED, is_csc = stored_b->format == SP_CSC;
    *a = term(work, p->a, type);
    terms->is_renumbered = is_flipped != is_csc && is_hypersparse(work, a->cols, a->nnz + stored_b->nnz);
    if (!terms->is_renumbered) {
        *b = term(work, p->b, type);
        return;
    }
    // As with hashed features in A B.T: B's transpose would be nothing but offsets.
    Csr columns = csr_in_type(work, p->b, is_csc, type);
    Indices order;
    renumber_columns(work, (Csr *[]){a, &columns}, 2);
    *b = csr_transpose(work, &columns, &order);
    work_drop(work, order.array);
}

Terms terms_of(Work *work, const Product *p) {
    sp_type type = promoted_type(p->type, SP_F32);
    Terms terms = {.factors = {.conjugate_a = p->a->op & SP_CONJUGATED, .conjugate_b = p->b->op & SP_CONJUGATED, .repeatable = p->repeatable}};
    Csr *a = &terms.factors.a, *b = &terms.factors.b;
    take_factors(work, p, type, &terms);
    if (is_hypersparse(work, b->cols, b->nnz)) {
        terms.old_columns = renumber_columns(work, (Csr *[]){b}, 1);
        terms.is_renumbered = true;
    }
    bool wide = p->kernel == KERNEL_GENERAL || a->indices.wide || b->indices.wide;
    set_width(work, a, wide);
    set_width(work, b, wide);
    if (p->addend) {
        terms.addend = term(work, p->addend, type);
        terms.addend.values = values_as(work, terms.addend.values, terms.addend.nnz, type, p->addend->op & SP_CONJUGATED);
    }
    if (p->mask)
        terms.mask = csr_view(form_csr(work, p->mask->value->matrix, p->mask->op & SP_TRANSPOSED));
    return terms;
}
