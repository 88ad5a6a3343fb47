#include "server/backend/cuda/dense/method.h"

static bool is_cusparse(Kernel kernel) {
    return kernel >= KERNEL_CUSPARSE && kernel <= KERNEL_CUSPARSE_ALG3;
}

static const char *layout_refusal(const Spmm *product, Kernel kernel) {
    const Csr *a = &product->a;
    if (a->nnz == 0)
        return "the sparse factor has no entries";
    if (a->indices.wide || a->nnz + a->rows > INT32_MAX)
        return "the sparse factor is too large";
    if (kernel != KERNEL_BANDS)
        return product->x.cols > 1 ? "it needs a single column" : NULL;
    if (product->x.cols == 1)
        return "it needs more than one column";
    return a->cols > BANDS_MOST_COLS || packs_across(&product->x) > UINT32_MAX / PACK_BYTES
               ? "the dense factor is too large"
               : NULL;
}

const char *method_refusal(Task *task, const Spmm *product, Kernel kernel) {
    if (kernel == KERNEL_GENERAL)
        return NULL;
    if (product->repeatable)
        return "only general is repeatable";
    if (is_cusparse(kernel))
        return cusparse_refusal(task, product, kernel);
    if (kernel == KERNEL_BANDS || kernel == KERNEL_TILES || kernel == KERNEL_DIAGONALS)
        return layout_refusal(product, kernel);
    return kernel == KERNEL_ROWS ? NULL : "it is not for CSR times a dense matrix";
}

static Dense packed_copy(Task *task, const Dense *x) {
    uint64_t row_bytes = (uint64_t)packs_across(x) * PACK_BYTES;
    Dense copy = {x->rows, x->cols, (int64_t)(row_bytes / sp_type_size(x->values.type)), 1,
                  .values = {task->scratch(task, (uint64_t)x->rows * row_bytes), x->values.type}};
    dense_reorder(task, &copy, x);
    return copy;
}

static void multiply_on_csr(Task *task, const Spmm *product, const Method *method) {
    LongRows rows = method->long_rows;
    bool lists = rows.most_pieces && !rows.list;
    if (lists) {
        rows.list = task->scratch(task, long_rows_bytes(&rows));
        long_rows_list(task, &product->a, &rows);
    }
    rows_multiply(task, product, &method->shape, &rows);
    if (lists)
        task->drop(task, rows.list);
}

static void multiply_by_rows(Task *task, Spmm product, const Method *method) {
    bool copies = method->shape.reach >= ONE_PACK && !suits_packs(&product.x);
    if (copies)
        product.x = packed_copy(task, &product.x);
    if (method->kernel == KERNEL_BANDS) {
        product.a = method->bands;
        bands_multiply(task, &product, &method->shape);
    } else {
        multiply_on_csr(task, &product, method);
    }
    if (copies)
        task->drop(task, product.x.values.data);
}

void method_multiply(Task *task, const Spmm *product, const Method *method) {
    if (task->error->status)
        return;
    if (is_cusparse(method->kernel))
        cusparse_multiply(task, product, method->kernel);
    else if (method->kernel == KERNEL_TILES)
        tiles_multiply(task, product, &method->tiles);
    else if (method->kernel == KERNEL_DIAGONALS)
        diagonals_multiply(task, product, &method->diagonals);
    else
        multiply_by_rows(task, *product, method);
}
