#include "client_lib/call.h"

void call_begin(Call *call, Error *error, Wire__Step__OperationCase operation) {
    *call = (Call){.error = error, .step = WIRE__STEP__INIT};
    call->step.operation_case = operation;
    call->step.operands = call->operand_list;
}

bool call_require(Call *call, const void *argument, const char *name) {
    if (!argument)
        error_set(call->error, SP_ERROR_INVALID, "the argument `%s` is NULL", name);
    return argument != NULL;
}

void call_add_operand(Call *call, sp_matrix matrix) {
    size_t index = call->step.n_operands++;
    Wire__Operand *operand = call->operand_list[index] = &call->operands[index];
    wire__operand__init(operand);
    operand->op = (Wire__Op)matrix.op;
    if (!!matrix.slot + !!matrix.handle + !!matrix.name != 1) {
        error_set(call->error, SP_ERROR_INVALID,
                  "operand %zu must have exactly one of a slot, a handle and a name", index + 1);
    } else if (matrix.slot) {
        operand->source_case = WIRE__OPERAND__SOURCE_SLOT;
        operand->slot = matrix.slot;
    } else if (matrix.handle) {
        operand->source_case = WIRE__OPERAND__SOURCE_HANDLE;
        operand->handle = matrix.handle;
    } else {
        operand->source_case = WIRE__OPERAND__SOURCE_NAME;
        operand->name = bytes_of(matrix.name);
    }
}

static void check_options(const sp_options *options, unsigned uses, Error *error) {
    CHECK_RESERVED(sp_options, options, error);
    if (!(uses & USES_TARGET) && (options->format || options->type || options->order))
        error_set(error, SP_ERROR_INVALID, "this call has no use for a format, a type or an order");
    if (!(uses & USES_KERNEL) && options->kernel)
        error_set(error, SP_ERROR_INVALID, "this call has no use for a kernel");
    // On the wire an empty name is no name, and the result would silently be lost.
    if (options->name && !*options->name)
        error_set(error, SP_ERROR_INVALID, "a name cannot be empty");
}

const sp_options *call_give_matrix(Call *call, const sp_options *options, unsigned uses,
                                   sp_matrix *result) {
    static const sp_options defaults;
    options = options ? options : &defaults;
    check_options(options, uses, call->error);

    call->step.name = bytes_of(options->name);
    call->step.replace = options->replace;
    call->step.temporary = options->temporary;
    wire__target__init(&call->target);
    call->target.format = (Wire__Format)options->format;
    call->target.type = (Wire__Type)options->type;
    call->target.order = (Wire__Order)options->order;
    call->outputs.matrix = result;
    call->outputs.info = options->info;
    return options;
}
