// Products with a dense result. Each element is summed by one thread, in order.
#include "server/backend/cpu/cpu.h"

static Number times(Number a, Number b, bool is_complex) {
    return is_complex ? (Number){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}
                      : (Number){a.re * b.re, 0};
}

static Number plus(Number a, Number b) {
    return (Number){a.re + b.re, a.im + b.im};
}

static Number element(const Dense *dense, int64_t row, int64_t col) {
    return value_get(dense->values, dense_position(dense, row, col));
}

static void finish(const Dense *y, const Scaling *scaling, int64_t row, int64_t col, Number sum) {
    bool is_complex = type_is_complex(y->values.type);
    int64_t at = dense_position(y, row, col);
    if (scaling->alpha.re != 1 || scaling->alpha.im != 0)
        sum = times(scaling->alpha, sum, is_complex);
    if (scaling->addend.data)
        sum = plus(sum, times(scaling->beta, value_get(scaling->addend, at), is_complex));
    value_put(y->values, at, sum);
}

static Kernel general(Task *task, Kernel forced) {
    if (forced && forced != KERNEL_GENERAL)
        error_set(task->error, SP_ERROR_INVALID, "the kernel %s does not apply on the CPU",
                  kernel_name(forced));
    return KERNEL_GENERAL;
}

static Kernel spmm(Task *task, const Spmm *p) {
    bool is_complex = type_is_complex(p->y.values.type);
#pragma omp parallel for num_threads(cpu_threads_for(p->a.nnz))
    for (int64_t row = 0; row < p->y.rows; row++)
        for (int64_t col = 0; col < p->y.cols; col++) {
            Number sum = {0};
            for (int64_t k = index_get(p->a.offsets, row); k < index_get(p->a.offsets, row + 1);
                 k++) {
                Number a = value_get(p->a.values, k);
                a.im = p->conjugate_a ? -a.im : a.im;
                sum = plus(sum,
                           times(a, element(&p->x, index_get(p->a.indices, k), col), is_complex));
            }
            finish(&p->y, &p->scaling, row, col, sum);
        }
    return general(task, p->forced);
}

static Kernel gemm(Task *task, const Gemm *p) {
    bool is_complex = type_is_complex(p->y.values.type);
#pragma omp parallel for num_threads(cpu_threads_for(p->y.rows * p->y.cols))
    for (int64_t row = 0; row < p->y.rows; row++)
        for (int64_t col = 0; col < p->y.cols; col++) {
            Number sum = {0};
            for (int64_t k = 0; k < p->a.cols; k++)
                sum = plus(sum, times(element(&p->a, row, k), element(&p->b, k, col), is_complex));
            finish(&p->y, &p->scaling, row, col, sum);
        }
    return general(task, p->forced);
}

const DenseProducts cpu_dense_products = {
    .spmm_kernels = (const Kernel[]){KERNEL_GENERAL, KERNEL_ANY}, .spmm = spmm, .gemm = gemm};
