// Checks a product's operands and options, promotes their types and picks the method.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "server/ops/arrays.h"
#include "server/ops/describe.h"
#include "server/ops/formats/convert.h"
#include "server/ops/products/product.h"

void refuse_kernel(Work *work, Kernel kernel, const char *to_what) {
    if (kernel == KERNEL_REUSE)
        work_fail(work, SP_ERROR_INVALID,
                  "a plan is reused unasked, so forcing that does not apply");
    work_fail(work, SP_ERROR_INVALID, "the kernel %s does not apply to %s; %s always does",
              kernel_name(kernel), to_what, kernel_name(KERNEL_GENERAL));
}

static Kernel kernel_named(Work *work, ProtobufCBinaryData name) {
    char known[SP_MESSAGE_MAX] = "";
    for (Kernel kernel = KERNEL_ANY; kernel < KERNEL_COUNT; kernel++) {
        const char *text = kernel_name(kernel);
        if (name.len == strlen(text) && (!name.len || memcmp(name.data, text, name.len) == 0))
            return kernel;
        size_t used = strlen(known);
        if (kernel != KERNEL_REUSE)
            snprintf(known + used, sizeof known - used, "%s%s", used ? ", " : "", text);
    }
    work_fail(work, SP_ERROR_INVALID, "there is no kernel of that name. The names are %s", known);
    return KERNEL_ANY;
}

static Operand flipped(const Operand *operand) {
    Operand other = *operand;
    other.op = operand->op & SP_TRANSPOSED ? SP_PLAIN : SP_TRANSPOSED;
    return other;
}

static void check_factors(Work *work, const Operand *a, const Operand *b) {
    if (operand_cols(a) == operand_rows(b))
        return;
    Operand meant = flipped(operand_cols(a) == operand_cols(b) ? b : a);
    char hint[sizeof(Label) + 32] = "";
    if (operand_cols(a) == operand_cols(b) || operand_rows(a) == operand_rows(b))
        snprintf(hint, sizeof hint, ". Did you mean %s?", operand_name(&meant).text);
    work_fail(work, SP_ERROR_SHAPE, "cannot multiply %s by %s: %" PRId64 " is not %" PRId64 "%s",
              operand_label(a).text, operand_label(b).text, operand_cols(a), operand_rows(b), hint);
}

static void check_same_shape(Work *work, const Product *p, const Operand *other, const char *role) {
    if (other &&
        (operand_rows(other) != operand_rows(p->a) || operand_cols(other) != operand_cols(p->b)))
        work_fail(work, SP_ERROR_SHAPE, "the %s is %s, but the product is %" PRId64 " x %" PRId64,
                  role, operand_label(other).text, operand_rows(p->a), operand_cols(p->b));
}

static Number scalar_of(Work *work, const Wire__Scalar *given, const char *name) {
    if (given && !(isfinite(given->re) && isfinite(given->im)))
        work_fail(work, SP_ERROR_INVALID, "%s must be finite", name);
    return given ? (Number){given->re, given->im} : (Number){1, 0};
}

static const Operand *first_dense(const Product *p) {
    return is_dense(p->b) ? p->b : is_dense(p->a) ? p->a : is_dense(p->addend) ? p->addend : NULL;
}

static Filters filters_of(Work *work, const Wire__Multiply *wire, const Operand *dense) {
    Filters filters = {wire->has_mask,
                       wire->complement,
                       wire->no_diagonal,
                       wire->min != NULL,
                       wire->min ? wire->min->re : 0,
                       wire->top};
    if (filters.complement && !filters.has_mask)
        work_fail(work, SP_ERROR_INVALID, "the complement needs a mask");
    else if (filters.top < 0)
        work_fail(work, SP_ERROR_INVALID, "a row cannot keep its top %" PRId64 " entries",
                  filters.top);
    else if (wire->min && (isnan(wire->min->re) || wire->min->im != 0))
        work_fail(work, SP_ERROR_INVALID, "min must be a real number");
    else if (dense && filters_any(&filters))
        work_fail(work, SP_ERROR_INVALID,
                  "a mask, top, min and no-diagonal need a sparse result, but %s is dense. Convert "
                  "it to csr",
                  operand_label(dense).text);
    return filters;
}

static sp_type natural_type(const Product *p) {
    sp_type type =
        promoted_type(operand_storage(p->a)->values.type, operand_storage(p->b)->values.type);
    if (p->addend)
        type = promoted_type(type, operand_storage(p->addend)->values.type);
    return p->alpha.im != 0 || p->beta.im != 0 ? promoted_type(type, SP_C64) : type;
}

static Product product_of(Work *work, const Step *step) {
    const Wire__Multiply *wire = step->wire->multiply;
    Product p = {.a = &step->operands[0],
                 .b = &step->operands[1],
                 .addend = wire->has_addend ? &step->operands[2] : NULL,
                 .mask = wire->has_mask ? &step->operands[step->wire->n_operands - 1] : NULL,
                 .alpha = scalar_of(work, wire->alpha, "alpha"),
                 .beta = scalar_of(work, wire->beta, "beta"),
                 .kernel = kernel_named(work, wire->kernel),
                 .repeatable = wire->repeatable};
    check_factors(work, p.a, p.b);
    check_same_shape(work, &p, p.addend, "addend");
    check_same_shape(work, &p, p.mask, "mask");
    if (wire->beta && !p.addend)
        work_fail(work, SP_ERROR_INVALID, "beta scales an addend, and there is none");
    const Operand *dense = first_dense(&p);
    p.filters = filters_of(work, wire, dense);
    p.type = natural_type(&p);
    p.target = target_of(work, wire->target,
                         (Target){dense ? SP_DENSE : SP_CSR, p.type,
                                  dense ? operand_order(dense) : SP_ROW_ORDER, 0});
    p.type = promoted_type(p.type, p.target.type);
    return p;
}

void op_multiply(Work *work, Step *step) {
    Product p = product_of(work, step);
    bool dense = first_dense(&p), is_dry = step->wire->multiply->dry_run;
    if (!p.addend || number_is_zero(p.beta)) {
        p.addend = NULL;
        p.beta = (Number){0, 0};
    }
    if (work_failed(work))
        return;

    Storage is = {.format = p.target.format,
                  .rows = operand_rows(p.a),
                  .cols = operand_cols(p.b),
                  .values.type = p.target.type};
    if (is_dry && is.format == SP_DENSE) {
        is.order = p.target.order;
        is.nnz = storage_count(&is, PART_VALUES);
    } else if (is_dry && !dense && !format_is_padded(is.format)) {
        is.nnz = sparse_entries(work, &p);
        is.row_indices.wide = is.col_indices.wide = needs_wide(is.rows, is.cols, is.nnz);
    } else { // a dry run too, where nothing else can tell the padding or the zeros
        Matrix *result =
            convert(work, (dense ? dense_product : sparse_product)(work, &p), SP_PLAIN, p.target);
        is = result ? result->is : is;
        step->result = is_dry ? NULL : result;
    }
    step->kernel = p.kernel;
    if (is_dry)
        step->reply->matrix = describe_storage(work, step, &is);
}
