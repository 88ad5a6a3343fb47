#include "server/ops/products/row_block.h"

#include "server/ops/arrays.h"
#include "server/ops/formats/compressed.h"
#include "server/ops/products/sieve.h"
#include "server/ops/products/sparse_sum.h"

// A filter's plan would hold the pattern of the very product that it is there to avoid.
static bool may_have_plan(const RowBlock *block) {
    return !block->terms.is_part && !filters_any(&block->product->filters) &&
           block->product->kernel != KERNEL_GENERAL;
}

void row_block_count(Work *work, RowBlock *block) {
    if (may_have_plan(block) &&
        (block->plan = plan_find(work, block->product, block->terms.factors.a.values.type))) {
        block->terms.factors.plan = block->plan->bundle->content;
        block->nnz = block->plan->result.nnz;
        block->starts = block->plan->result.offsets;
    } else if ((block->kept = work_bundle(work))) {
        block->nnz =
            work->backend->sparse->count(&work->task, &block->terms.factors, &block->starts);
        block->kept->content = block->terms.factors.plan;
    }
}

static void scale(Work *work, const Csr *c, Number alpha) {
    if (alpha.re != 1 || alpha.im != 0)
        WORK_MAP(work, scale_values, c->nnz, c->values, c->values, alpha);
}

static void restore_columns(Work *work, const RowBlock *block, const Csr *c) {
    if (block->terms.old_columns.data)
        WORK_MAP(work, copy_indices, c->nnz, .to = c->indices, .from = block->terms.old_columns,
                 .order = c->indices);
}

static void fill_entries(Work *work, const RowBlock *block, const Csr *c, bool has_indices) {
    if (!work_failed(work))
        work->backend->sparse->fill(&work->task, &block->terms.factors, c, has_indices);
    restore_columns(work, block, c);
    scale(work, c, block->product->alpha);
}

void row_block_fill(Work *work, const RowBlock *block, const Csr *result, int64_t at) {
    Csr c = {.rows = block->region.rows,
             .cols = result->cols,
             .nnz = block->nnz,
             .indices = indices_from(result->indices, at),
             .values = values_from(result->values, at)};
    fill_entries(work, block, &c, false);
}

Matrix *row_block_multiply(Work *work, const RowBlock *block) {
    const Plan *plan = block->plan;
    sp_type type = block->terms.factors.a.values.type;
    Csr c = {.rows = block->region.rows,
             .cols = operand_cols(block->product->b),
             .nnz = block->nnz,
             .values.type = type};
    if (plan && !block->terms.old_columns.data) {
        c = plan->result;
        c.values = work_values(work, c.nnz, type);
        fill_entries(work, block, &c, true);
    } else {
        csr_allocate(work, &c);
        fill_entries(work, block, &c, false);
    }
    Matrix *matrix = csr_matrix(work, c);
    if (!matrix)
        return NULL;
    matrix->pattern->is_product = true;
    if (plan) {
        matrix->pattern->id = plan->pattern_id;
        block->product->kernel = KERNEL_REUSE;
    } else if (may_have_plan(block)) {
        plan_keep(work, block->product, block->kept, matrix);
    }
    return matrix;
}

// Computes only the mask's entries. Gives the verdicts of those that the product has, or NULL if
// the backend declines.
static Array *multiply_masked(Work *work, const RowBlock *block, Csr *c) {
    const Csr *mask = &block->terms.mask;
    const Filters *filters = &block->product->filters;
    if (filters->complement || block->terms.old_columns.data ||
        mask->indices.wide != block->terms.factors.b.indices.wide)
        return NULL;
    *c = *mask;
    c->values = work_values(work, c->nnz, block->terms.factors.a.values.type);
    Array *verdicts = verdicts_new(work, c->nnz);
    if (!work_failed(work) &&
        work->backend->sparse->add_masked(&work->task, &block->terms.factors, c, verdicts->data)) {
        scale(work, c, block->product->alpha);
        return verdicts;
    }
    work_drop(work, c->values.array);
    work_drop(work, verdicts);
    return NULL;
}

// The entries of each row that could pass the filters, or 0 if they cannot be told as the row is
// summed, or would not be few.
static int64_t leaders_per_row(const RowBlock *block) {
    enum { ROOM_PER_SLOT = 128 };
    const Product *p = block->product;
    const Csr *a = &block->terms.factors.a, *b = &block->terms.factors.b;
    if (!p->filters.top || p->filters.top >= b->cols || p->filters.has_mask || p->addend ||
        p->alpha.re != 1 || p->alpha.im != 0 || p->target.type != a->values.type || !a->nnz)
        return 0;
    int64_t leaders = p->filters.top + p->filters.no_diagonal;
    double slots = (double)a->rows * (double)leaders,
           likely_products = (double)a->nnz * (double)b->nnz / (double)b->rows;
    return slots <= likely_products && slots * ROOM_PER_SLOT <= (double)block->terms.factors.room
               ? leaders
               : 0;
}

// Likewise for those entries.
static Array *multiply_leaders(Work *work, const RowBlock *block, Csr *c) {
    int64_t leaders = work->backend->sparse->add_top ? leaders_per_row(block) : 0;
    if (!leaders)
        return NULL;
    *c = (Csr){.rows = block->region.rows,
               .cols = operand_cols(block->product->b),
               .nnz = block->region.rows * leaders,
               .values.type = block->product->target.type};
    csr_allocate(work, c);
    Array *verdicts = verdicts_new(work, c->nnz);
    if (!work_failed(work) &&
        work->backend->sparse->add_top(&work->task, &block->terms.factors, c, verdicts->data)) {
        restore_columns(work, block, c);
        return verdicts;
    }
    Array *unused[] = {c->offsets.array, c->indices.array, c->values.array, verdicts};
    for (size_t i = 0; i < sizeof unused / sizeof(Array *); i++)
        work_drop(work, unused[i]);
    return NULL;
}

Matrix *row_block_finish(Work *work, RowBlock *block) {
    const Product *p = block->product;
    Filters filters = p->filters;
    Csr c;
    Array *verdicts = (filters.has_mask ? multiply_masked : multiply_leaders)(work, block, &c);
    Pattern *pattern = NULL;
    if (!verdicts) {
        row_block_count(work, block);
        const Matrix *product = row_block_multiply(work, block);
        pattern = product && !p->addend && !filters_any(&filters) ? product->pattern : NULL;
        c = csr_view(product);
    } else if (p->addend) {
        c = sieve(work, &c, verdicts, &(Filters){0}, NULL, 0);
        verdicts = NULL;
    } else {
        filters.has_mask = false;
    }
    if (p->addend)
        c = sparse_sum(work, &c, p->beta, &block->terms.addend);
    c.values = values_rounded(work, c.values, c.nnz, p->type);
    // Values are compared as narrowed, but one that is dropped for its place need not fit.
    if (p->target.type != p->type && (verdicts || filters.has_mask || filters.no_diagonal)) {
        Filters by_place = {filters.has_mask, filters.complement, filters.no_diagonal, false, 0, 0};
        c = sieve(work, &c, verdicts, &by_place, &block->terms.mask, block->region.first_row);
        verdicts = NULL;
        filters.has_mask = filters.no_diagonal = false;
    }
    c.values = values_of_product_as(work, c.values, c.nnz, p->target.type);
    if (verdicts || filters_any(&filters))
        c = sieve(work, &c, verdicts, &filters, &block->terms.mask, block->region.first_row);
    Storage is = csr_storage(c);
    return work_matrix_on(work, &is, pattern);
}
