#include "server/ops/formats/convert.h"

#include "server/ops/arrays.h"
#include "server/ops/formats/compressed.h"
#include "server/ops/formats/dense.h"
#include "server/ops/formats/forms.h"
#include "server/ops/formats/padded.h"

// For CSC, `csr` is the transpose.
static Storage from_csr(Work *work, Csr csr, Target target) {
    if (target.format == SP_DENSE)
        return csr_to_dense(work, &csr, target.order);
    if (format_is_padded(target.format))
        return csr_to_padded(work, &csr, target.format, target.block);
    if (target.format == SP_CSC)
        return csc_storage(csr);
    Storage is = csr_storage(csr);
    if (target.format == SP_COO) {
        is.format = SP_COO;
        is.offsets = (Indices){0};
        is.row_indices = csr_entry_rows(work, &csr);
    }
    return is;
}

Matrix *convert(Work *work, Matrix *matrix, sp_op op, Target target) {
    if (work_failed(work))
        return NULL;
    Storage is = matrix->is;
    bool transposed = op & SP_TRANSPOSED,
         conjugate = op & SP_CONJUGATED && type_is_complex(is.values.type);
    bool keeps_pattern = !transposed && target.format == is.format && target.block == is.block &&
                         (is.format != SP_DENSE || target.order == is.order);
    if (keeps_pattern && target.type == is.values.type && !conjugate)
        return matrix;
    if (keeps_pattern) {
        is.values =
            values_as(work, is.values, storage_count(&is, PART_VALUES), target.type, conjugate);
        return work_matrix_on(work, &is, matrix->pattern);
    }
    if (is.format == SP_DENSE && target.format == SP_DENSE) {
        Dense view = transposed ? dense_transposed(dense_view(&is)) : dense_view(&is);
        is = dense_as(work, view, target.type, target.order, conjugate);
        return work_matrix(work, &is);
    }
    bool by_cols = transposed != (target.format == SP_CSC);
    Csr csr = transposed ? csr_view(form_csr(work, matrix, by_cols))
                         : form_csr_once(work, matrix, by_cols);
    csr.values = values_as(work, csr.values, csr.nnz, target.type, conjugate);
    is = from_csr(work, csr, target);
    return work_matrix(work, &is);
}

// A dense transpose is, by default, the same values in the other order.
Matrix *convert_operand(Work *work, const Operand *operand, const Wire__Target *asked) {
    Target usual = target_like(operand_storage(operand));
    if (usual.format == SP_DENSE)
        usual.order = operand_order(operand);
    return convert(work, operand->value->matrix, operand->op, target_of(work, asked, usual));
}
