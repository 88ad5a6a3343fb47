// Reduces every product with a dense result to the backend's three: CSR, blocks or a dense matrix,
// times a dense one.
#include <inttypes.h>

#include "server/ops/arrays.h"
#include "server/ops/describe.h"
#include "server/ops/formats/compressed.h"
#include "server/ops/formats/convert.h"
#include "server/ops/formats/dense.h"
#include "server/ops/formats/forms.h"
#include "server/ops/products/product.h"
#include "server/ops/spmm.h"

enum { LEAST_TENSOR_BLOCK = 8 }; // smaller blocks leave most of an instruction empty

bool suits_tensor_cores(const Work *work, const Storage *sparse) {
    return work->backend->dense->block_product && type_is_half(sparse->values.type) &&
           (sparse->format == SP_BSR || sparse->format == SP_BELL) && !sparse->col_indices.wide;
}

static bool uses_tensor_cores(Work *work, const Storage *sparse, sp_type type, Kernel forced) {
    bool can = suits_tensor_cores(work, sparse) && type == sparse->values.type;
    if (kernel_is_tensor(forced) && !can)
        refuse_kernel(work, forced,
                      "this product: it needs a GPU, and bsr or bell times a dense matrix of its "
                      "own 16-bit type");
    return can && (forced ? kernel_is_tensor(forced) : sparse->block >= LEAST_TENSOR_BLOCK);
}

// op(operand), dense, in that type and order.
static Storage dense_operand(Work *work, const Operand *operand, sp_type type, sp_order order) {
    const Matrix *matrix =
        convert(work, operand->value->matrix, operand->op, (Target){SP_DENSE, type, order, 0});
    return matrix ? matrix->is : (Storage){0};
}

static Dense dense_factor(Work *work, const Operand *operand, sp_type type) {
    Storage is = dense_operand(work, operand, type, operand_order(operand));
    return dense_view(&is);
}

static Scaling scaling_of(Work *work, const Product *p, const Storage *y) {
    Scaling scaling = {.alpha = p->alpha, .beta = p->beta};
    if (p->addend)
        scaling.addend = dense_operand(work, p->addend, y->values.type, y->order).values;
    return scaling;
}

static Storage new_result(Work *work, const Product *p, sp_type type, sp_order order) {
    return dense_allocate(work, operand_rows(p->a), operand_cols(p->b), type, order);
}

static Storage addend_alone(Work *work, const Product *p, sp_type type) {
    Storage y = new_result(work, p, type, p->target.order);
    Scaling scaling = scaling_of(work, p, &y);
    WORK_MAP(work, scale_values, y.nnz, y.values, scaling.addend, scaling.beta);
    return y;
}

static Storage sparse_times_sparse(Work *work, Product *p) {
    Product inner = *p;
    inner.addend = NULL;
    inner.alpha = (Number){1, 0};
    inner.type = inner.target.type = promoted_type(p->type, SP_F32);
    Csr terms = csr_view(sparse_product(work, &inner));
    p->kernel = inner.kernel;
    Storage y = addend_alone(work, p, inner.type);
    WORK_MAP(work, add_to_dense, terms.nnz, dense_view(&y), csr_entry_rows(work, &terms),
             terms.indices, terms.values, p->alpha);
    y.values = values_rounded(work, y.values, y.nnz, p->type);
    return y;
}

static Storage dense_times_dense(Work *work, Product *p) {
    Storage y = new_result(work, p, p->type, p->target.order);
    Gemm gemm = {.y = dense_view(&y), .scaling = scaling_of(work, p, &y), .forced = p->kernel};
    gemm.a = dense_factor(work, p->a, p->type);
    gemm.b = dense_factor(work, p->b, p->type);
    if (!work_failed(work))
        p->kernel = work->backend->dense->gemm(&work->task, &gemm);
    return y;
}

static Matrix *blocks_of(Work *work, const Operand *sparse) {
    Matrix *matrix = sparse->value->matrix;
    return sparse->op & SP_TRANSPOSED ? form_transposed_blocks(work, matrix) : matrix;
}

static Matrix *rows_in_type(Work *work, const Operand *sparse, sp_type type) {
    return form_promoted(work, form_csr(work, sparse->value->matrix, sparse->op & SP_TRANSPOSED),
                         type);
}

static Kernel on_tensor_cores(Work *work, const Operand *sparse, const Operand *dense,
                              BlockProduct product) {
    const Matrix *blocks = blocks_of(work, sparse);
    Storage x = dense_operand(work, dense, product.y.values.type, SP_ROW_ORDER);
    if (work_failed(work))
        return KERNEL_ANY;
    const Storage *a = &blocks->is;
    product.a =
        (Blocks){a->rows, a->cols, a->block, a->slots, a->offsets, a->col_indices, a->values};
    product.x = dense_view(&x);
    return work->backend->dense->block_product(&work->task, &product);
}

// X A is computed as the transpose of A.T X.T.
static Storage sparse_times_dense(Work *work, Product *p) {
    bool flips = is_dense(p->a);
    Operand sparse = *(flips ? p->b : p->a), dense = *(flips ? p->a : p->b);
    sparse.op ^= flips ? SP_TRANSPOSED : 0;
    dense.op ^= flips ? SP_TRANSPOSED : 0;
    bool is_tensor = uses_tensor_cores(work, operand_storage(&sparse), p->type, p->kernel);
    Storage y = new_result(work, p, p->type,
                           !is_tensor ? p->target.order
                           : flips    ? SP_COL_ORDER
                                      : SP_ROW_ORDER);
    Dense view = flips ? dense_transposed(dense_view(&y)) : dense_view(&y);
    Scaling scaling = scaling_of(work, p, &y);
    if (is_tensor) {
        p->kernel =
            on_tensor_cores(work, &sparse, &dense,
                            (BlockProduct){.y = view, .scaling = scaling, .forced = p->kernel});
    } else {
        Matrix *csr = rows_in_type(work, &sparse, p->type);
        Dense x = dense_factor(work, &dense, p->type);
        if (!work_failed(work))
            p->kernel =
                spmm(work, csr,
                     (Spmm){.a = csr_view(csr),
                            .conjugate_a = sparse.op & SP_CONJUGATED &&
                                           type_is_complex(operand_storage(&sparse)->values.type),
                            .x = x,
                            .y = view,
                            .scaling = scaling,
                            .repeatable = p->repeatable,
                            .forced = p->kernel});
    }
    if (!work_failed(work))
        sparse.value->matrix->last_kernel = p->kernel;
    return y;
}

Matrix *dense_product(Work *work, Product *p) {
    Storage y;
    if (!operand_rows(p->a) || !operand_cols(p->a) || !operand_cols(p->b) ||
        number_is_zero(p->alpha)) {
        if (p->kernel && p->kernel != KERNEL_GENERAL)
            refuse_kernel(work, p->kernel, "a product with nothing to sum");
        p->kernel = KERNEL_GENERAL;
        y = addend_alone(work, p, p->type);
    } else if (is_dense(p->a) != is_dense(p->b)) {
        y = sparse_times_dense(work, p);
    } else {
        y = is_dense(p->a) ? dense_times_dense(work, p) : sparse_times_sparse(work, p);
    }
    return work_matrix(work, &y);
}

void op_prepare(Work *work, Step *step) {
    const Wire__Prepare *wire = step->wire->prepare;
    const Operand *operand = &step->operands[0];
    const Storage *is = operand_storage(operand);
    sp_order order = wire->order ? (sp_order)wire->order : SP_ROW_ORDER;
    if (is_dense(operand))
        work_fail(work, SP_ERROR_INVALID, "only a sparse matrix can be prepared, and %s is dense",
                  operand_label(operand).text);
    else if (wire->columns < 0)
        work_fail(work, SP_ERROR_INVALID, "a matrix cannot have %" PRId64 " columns",
                  wire->columns);
    else if (!sp_order_name(order))
        work_fail(work, SP_ERROR_INVALID, "%d is not an order", (int)order);
    else if (uses_tensor_cores(work, is, is->values.type, KERNEL_ANY))
        blocks_of(work, operand);
    else if (is->rows && is->cols) {
        Matrix *csr = rows_in_type(work, operand, is->values.type);
        if (csr)
            spmm_prepare(work, csr, wire->columns ? wire->columns : 1, order);
    }
    step->reply->matrix = describe_value(work, step, operand->value,
                                         operand->name ? &operand->name->change.to : NULL);
}
