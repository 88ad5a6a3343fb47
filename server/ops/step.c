#include "server/ops/step.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "proto/name.h"

static const Operation *operation_of(const Wire__Step *wire) {
    switch (wire->operation_case) {
#define OPERATION_CASE(constant, name, operands, gives_matrix)                         \
    case WIRE__STEP__OPERATION_##constant: {                                           \
        static const Operation operation = {#name, operands, gives_matrix, op_##name}; \
        return &operation;                                                             \
    }
        OPERATIONS(OPERATION_CASE)
    default:
        return NULL;
    }
}

static void check_operand(const Wire__Operand *operand, Error *error) {
    if (!sp_op_suffix((sp_op)operand->op))
        error_set(error, SP_ERROR_INVALID, "%d is not an op", (int)operand->op);
    else if (operand->source_case == WIRE__OPERAND__SOURCE__NOT_SET)
        error_set(error, SP_ERROR_INVALID, "an operand needs a slot, a handle or a name");
    else if (operand->source_case == WIRE__OPERAND__SOURCE_NAME)
        name_check((const char *)operand->name.data, operand->name.len, error);
}

const Operation *step_check(const Wire__Step *wire, uint64_t input_bytes[PART_COUNT],
                            Error *error) {
    const Operation *operation = operation_of(wire);
    memset(input_bytes, 0, PART_COUNT * sizeof *input_bytes);
    if (!operation)
        error_set(error, SP_ERROR_INVALID, "the step has no operation that this server knows");
    else if (wire->n_operands != operation->operands)
        error_set(error, SP_ERROR_INVALID, "%s takes %zu operand%s, not %zu", operation->name,
                  operation->operands, operation->operands == 1 ? "" : "s", wire->n_operands);
    else if (!operation->gives_matrix && (wire->slot || wire->name.len || wire->temporary))
        error_set(error, SP_ERROR_INVALID, "%s gives no matrix to name or to hold",
                  operation->name);
    else if (wire->name.len && wire->temporary)
        error_set(error, SP_ERROR_INVALID, "a result takes a name or a temporary name, not both");
    else if (wire->name.len)
        name_check((const char *)wire->name.data, wire->name.len, error);
    for (size_t i = 0; i < wire->n_operands && !error->status; i++)
        check_operand(wire->operands[i], error);
    if (wire->operation_case == WIRE__STEP__OPERATION_UPLOAD)
        layout_measure(wire->upload->layout, input_bytes, error);
    return error->status ? NULL : operation;
}

void *step_message(Work *work, const Step *step, const ProtobufCMessageDescriptor *descriptor) {
    void *message = arena_take(step->arena, descriptor->sizeof_message, work->task.error);
    if (message)
        protobuf_c_message_init(descriptor, message);
    return message;
}

static void describe_derived(Work *work, const Step *step, Matrix *matrix, Wire__MatrixInfo *info) {
    info->derived = arena_take(step->arena, DERIVED_KIND_COUNT * sizeof(void *), work->task.error);
    for (DerivedKind kind = 0; info->derived && kind < DERIVED_KIND_COUNT; kind++) {
        uint64_t bytes;
        if (!derived_size(&work->memory->derived, &matrix->derived[kind], &bytes))
            continue;
        Wire__DerivedForm *form = step_message(work, step, &wire__derived_form__descriptor);
        if (!form)
            return;
        form->kind = (char *)derived_kind_name(kind);
        form->bytes = bytes;
        info->derived[info->n_derived++] = form;
    }
}

Wire__MatrixInfo *step_describe(Work *work, const Step *step, const Value *value,
                                const Binding *binding) {
    size_t name_length = binding ? strlen(binding->name) : 0;
    Wire__MatrixInfo *info = step_message(work, step, &wire__matrix_info__descriptor);
    uint8_t *name = arena_take(step->arena, name_length, work->task.error);
    if (!info || !name)
        return NULL;
    if (binding) {
        info->name = (ProtobufCBinaryData){name_length, memcpy(name, binding->name, name_length)};
        info->expires_in_s = binding->expires_in_s;
    }
    const Storage *is = &value->matrix->is;
    info->handle = value->handle;
    info->rows = is->rows;
    info->cols = is->cols;
    info->nnz = is->nnz;
    info->format = (Wire__Format)is->format;
    info->type = (Wire__Type)is->values.type;
    info->order = (Wire__Order)is->order;
    info->index_bits = storage_index_bits(is);
    info->bytes = matrix_bytes(value->matrix);
    describe_derived(work, step, value->matrix, info);
    return info;
}

int64_t operand_rows(const Operand *operand) {
    const Storage *is = &operand->value->matrix->is;
    return operand->op & SP_TRANSPOSED ? is->cols : is->rows;
}

int64_t operand_cols(const Operand *operand) {
    const Storage *is = &operand->value->matrix->is;
    return operand->op & SP_TRANSPOSED ? is->rows : is->cols;
}

Label operand_name(const Operand *operand) {
    Label label;
    const char *suffix = sp_op_suffix(operand->op);
    if (operand->name)
        snprintf(label.text, sizeof label.text, "%s%s", operand->name->change.to.name, suffix);
    else
        snprintf(label.text, sizeof label.text, "@%" PRIu64 "%s", operand->value->handle, suffix);
    return label;
}

Label operand_label(const Operand *operand) {
    Label label;
    snprintf(label.text, sizeof label.text, "%s (%" PRId64 " x %" PRId64 ")",
             operand_name(operand).text, operand_rows(operand), operand_cols(operand));
    return label;
}
