// The cache of what counting a sparse product found, for when the same patterns meet again.
#ifndef OPS_PRODUCTS_PLANS_H
#define OPS_PRODUCTS_PLANS_H

#include "server/ops/products/product.h"

typedef struct PlanKey {
    uint64_t patterns[2];
    bool transposed[2], repeatable;
    sp_type type;
} PlanKey;

typedef struct Plan {
    Object object;
    PlanKey key;
    Bundle *bundle;      // the backend's plan, and the result's offsets and indices
    Csr result;          // without values
    uint64_t pattern_id; // the result's, so that products of it are known again too
} Plan;

// Held until the job ends. NULL if there is none, or no memory for new values beside it.
const Plan *plan_find(Work *work, const Product *product, sp_type type);

// `bundle` has what the backend kept while it counted `result`.
void plan_keep(Work *work, const Product *product, Bundle *bundle, Matrix *result);

#endif
