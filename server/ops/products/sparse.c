// A sparse product in bounded memory. It goes through its rows in blocks, each as large as the
// scratch allows: a block that runs short is undone and tried smaller, down to some columns of one
// row. Mostly one block takes them all.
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
#include "server/ops/products/sieve.h"
#include "server/ops/products/sparse_sum.h"

#define SCRATCH_MAX_BYTES (UINT64_C(8) << 30)
#define SCRATCH_AIM 0.8 // the share of its allowance that a block is sized to use
#define MOST_GROWTH 4.0 // from one block to the next

typedef struct Piece {
    Matrix *matrix;
    int64_t first_row;
} Piece;

typedef struct Run {
    Product *product;
    Terms terms;
    bool is_plain; // the result is alpha A B as the backend writes it
    int64_t nnz;   // so far in this pass
    Csr result;
    Matrix *leaders; // the top of a row that is split, in the columns so far

    bool keeps_pieces;
    Piece *pieces;
    size_t piece_count;
    uint64_t piece_room; // bytes left for them
} Run;

typedef void Pass(Work *work, Run *run, RowBlock *block);

static Region all_rows_from(const Run *run, int64_t first_row, double rows) {
    int64_t left = run->result.rows - first_row;
    return (Region){first_row, rows >= (double)left ? left : MAX((int64_t)rows, 1), 0,
                    run->result.cols};
}

static Region smaller_region(const Run *run, Region region, double growth) {
    if (region.rows > 1)
        return all_rows_from(run, region.first_row, (double)region.rows * MIN(growth, 0.5));
    region.cols /= 2;
    return region;
}

static Region next_region(const Run *run, Region region, double growth) {
    int64_t end = region.first_col + region.cols;
    if (end < run->result.cols)
        return (Region){region.first_row, 1, end,
                        MIN(region.cols + region.cols / 2 + 1, run->result.cols - end)};
    return all_rows_from(run, region.first_row + region.rows,
                         (double)region.rows * MIN(growth, MOST_GROWTH) + 1);
}

// One row may take whatever memory there is.
static void for_each_block(Work *work, Run *run, Pass *pass) {
    Region region = all_rows_from(run, 0, INFINITY);
    run->nnz = 0;
    do {
        uint64_t room = MIN(memory_available_at_most(work->memory),
                            MIN(work->memory->limit / 2, SCRATCH_MAX_BYTES));
        Attempt attempt;
        work_attempt(work, &attempt, region.rows > 1 ? room : UINT64_MAX);
        RowBlock block = {.product = run->product,
                          .region = region,
                          .terms = terms_in(work, run->product, &run->terms, region)};
        block.terms.factors.room = room;
        pass(work, run, &block);
        work_leave_attempt(work);

        bool fell_short = (region.rows > 1 || region.cols > 1) && work_forgive_shortage(work);
        (fell_short ? work_abandon : work_undo)(work, &attempt);
        if (fell_short && run->product->kernel == KERNEL_REUSE)
            run->product->kernel = KERNEL_ANY;
        double growth = SCRATCH_AIM * (double)room / ((double)attempt.most_used + 1);
        region = (fell_short ? smaller_region : next_region)(run, region, growth);
    } while (region.rows && !work_failed(work));
}

static bool is_whole(const Run *run, const RowBlock *block) {
    return block->region.rows == run->result.rows && block->region.cols == run->result.cols;
}

// NULL, without a failure, until the last columns of a row that has a top.
static Matrix *finish_block(Work *work, Run *run, RowBlock *block) {
    Matrix *piece = row_block_finish(work, block);
    if (piece && run->leaders) {
        Csr leaders = csr_view(run->leaders), rivals = csr_view(piece);
        Csr all = sparse_sum(work, &leaders, (Number){1, 0}, &rivals);
        piece = csr_matrix(
            work, sieve(work, &all, NULL, &(Filters){.top = run->product->filters.top}, NULL, 0));
    }
    if (!piece)
        return NULL;
    bool is_final = !run->product->filters.top ||
                    block->region.first_col + block->region.cols == run->result.cols;
    object_release(run->leaders, work->task.stream);
    run->leaders = is_final ? NULL : object_retain(piece);
    return is_final ? piece : NULL;
}

static void drop_pieces(Work *work, Run *run) {
    for (; run->piece_count; run->piece_count--)
        object_release(run->pieces[run->piece_count - 1].matrix, work->task.stream);
    free(run->pieces);
    run->pieces = NULL;
    run->keeps_pieces = false;
}

static void keep_piece(Work *work, Run *run, const RowBlock *block, Matrix *matrix) {
    uint64_t bytes = matrix && !is_whole(run, block) ? matrix_charge_beyond(matrix, NULL) : 0;
    Piece *pieces = matrix && run->keeps_pieces && bytes <= run->piece_room
                        ? reallocarray(run->pieces, run->piece_count + 1, sizeof *pieces)
                        : NULL;
    if (!pieces) {
        drop_pieces(work, run);
        return;
    }
    run->pieces = pieces;
    run->pieces[run->piece_count++] = (Piece){object_retain(matrix), block->region.first_row};
    run->piece_room -= bytes;
}

static void measure_block(Work *work, Run *run, RowBlock *block) {
    Matrix *piece = NULL;
    if (run->is_plain)
        row_block_count(work, block);
    else if (!(piece = finish_block(work, run, block)))
        return;
    if (work_failed(work))
        return;
    run->nnz += piece ? piece->is.nnz : block->nnz;
    if (run->is_plain && run->keeps_pieces && is_whole(run, block)) {
        work_leave_attempt(work); // the result is not scratch
        piece = row_block_multiply(work, block);
        work_forgive_shortage(work);
    }
    keep_piece(work, run, block, piece);
}

// Entries have been written after those so far, and `offsets` say where their rows end.
static void end_rows(Work *work, Run *run, int64_t first_row, int64_t rows, Indices offsets,
                     int64_t nnz) {
    WORK_MAP(work, copy_indices, rows, .to = indices_from(run->result.offsets, first_row + 1),
             .from = indices_from(offsets, 1), .base = -run->nnz);
    run->nnz += work_failed(work) ? 0 : nnz;
}

static void append(Work *work, Run *run, Piece piece) {
    Csr from = csr_view(piece.matrix), *to = &run->result;
    if (from.nnz > to->nnz - run->nnz)
        work_fail(work, SP_ERROR_DEVICE, "the product has more entries than were counted");
    WORK_MAP(work, copy_indices, from.nnz, .to = indices_from(to->indices, run->nnz),
             .from = from.indices);
    if (!work_failed(work) && from.nnz)
        work->backend->copy(&work->task, values_from(to->values, run->nnz).data, from.values.data,
                            from.values.array->bytes);
    end_rows(work, run, piece.first_row, from.rows, from.offsets, from.nnz);
}

static void write_block(Work *work, Run *run, RowBlock *block) {
    if (!run->is_plain) {
        append(work, run, (Piece){finish_block(work, run, block), block->region.first_row});
        return;
    }
    row_block_count(work, block);
    row_block_fill(work, block, &run->result, run->nnz);
    end_rows(work, run, block->region.first_row, block->region.rows, block->starts, block->nnz);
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
    work_fill(work, c->offsets.array, 0);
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
    Run run = measure(work, p, false);
    object_release(run.leaders, work->task.stream);
    return run.nnz;
}

static Matrix *join_pieces(Work *work, Run *run) {
    if (run->piece_count == 1)
        return work_adopt(work, object_retain(run->pieces[0].matrix));
    allocate_result(work, run);
    run->nnz = 0;
    for (size_t i = 0; i < run->piece_count; i++)
        append(work, run, run->pieces[i]);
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
    object_release(run.leaders, work->task.stream);
    p->kernel = p->kernel ? p->kernel : KERNEL_GENERAL;
    return result;
}
