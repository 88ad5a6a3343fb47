// Checks a product's operands, promotes their types and picks the method.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "server/ops/spgemm.h"

static sp_type promoted(sp_type a, sp_type b) {
    bool is_double = a == SP_F64 || a == SP_C128 || b == SP_F64 || b == SP_C128;
    if (type_is_complex(a) || type_is_complex(b))
        return is_double ? SP_C128 : SP_C64;
    return is_double ? SP_F64 : SP_F32;
}

static Operand flipped(const Operand *operand) {
    Operand other = *operand;
    other.op = operand->op & SP_TRANSPOSED ? SP_PLAIN : SP_TRANSPOSED;
    return other;
}

static void check_shapes(Work *work, const Operand *a, const Operand *b) {
    if (operand_cols(a) == operand_rows(b))
        return;
    Operand meant = flipped(operand_cols(a) == operand_cols(b) ? b : a);
    char hint[sizeof(Label) + 32] = "";
    if (operand_cols(a) == operand_cols(b) || operand_rows(a) == operand_rows(b))
        snprintf(hint, sizeof hint, ". Did you mean %s?", operand_name(&meant).text);
    work_fail(work, SP_ERROR_SHAPE, "cannot multiply %s by %s: %" PRId64 " is not %" PRId64 "%s",
              operand_label(a).text, operand_label(b).text, operand_cols(a), operand_rows(b), hint);
}

void op_multiply(Work *work, Step *step) {
    static const char general[] = "general";
    const Operand *a = &step->operands[0], *b = &step->operands[1];
    ProtobufCBinaryData kernel = step->wire->multiply->kernel;
    if (kernel.len &&
        (kernel.len != strlen(general) || memcmp(kernel.data, general, kernel.len) != 0))
        work_fail(work, SP_ERROR_INVALID,
                  "the only kernel that a sparse product can be given is \"%s\"", general);
    check_shapes(work, a, b);
    for (const Operand *factor = a; factor <= b; factor++)
        if (factor->value->matrix->is.format == SP_DENSE)
            work_fail(
                work, SP_ERROR_INVALID,
                "%s is dense, and spgemm multiplies sparse matrices. Upload it with the format csr",
                operand_label(factor).text);
    if (!work_failed(work))
        step->result =
            spgemm(work, a, b,
                   promoted(a->value->matrix->is.values.type, b->value->matrix->is.values.type),
                   kernel.len);
}
