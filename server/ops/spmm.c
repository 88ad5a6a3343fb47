#include "server/ops/spmm.h"

#include "server/ops/formats/compressed.h"
#include "server/ops/formats/dense.h"

enum { PRODUCTS_BEFORE_A_LAYOUT = 8 };

static Derived *layout_place(Matrix *csr, int64_t columns) {
    return &csr->derived[columns == 1 ? DERIVED_VECTOR_LAYOUT : DERIVED_MATRIX_LAYOUT];
}

// The backend drops the arrays of each method that it has tried and rejected. Only the bundle
// still holds those.
static void shed_dropped_arrays(Bundle *bundle, Stream *stream) {
    size_t kept = 0;
    for (size_t i = 0; i < bundle->count; i++) {
        Array *array = bundle->arrays[i];
        if (array->object.holders > 1) {
            bundle->arrays[kept++] = array;
        } else {
            bundle->bytes -= memory_charge(array->bytes);
            object_release(array, stream);
        }
    }
    bundle->count = kept;
}

static const Bundle *build_layout(Work *work, Matrix *csr, const Spmm *like) {
    Bundle *bundle = work_bundle(work);
    if (!bundle)
        return NULL;
    work->backend->dense->prepare(&work->task, like, &bundle->content);
    shed_dropped_arrays(bundle, work->task.stream);
    const Bundle *cached = work_cache(work, layout_place(csr, like->x.cols), bundle, bundle->bytes);
    if (cached)
        csr->dense_products = 0;
    return cached;
}

// Only from memory that is free, so that two matrices cannot drive out each other's layouts. After
// a shortage, the wait for the next try doubles.
static const Bundle *earn_layout(Work *work, Matrix *csr, const Spmm *like) {
    unsigned products = ++csr->dense_products;
    if (products < PRODUCTS_BEFORE_A_LAYOUT || products & (products - 1))
        return NULL;
    Attempt attempt;
    work_attempt(work, &attempt, work->memory->limit - work->memory->used);
    const Bundle *layout = build_layout(work, csr, like);
    work_leave_attempt(work);
    work_undo(work, &attempt);
    work_forgive_shortage(work);
    return layout;
}

Kernel spmm(Work *work, Matrix *csr, Spmm product) {
    const DenseProducts *dense = work->backend->dense;
    bool is_free = !product.forced && !product.repeatable;
    const Bundle *layout = work_cached(work, layout_place(csr, product.x.cols));
    if (!layout && is_free && dense->prepare && !work_failed(work))
        layout = earn_layout(work, csr, &product);
    if (work_failed(work))
        return KERNEL_ANY;
    product.layout = layout ? &layout->content : NULL;
    Kernel kernel = dense->spmm(&work->task, &product);
    if (!is_free || !work_forgive_shortage(work))
        return kernel;
    product.forced = KERNEL_GENERAL; // it needs the least scratch
    return dense->spmm(&work->task, &product);
}

void spmm_prepare(Work *work, Matrix *csr, int64_t columns, sp_order order) {
    if (!work->backend->dense->prepare)
        return;
    Csr a = csr_view(csr);
    Storage x = dense_allocate(work, a.cols, columns, a.values.type, order),
            y = dense_allocate(work, a.rows, columns, a.values.type, order);
    work_fill(work, x.values.array, 0);
    if (work_failed(work))
        return;
    derived_drop(&work->memory->derived, layout_place(csr, columns), work->task.stream);
    build_layout(work, csr, &(Spmm){.a = a, .x = dense_view(&x), .y = dense_view(&y)});
}
