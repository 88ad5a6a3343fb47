// Uploads, and new values for the pattern of one.
#include <inttypes.h>
#include <string.h>

#include "server/ops/formats/assemble.h"
#include "server/ops/formats/compressed.h"
#include "server/ops/formats/convert.h"
#include "server/ops/formats/dense.h"
#include "server/ops/formats/padded.h"

// How the values of a sparse upload become a matrix. They are first assembled, as CSR, as CSC or in
// the tidy padded format that was sent, and that is then converted to the format to keep.
typedef struct Origin {
    Entries entries;
    Runs runs;
    sp_order block_order;
    Storage assembled; // without values
    bool is_converted;
} Origin;
FITS_OPAQUE(Origin);

static Array *input(Work *work, const Step *step, Part part) {
    return step->inputs[part] ? step->inputs[part] : work_array(work, 0);
}

static Indices input_indices(Work *work, const Step *step, Part part, uint32_t bits) {
    Array *array = input(work, step, part);
    return (Indices){array ? array->data : NULL, bits == 64, array};
}

static Values input_values(Work *work, const Step *step, Wire__Type type) {
    Array *array = input(work, step, PART_VALUES);
    return (Values){array ? array->data : NULL, (sp_type)type, array};
}

// Nothing in it is checked but the sizes.
static Storage sent_storage(Work *work, const Step *step, const Wire__Layout *layout) {
    Storage sent = {.format = (sp_format)layout->format,
                    .rows = layout->rows,
                    .cols = layout->cols,
                    .nnz = layout->nnz,
                    .order = (sp_order)layout->order,
                    .row_indices = input_indices(work, step, PART_ROWS, layout->index_bits),
                    .col_indices = input_indices(work, step, PART_COLS, layout->index_bits),
                    .values = input_values(work, step, layout->type)};
    if (step->inputs[PART_OFFSETS])
        sent.offsets = input_indices(work, step, PART_OFFSETS, layout->offset_bits);
    if (format_is_padded(sent.format)) {
        sent.block = layout->block;
        sent.slots = layout->nnz;
        sent.ell_cols = sent.format == SP_BELL ? layout->ell_cols : 0;
        sent.slots = storage_count(&sent, PART_COLS);
        sent.row_indices = (Indices){0};
    }
    return sent;
}

static Matrix *upload_dense(Work *work, const Wire__Layout *layout, const Storage *sent,
                            Target target) {
    sp_order order = target_like(sent).order;
    Dense from = {sent->rows, sent->cols, 1, 1, sent->values};
    *(order == SP_COL_ORDER ? &from.col_stride : &from.row_stride) = layout_leading(layout);
    Storage dense =
        dense_as(work, from, target.type, target.format == SP_DENSE ? target.order : order, false);
    return convert(work, work_matrix(work, &dense), SP_PLAIN, target);
}

static Origin assemble_padded(Work *work, const Storage *sent, int64_t base) {
    Origin origin = {.entries.count = storage_count(sent, PART_VALUES)};
    if (padded_check(work, sent, base)) {
        origin.block_order = sent->format == SP_BSR ? sent->order : SP_ROW_ORDER;
        origin.assembled = padded_clean_pattern(work, sent, base);
    } else {
        origin.entries = padded_list_entries(work, sent, base);
        origin.assembled =
            csr_storage(assemble_by_sorting(work, &origin.entries, false, &origin.runs));
    }
    return origin;
}

// COO that is to be CSC is assembled by columns, so it needs no offset for each row.
static Origin assemble_entries(Work *work, const Storage *sent, const Wire__Layout *layout,
                               sp_format target) {
    Storage is = *sent;
    is.format = is.format == SP_COO && target == SP_CSC ? SP_CSC : is.format;
    bool by_cols = is.format == SP_CSC;
    Csr lines = csr_of(&is);
    Origin origin = {.entries = {.rows = lines.rows,
                                 .cols = lines.cols,
                                 .count = lines.nnz,
                                 .base = layout->index_base,
                                 .symmetry = (sp_symmetry)layout->symmetry,
                                 .row = by_cols ? is.col_indices : is.row_indices,
                                 .col = lines.indices,
                                 .transposed = by_cols}};
    lines = assemble_pattern(work, &origin.entries, sent->offsets, &origin.runs);
    origin.assembled = by_cols ? csc_storage(lines) : csr_storage(lines);
    return origin;
}

static Matrix *with_values(Work *work, const Origin *origin, Values sent, sp_type type) {
    Storage is = origin->assembled;
    is.values =
        format_is_padded(is.format)
            ? padded_clean_values(work, &is, sent, origin->block_order, type)
            : assemble_values(work, &origin->entries, csr_of(&is), origin->runs, sent, type);
    return work_matrix(work, &is);
}

// It holds the assembled pattern only if the stored matrix has another.
static Bundle *keep_origin(Work *work, Origin origin) {
    Bundle *bundle = work_bundle(work);
    origin.entries.row = origin.entries.col = (Indices){0};
    work_bundle_add(work, bundle, origin.runs.order.array);
    work_bundle_add(work, bundle, origin.runs.starts.array);
    for (Part part = 0; part < PART_VALUES && origin.is_converted; part++)
        work_bundle_add(work, bundle, storage_array(&origin.assembled, part));
    if (bundle)
        memcpy(&bundle->content, &origin, sizeof origin);
    return bundle;
}

void op_upload(Work *work, Step *step) {
    const Wire__Layout *layout = step->wire->upload->layout;
    Storage sent = sent_storage(work, step, layout);
    Target usual = target_like(&sent);
    usual.format = sent.format == SP_COO ? SP_CSR : sent.format;
    usual.order = sent.format == SP_DENSE ? usual.order : SP_ROW_ORDER;
    Target target = target_of(work, step->wire->upload->target, usual);
    if (work_failed(work))
        return;
    if (sent.format == SP_DENSE) {
        step->result = upload_dense(work, layout, &sent, target);
        return;
    }
    Origin origin = format_is_padded(sent.format)
                        ? assemble_padded(work, &sent, layout->index_base)
                        : assemble_entries(work, &sent, layout, target.format);
    Matrix *assembled = with_values(work, &origin, sent.values, target.type);
    step->result = convert(work, assembled, SP_PLAIN, target);
    origin.is_converted = step->result != assembled;
    if (target.format != SP_DENSE)
        step->origin = keep_origin(work, origin);
}

void op_revalue(Work *work, Step *step) {
    const Wire__Revalue *wire = step->wire->revalue;
    const Operand *operand = &step->operands[0];
    if (!(step->origin = operand->value->origin) || operand->op != SP_PLAIN) {
        work_fail(work, SP_ERROR_INVALID,
                  "new values follow the order of a sparse upload, which only the result of that "
                  "upload knows: "
                  "not a name, a handle, a transpose or a computed matrix");
        return;
    }
    Origin origin;
    memcpy(&origin, &step->origin->content, sizeof origin);
    if (wire->count != origin.entries.count)
        work_fail(work, SP_ERROR_SHAPE,
                  "there are %" PRId64 " new values, but the upload had %" PRId64, wire->count,
                  origin.entries.count);
    Matrix *old = operand->value->matrix;
    Wire__Target asked = WIRE__TARGET__INIT;
    asked.type = wire->keep_as;
    Target target = target_of(work, &asked, target_like(&old->is));
    if (!origin.is_converted)
        origin.assembled = old->is;
    Values sent = input_values(work, step, wire->type);
    const Matrix *fresh =
        convert(work, with_values(work, &origin, sent, target.type), SP_PLAIN, target);
    if (!fresh)
        return;
    Storage is = old->is;
    is.values = fresh->is.values;
    old->pattern->has_new_values = true;
    step->result = work_matrix_on(work, &is, old->pattern);
}
