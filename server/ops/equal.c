#include "server/ops/equal.h"

bool matrices_equal(Work *work, const Matrix *a, const Matrix *b) {
    const Storage *x = &a->is, *y = &b->is;
    if (x->format != y->format || x->values.type != y->values.type || x->order != y->order ||
        x->rows != y->rows || x->cols != y->cols || x->nnz != y->nnz || x->block != y->block)
        return false;
    Findings *findings = work_findings(work);
    for (Part part = 0; part < PART_COUNT; part++) {
        const Array *first = storage_array(x, part), *second = storage_array(y, part);
        if (first == second)
            continue;
        if (first->bytes != second->bytes)
            return false;
        WORK_MAP(work, compare_halfwords, (int64_t)(first->bytes / sizeof(uint16_t)), first->data,
                 second->data, findings);
    }
    return work_read_findings(work, findings).first[FOUND_DIFFERENCE] == NOT_FOUND;
}
