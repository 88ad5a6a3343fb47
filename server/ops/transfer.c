// Upload and download.
#include "server/ops/assemble.h"
#include "server/ops/forms.h"
#include "server/ops/step.h"

static Indices indices_in(Array *array, uint32_t bits) {
    return (Indices){array ? array->data : NULL, bits == 64, array};
}

typedef struct Target {
    sp_format format;
    sp_type type;
    sp_order order;
} Target;

static Target target_of(Work *work, const Wire__Target *asked, Target target) {
    if (!asked)
        return target;
    target.format = asked->format ? (sp_format)asked->format : target.format;
    target.type = asked->type ? (sp_type)asked->type : target.type;
    target.order = asked->order ? (sp_order)asked->order : target.order;
    if (!sp_format_name(target.format))
        work_fail(work, SP_ERROR_INVALID, "%d is not a format", (int)target.format);
    else if (!sp_type_name(target.type))
        work_fail(work, SP_ERROR_INVALID, "%d is not a type", (int)target.type);
    else if (!sp_order_name(target.order))
        work_fail(work, SP_ERROR_INVALID, "%d is not an order", (int)target.order);
    else if (asked->order && target.format != SP_DENSE)
        work_fail(work, SP_ERROR_INVALID,
                  "only a dense matrix has an order, and this one would be %s",
                  sp_format_name(target.format));
    return target;
}

static Matrix *upload_dense(Work *work, const Wire__Layout *layout, Storage sent, Target target) {
    Dense from = dense_view(&sent, layout_leading(layout));
    bool is_empty = !sent.rows || !sent.cols;
    if (is_empty ||
        sent.values.array->bytes !=
            (uint64_t)sent.rows * sent.cols * sp_type_size(sent.values.type) ||
        target.type != sent.values.type)
        return form_dense_copy(work, from, target.type, target.order);
    sent.nnz = sent.rows * sent.cols;
    return work_matrix(work, &sent);
}

void op_upload(Work *work, Step *step) {
    const Wire__Layout *layout = step->wire->upload->layout;
    Array *inputs[PART_COUNT];
    for (Part part = 0; part < PART_COUNT; part++)
        inputs[part] =
            step->inputs[part] || part == PART_OFFSETS ? step->inputs[part] : work_array(work, 0);
    if (work_failed(work))
        return;
    Storage sent = {
        .format = (sp_format)layout->format,
        .rows = layout->rows,
        .cols = layout->cols,
        .values = {inputs[PART_VALUES]->data, (sp_type)layout->type, inputs[PART_VALUES]},
    };
    bool is_dense = sent.format == SP_DENSE;
    sent.order = is_dense && layout->order ? (sp_order)layout->order : SP_ROW_ORDER;
    Target target = target_of(work, step->wire->upload->target,
                              (Target){is_dense ? SP_DENSE : SP_CSR, sent.values.type, sent.order});
    if (work_failed(work))
        return;

    Matrix *matrix;
    if (is_dense) {
        matrix = upload_dense(work, layout, sent, target);
    } else {
        Entries entries = {sent.rows,
                           sent.cols,
                           layout->nnz,
                           layout->index_base,
                           (sp_symmetry)layout->symmetry,
                           indices_in(inputs[PART_ROWS], layout->index_bits),
                           indices_in(inputs[PART_COLS], layout->index_bits),
                           sent.values};
        Indices offsets = indices_in(inputs[PART_OFFSETS], layout->offset_bits);
        matrix = assemble(work, entries, offsets, target.type);
    }
    step->result = form_in_format(work, matrix, target.format, target.order);
}

void op_download(Work *work, Step *step) {
    step->download = form_with_op(work, step->operands[0].value->matrix, step->operands[0].op);
    Wire__Layout *layout = step->reply->layout =
        step_message(work, step, &wire__layout__descriptor);
    if (work_failed(work))
        return;
    const Storage *is = &step->download->is;
    layout->format = (Wire__Format)is->format;
    layout->type = (Wire__Type)is->values.type;
    layout->rows = is->rows;
    layout->cols = is->cols;
    layout->nnz = is->nnz;
    layout->offset_bits = layout->index_bits = storage_index_bits(is);
    layout->order = (Wire__Order)is->order;
}
