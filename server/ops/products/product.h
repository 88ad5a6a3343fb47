// alpha op(A) op(B) + beta op(C), checked, with its types settled.
#ifndef OPS_PRODUCTS_PRODUCT_H
#define OPS_PRODUCTS_PRODUCT_H

#include "server/ops/formats/target.h"
#include "server/ops/step.h"

typedef struct Filters {
    bool has_mask, complement, no_diagonal, has_min;
    double min;
    int64_t top; // 0 keeps all
} Filters;

static inline bool filters_any(const Filters *filters) {
    return filters->has_mask || filters->no_diagonal || filters->has_min || filters->top;
}

typedef struct Product {
    const Operand *a, *b;
    const Operand *addend; // NULL if beta is 0
    const Operand *mask;
    Number alpha, beta;
    Filters filters;
    sp_type type;  // that of the arithmetic, which overflows without an error
    Target target; // its type may be narrower
    Kernel kernel; // the forced one, and afterwards the one that ran
    bool repeatable;
} Product;

static inline bool is_dense(const Operand *operand) {
    return operand && operand_storage(operand)->format == SP_DENSE;
}

void refuse_kernel(Work *work, Kernel kernel, const char *to_what);

// CSR of the target's type. sparse_entries makes nothing, and gives the entries that it would have.
Matrix *sparse_product(Work *work, Product *product);
int64_t sparse_entries(Work *work, Product *product);

// A dense matrix of the product's type, in either order.
Matrix *dense_product(Work *work, Product *product);

bool suits_tensor_cores(const Work *work, const Storage *sparse);

#endif
