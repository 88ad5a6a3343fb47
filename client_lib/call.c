#include "client_lib/call.h"

void call_begin(Call *call, Error *error, Wire__Step__OperationCase operation) {
    *call = (Call){.error = error, .step = WIRE__STEP__INIT};
    call->step.operation_case = operation;
    call->step.operands = call->operand_list;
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

Wire__Target *call_target(Call *call, sp_format format, sp_type type, sp_order order,
                          int64_t block) {
    wire__target__init(&call->target);
    call->target.format = (Wire__Format)format;
    call->target.type = (Wire__Type)type;
    call->target.order = (Wire__Order)order;
    call->target.block = block;
    return &call->target;
}

static void check_uses(const sp_options *options, unsigned uses, Error *error) {
    const struct {
        const char *name;
        unsigned group;
        bool is_set;
    } members[] = {
        {"format", USES_FORM, options->format},
        {"type", USES_TYPE, options->type},
        {"order", USES_FORM, options->order},
        {"block", USES_FORM, options->block},
        {"alpha", USES_PRODUCT, options->alpha},
        {"beta", USES_PRODUCT, options->beta},
        {"add", USES_PRODUCT, is_given(options->add)},
        {"kernel", USES_PRODUCT, options->kernel},
        {"repeatable", USES_PRODUCT, options->repeatable},
        {"dry_run", USES_PRODUCT, options->dry_run},
        {"mask", USES_PRODUCT, is_given(options->mask)},
        {"complement", USES_PRODUCT, options->complement},
        {"no_diagonal", USES_PRODUCT, options->no_diagonal},
        {"min", USES_PRODUCT, options->min},
        {"top", USES_PRODUCT, options->top},
    };
    for (size_t i = 0; i < sizeof members / sizeof *members; i++)
        if (members[i].is_set && !(uses & members[i].group))
            error_set(error, SP_ERROR_INVALID, "this call has no use for sp_options.%s",
                      members[i].name);
}

static void check_options(const sp_options *options, unsigned uses, Error *error) {
    CHECK_RESERVED(sp_options, options, error);
    check_uses(options, uses, error);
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
    call_target(call, options->format, options->type, options->order, options->block);
    call->result = result;
    call->outputs.info = options->info;
    return options;
}
