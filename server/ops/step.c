#include "server/ops/step.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "proto/frame.h"
#include "proto/name.h"
#include "proto/size.h"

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

static void measure_new_values(const Wire__Revalue *revalue, uint64_t *bytes, Error *error) {
    *bytes = size_times(revalue->count, sp_type_size((sp_type)revalue->type));
    if (!sp_type_name((sp_type)revalue->type))
        error_set(error, SP_ERROR_INVALID, "the values need a type, and %d is none",
                  (int)revalue->type);
    else if (revalue->count < 0 || *bytes > PAYLOAD_MAX_BYTES)
        error_set(error, SP_ERROR_INVALID, "a frame cannot carry %" PRId64 " values",
                  revalue->count);
}

const Operation *step_check(const Wire__Step *wire, uint64_t input_bytes[PART_COUNT],
                            Error *error) {
    const Operation *operation = operation_of(wire);
    memset(input_bytes, 0, PART_COUNT * sizeof *input_bytes);
    if (!operation) {
        error_set(error, SP_ERROR_INVALID, "the step has no operation that this server knows");
        return NULL;
    }
    const Wire__Multiply *product =
        wire->operation_case == WIRE__STEP__OPERATION_MULTIPLY ? wire->multiply : NULL;
    size_t operands =
        operation->operands + (product ? !!product->has_addend + !!product->has_mask : 0);
    bool is_dry = product && product->dry_run;
    if (wire->n_operands != operands)
        error_set(error, SP_ERROR_INVALID, "%s takes %zu operand%s, not %zu", operation->name,
                  operands, operands == 1 ? "" : "s", wire->n_operands);
    else if ((!operation->gives_matrix || is_dry) &&
             (wire->slot || wire->name.len || wire->temporary))
        error_set(error, SP_ERROR_INVALID, "%s gives no matrix to name or to hold",
                  is_dry ? "a dry run" : operation->name);
    else if (wire->name.len && wire->temporary)
        error_set(error, SP_ERROR_INVALID, "a result takes a name or a temporary name, not both");
    else if (wire->name.len)
        name_check((const char *)wire->name.data, wire->name.len, error);
    for (size_t i = 0; i < wire->n_operands && !error->status; i++)
        check_operand(wire->operands[i], error);
    if (wire->operation_case == WIRE__STEP__OPERATION_UPLOAD)
        layout_measure(wire->upload->layout, input_bytes, error);
    if (wire->operation_case == WIRE__STEP__OPERATION_REVALUE)
        measure_new_values(wire->revalue, &input_bytes[PART_VALUES], error);
    return error->status ? NULL : operation;
}

void *step_message(Work *work, const Step *step, const ProtobufCMessageDescriptor *descriptor) {
    void *message = arena_take(step->arena, descriptor->sizeof_message, work->task.error);
    if (message)
        protobuf_c_message_init(descriptor, message);
    return message;
}

int64_t operand_rows(const Operand *operand) {
    const Storage *is = operand_storage(operand);
    return operand->op & SP_TRANSPOSED ? is->cols : is->rows;
}

int64_t operand_cols(const Operand *operand) {
    const Storage *is = operand_storage(operand);
    return operand->op & SP_TRANSPOSED ? is->rows : is->cols;
}

sp_order operand_order(const Operand *operand) {
    bool by_cols = operand_storage(operand)->order == SP_COL_ORDER;
    return by_cols != !!(operand->op & SP_TRANSPOSED) ? SP_COL_ORDER : SP_ROW_ORDER;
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
