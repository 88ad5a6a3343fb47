#include "server/ops/spmm.h"

Kernel spmm(Work *work, Matrix *csr, Spmm product) {
    (void)csr;
    return work_failed(work) ? KERNEL_ANY : work->backend->dense->spmm(&work->task, &product);
}

void spmm_prepare(Work *work, Matrix *csr, int64_t columns, sp_order order) {
    (void)work, (void)csr, (void)columns, (void)order;
}
