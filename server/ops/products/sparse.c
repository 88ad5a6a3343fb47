// A sparse product in bounded memory. It goes through its rows in blocks, each as large as the
// scratch allows: a block that runs short is undone and tried smaller. Mostly one block takes them
// all.
//
// A first pass finds the size of the result, and keeps the blocks that it had to compute for as
// long as they are small. If it could not, a second pass computes each block into the result.
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "proto/size.h"
#include "server/ops/arrays.h"
#include "server/ops/formats/compressed.h"
#include "server/ops/products/row_block.h"

#define SCRATCH_MAX_BYTES (UINT64_C(8) << 30)
#define SCRATCH_AIM 0.8 // the share of its allowance that a block is sized to use
#define MOST_GROWTH 4.0 // from one block to the next

typedef struct Run {
    Product *product;
    Terms terms;
    bool is_plain; // the result is alpha A B as the backend writes it
    int64_t nnz;   // so far in this pass
    Csr result;

    bool keeps_pieces;
    Matrix **pieces;
    size_t piece_count;
    uint64_t piece_room; // bytes left for them
} Run;

typedef void Pass(Work *work, Run *run, RowBlock *block);

static void for_each_block(Work *work, Run *run, Pass *pass) {
    int64_t total = run->result.rows, first = 0, rows = total;
    run->nnz = 0;
    do {
        uint64_t room = MIN(memory_available_at_most(work->memory),
                            MIN(work->memory->limit / 2, SCRATCH_MAX_BYTES));
        Attempt attempt;
        work_attempt(work, &attempt, rows > 1 ? room : UINT64_MAX);
        RowBlock block = row_block_new(work, run->product, &run->terms, first, rows, room);
        pass(work, run, &block);
        work_leave_attempt(work);
        work_undo(work, &attempt);

        bool fell_short = rows > 1 && work_forgive_shortage(work);
        double growth = SCRATCH_AIM * (double)room / ((double)attempt.most_used + 1);
        first += fell_short ? 0 : rows;
        rows =
            (int64_t)MIN((double)rows * MIN(growth, fell_short ? 0.5 : MOST_GROWTH) + !fell_short,
                         (double)total);
        rows = MIN(MAX(rows, 1), total - first);
    } while (first < total && !work_failed(work));
}

static void drop_pieces(Work *work, Run *run) {
    for (; run->piece_count; run->piece_count--)
        object_release(run->pieces[run->piece_count - 1], work->task.stream);
    free(run->pieces);
    run->pieces = NULL;
    run->keeps_pieces = false;
}

static void keep_piece(Work *work, Run *run, Matrix *piece) {
    uint64_t bytes =
        piece && piece->is.rows < run->result.rows ? matrix_charge_beyond(piece, NULL) : 0;
    Matrix **pieces = piece && run->keeps_pieces && bytes <= run->piece_room
                          ? reallocarray(run->pieces, run->piece_count + 1, sizeof(Matrix *))
                          : NULL;
    if (!pieces) {
        drop_pieces(work, run);
        return;
    }
    run->pieces = pieces;
    run->pieces[run->piece_count++] = object_retain(piece);
    run->piece_room -= bytes;
}

static void measure_block(Work *work, Run *run, RowBlock *block) {
    Matrix *piece = NULL;
    if (run->is_plain)
        row_block_count(work, block);
    else
        piece = row_block_finish(work, block);
    if (work_failed(work))
        return;
    run->nnz += piece ? piece->is.nnz : block->nnz;
    if (run->is_plain && run->keeps_pieces && block->rows == run->result.rows) {
        work_leave_attempt(work); // the result is not scratch
        piece = row_block_multiply(work, block);
        work_forgive_shortage(work);
    }
    keep_piece(work, run, piece);
}

static void append(Work *work, Run *run, int64_t first, const Matrix *piece) {
    Csr from = csr_view(piece), *to = &run->result;
    if (from.nnz > to->nnz - run->nnz)
        work_fail(work, SP_ERROR_DEVICE, "the product has more entries than were counted");
    WORK_MAP(work, copy_indices, from.rows + 1, .to = indices_from(to->offsets, first),
             .from = from.offsets, .base = -run->nnz);
    WORK_MAP(work, copy_indices, from.nnz, .to = indices_from(to->indices, run->nnz),
             .from = from.indices);
    if (work_failed(work))
        return;
    work->backend->copy(&work->task, values_from(to->values, run->nnz).data, from.values.data,
                        from.values.array->bytes);
    run->nnz += from.nnz;
}

static void write_block(Work *work, Run *run, RowBlock *block) {
    if (!run->is_plain) {
        append(work, run, block->first, row_block_finish(work, block));
        return;
    }
    row_block_count(work, block);
    row_block_fill(work, block, &run->result, run->nnz);
    run->nnz += work_failed(work) ? 0 : block->nnz;
}

static void allocate_result(Work *work, Run *run) {
    Csr *c = &run->result;
    c->nnz = run->nnz;
    c->indices.wide = needs_wide(c->rows, c->cols, c->nnz);
    Storage is = csr_storage(*c);
    if (!work_failed(work) && storage_bytes(&is) > memory_available(work->memory)) {
        char what[80];
        snprintf(what, sizeof what, "the product has %s entries and", count_text(c->nnz).text);
        work_refuse(work, storage_bytes(&is), what,
                    "Keep fewer with --top, --min or --mask, use a smaller --type");
    }
    csr_allocate(work, c);
}

static Run measure(Work *work, Product *p, bool keeps_pieces) {
    if (p->kernel && p->kernel != KERNEL_GENERAL)
        refuse_kernel(work, p->kernel, "a product of two sparse matrices");
    Run run = {.product = p, .terms = terms_of(work, p), .keeps_pieces = keeps_pieces};
    run.result = (Csr){
        .rows = operand_rows(p->a), .cols = operand_cols(p->b), .values.type = p->target.type};
    run.is_plain = !p->addend && !filters_any(&p->filters) &&
                   run.terms.factors.a.values.type == p->target.type;
    run.piece_room = memory_available_at_most(work->memory) / 3;
    if (!work_failed(work))
        for_each_block(work, &run, measure_block);
    return run;
}

int64_t sparse_entries(Work *work, Product *p) {
    return measure(work, p, false).nnz;
}

static Matrix *join_pieces(Work *work, Run *run) {
    if (run->piece_count == 1)
        return work_adopt(work, object_retain(run->pieces[0]));
    allocate_result(work, run);
    run->nnz = 0;
    int64_t first = 0;
    for (size_t i = 0; i < run->piece_count; first += run->pieces[i++]->is.rows)
        append(work, run, first, run->pieces[i]);
    return csr_matrix(work, run->result);
}

static Matrix *compute_again(Work *work, Run *run) {
    // Which values reach a threshold depends on their last bits, so both passes must give the same.
    if (run->product->filters.has_min && !run->terms.factors.repeatable) {
        run->terms.factors.repeatable = true;
        for_each_block(work, run, measure_block);
    }
    allocate_result(work, run);
    if (!work_failed(work))
        for_each_block(work, run, write_block);
    return csr_matrix(work, run->result);
}

Matrix *sparse_product(Work *work, Product *p) {
    Run run = measure(work, p, true);
    Matrix *result = work_failed(work)  ? NULL
                     : run.keeps_pieces ? join_pieces(work, &run)
                                        : compute_again(work, &run);
    drop_pieces(work, &run);
    p->kernel = p->kernel ? p->kernel : KERNEL_GENERAL;
    return result;
}
