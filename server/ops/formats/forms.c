#include "server/ops/formats/forms.h"

#include <string.h>

#include "server/ops/arrays.h"
#include "server/ops/formats/compressed.h"
#include "server/ops/formats/dense.h"
#include "server/ops/formats/padded.h"

// All that a transposition finds out from the pattern alone.
typedef struct TransposedPattern {
    Csr csr;
    Indices order;
} TransposedPattern;
FITS_OPAQUE(TransposedPattern);

// With `shares`, the result's pattern is kept for the next values, and charged there.
static Csr transpose(Work *work, const Csr *csr, Pattern *pattern, bool shares) {
    Derived *place = &pattern->derived[DERIVED_TRANSPOSED_PATTERN];
    Bundle *bundle = shares ? work_cached(work, place) : NULL;
    TransposedPattern t;
    if (bundle) {
        memcpy(&t, &bundle->content, sizeof t);
        t.csr.values = work_values(work, csr->nnz, csr->values.type);
        WORK_MAP(work, gather_entries, csr->nnz, .order = t.order, .values = t.csr.values,
                 .from_values = csr->values);
        return t.csr;
    }
    t.csr = csr_transpose(work, csr, &t.order);
    if (shares && (bundle = work_bundle(work))) {
        memcpy(&bundle->content, &t, sizeof t);
        work_bundle_add(work, bundle, t.csr.offsets.array);
        work_bundle_add(work, bundle, t.csr.indices.array);
        work_bundle_add(work, bundle, t.order.array);
        work_cache(work, place, bundle, bundle->bytes);
    }
    work_drop(work, t.order.array);
    return t.csr;
}

static Csr coo_to_csr(Work *work, const Storage *coo) {
    Csr csr = csr_of(coo);
    csr.offsets = offsets_of(work, coo->row_indices, csr.rows, csr.nnz, 0, csr.indices.wide);
    return csr;
}

static bool needs_transposing(const Storage *is, bool transposed) {
    return is->format != SP_DENSE && transposed != (is->format == SP_CSC);
}

static Csr derive_csr(Work *work, Matrix *matrix, bool transposed, bool shares) {
    const Storage *is = &matrix->is;
    if (is->format == SP_DENSE)
        return dense_to_csr(work, transposed ? dense_transposed(dense_view(is)) : dense_view(is));
    Csr lines = is->format == SP_CSR || is->format == SP_CSC ? csr_of(is)
                : is->format == SP_COO                       ? coo_to_csr(work, is)
                                                             : padded_to_csr(work, is);
    return needs_transposing(is, transposed) ? transpose(work, &lines, matrix->pattern, shares)
                                             : lines;
}

static Derived *csr_place(Matrix *matrix, bool transposed) {
    return &matrix->derived[transposed ? DERIVED_TRANSPOSE : DERIVED_CSR];
}

Csr form_csr_once(Work *work, Matrix *matrix, bool transposed) {
    if (work_failed(work))
        return (Csr){0};
    Matrix *form = work_cached(work, csr_place(matrix, transposed));
    return form ? csr_view(form) : derive_csr(work, matrix, transposed, false);
}

// A conversion may lend a form's arrays to a user's matrix, and its values show whether one has.
static Matrix *cache_matrix(Work *work, Derived *place, Matrix *form, const Matrix *source,
                            bool only_values) {
    if (!form)
        return NULL;
    const Array *values = form->is.values.array;
    Charge charge = {.bytes = only_values ? memory_charge(values->bytes)
                                          : matrix_charge_beyond(form, source)};
    if (values != source->is.values.array)
        charge = (Charge){charge.bytes, charge.bytes, &values->object};
    return work_cache_charged(work, place, form, charge);
}

Matrix *form_csr(Work *work, Matrix *matrix, bool transposed) {
    if (work_failed(work))
        return NULL;
    Matrix *form = matrix->is.format == SP_CSR && !transposed
                       ? matrix
                       : work_cached(work, csr_place(matrix, transposed));
    if (form)
        return form;
    bool shares = matrix->pattern->has_new_values && needs_transposing(&matrix->is, transposed);
    form = csr_matrix(work, derive_csr(work, matrix, transposed, shares));
    return cache_matrix(work, csr_place(matrix, transposed), form, matrix, shares);
}

Matrix *form_promoted(Work *work, Matrix *matrix, sp_type type) {
    static const DerivedKind kinds[] = {[SP_F32] = DERIVED_F32,
                                        [SP_F64] = DERIVED_F64,
                                        [SP_C64] = DERIVED_C64,
                                        [SP_C128] = DERIVED_C128};
    if (work_failed(work))
        return NULL;
    Matrix *form =
        matrix->is.values.type == type ? matrix : work_cached(work, &matrix->derived[kinds[type]]);
    if (form)
        return form;
    Storage is = matrix->is;
    is.values = values_as(work, is.values, storage_count(&is, PART_VALUES), type, false);
    return cache_matrix(work, &matrix->derived[kinds[type]], work_matrix(work, &is), matrix, true);
}

Matrix *form_transposed_blocks(Work *work, Matrix *matrix) {
    Derived *place = &matrix->derived[DERIVED_TRANSPOSED_BLOCKS];
    Matrix *form = work_cached(work, place);
    if (form || work_failed(work))
        return form;
    Csr csr = form_csr_once(work, matrix, true);
    Storage is = csr_to_padded(work, &csr, SP_BSR, matrix->is.block);
    return cache_matrix(work, place, work_matrix(work, &is), matrix, false);
}
