#include "server/ops/products/terms.h"

#include "server/ops/arrays.h"
#include "server/ops/formats/compressed.h"
#include "server/ops/formats/forms.h"

// Time and scratch may grow with the number of columns, so that must not dwarf the entries.
static bool is_hypersparse(const Work *work, int64_t cols, int64_t nnz) {
    enum { COLS_PER_ENTRY = 4 };
    return cols > work->backend->sparse->plain_cols && cols / COLS_PER_ENTRY > nnz;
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
        WORK_MAP(work, copy_indices, matrices[i]->nnz, .to = indices_from(sorted, at),
                 .from = matrices[i]->indices);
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
    bool renumbers = is_flipped != is_csc && is_hypersparse(work, a->cols, a->nnz + stored_b->nnz);
    if (!renumbers) {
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

static void renumber_b(Work *work, Terms *terms) {
    Csr *b = &terms->factors.b;
    if (is_hypersparse(work, b->cols, b->nnz))
        terms->old_columns = renumber_columns(work, (Csr *[]){b}, 1);
}

static void match_widths(Work *work, const Product *p, Spgemm *factors) {
    bool wide = p->kernel == KERNEL_GENERAL || factors->a.indices.wide || factors->b.indices.wide;
    csr_set_width(work, &factors->a, wide);
    csr_set_width(work, &factors->b, wide);
}

// Where memory is short, each region renumbers only the part of B that it reads.
static bool may_renumber_whole(const Work *work, const Csr *b) {
    enum { BYTES_PER_ENTRY = 32, SHARE = 8 };
    return (uint64_t)b->nnz * BYTES_PER_ENTRY <= memory_available_at_most(work->memory) / SHARE;
}

Terms terms_of(Work *work, const Product *p) {
    sp_type type = promoted_type(p->type, SP_F32);
    Terms terms = {.factors = {.conjugate_a = p->a->op & SP_CONJUGATED,
                               .conjugate_b = p->b->op & SP_CONJUGATED,
                               .repeatable = p->repeatable}};
    take_factors(work, p, type, &terms);
    terms.plain_b = terms.factors.b;
    if (may_renumber_whole(work, &terms.factors.b))
        renumber_b(work, &terms);
    match_widths(work, p, &terms.factors);
    if (p->addend) {
        terms.addend = term(work, p->addend, type);
        terms.addend.values = values_as(work, terms.addend.values, terms.addend.nnz, type,
                                        p->addend->op & SP_CONJUGATED);
    }
    if (p->mask)
        terms.mask = csr_view(form_csr(work, p->mask->value->matrix, p->mask->op & SP_TRANSPOSED));
    return terms;
}

static Csr part_of(Work *work, const Csr *csr, Region region) {
    Csr rows = csr_rows(work, csr, region.first_row, region.rows);
    return region.cols == csr->cols ? rows
                                    : csr_pick(work, &rows, (Indices){0}, rows.rows,
                                               region.first_col, region.first_col + region.cols);
}

Terms terms_in(Work *work, const Product *p, const Terms *whole, Region region) {
    Terms terms = *whole;
    Csr *a = &terms.factors.a, *b = &terms.factors.b;
    *a = csr_rows(work, a, region.first_row, region.rows);
    terms.is_part = a->rows < whole->factors.a.rows;
    if (region.cols < whole->plain_b.cols || is_hypersparse(work, b->cols, b->nnz)) {
        // Each entry of A gets a row of B to itself.
        *b = csr_pick(work, &whole->plain_b, a->indices, a->nnz, region.first_col,
                      region.first_col + region.cols);
        a->cols = a->nnz;
        a->indices = indices_gathered(work, (Indices){0}, (Indices){0}, a->nnz, a->offsets.wide);
        terms.old_columns = (Indices){0};
        terms.is_part = true;
        renumber_b(work, &terms);
        match_widths(work, p, &terms.factors);
    }
    if (p->addend)
        terms.addend = part_of(work, &whole->addend, region);
    if (p->mask)
        terms.mask = part_of(work, &whole->mask, region);
    return terms;
}
