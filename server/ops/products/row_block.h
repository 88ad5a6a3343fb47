// The work on one region of a sparse product.
#ifndef OPS_PRODUCTS_ROW_BLOCK_H
#define OPS_PRODUCTS_ROW_BLOCK_H

#include "server/ops/products/plans.h"
#include "server/ops/products/terms.h"

typedef struct RowBlock {
    Product *product;
    Region region;
    Terms terms;

    // From counting.
    int64_t nnz;
    Indices starts;
    Bundle *kept;
    const Plan *plan; // if a cached one stood in for that
} RowBlock;

// These three are about alpha A B alone, in the type of the factors. Either of the last two may
// follow counting: one writes entries of a larger matrix, from entry `at` on, and one makes a
// matrix.
void row_block_count(Work *work, RowBlock *block);
void row_block_fill(Work *work, const RowBlock *block, const Csr *result, int64_t at);
Matrix *row_block_multiply(Work *work, const RowBlock *block);

// The region as the user gets it: with the addend, rounded and filtered.
Matrix *row_block_finish(Work *work, RowBlock *block);

#endif
