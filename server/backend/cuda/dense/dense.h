// The kernels for products with a dense result, as the host code sees them.
#ifndef BACKEND_CUDA_DENSE_DENSE_H
#define BACKEND_CUDA_DENSE_DENSE_H

#include "server/backend/cuda/cuda.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { PACK_BYTES = 16 }; // the widest load

static inline bool type_is_double(sp_type type) {
    return type == SP_F64 || type == SP_C128;
}

static inline uint64_t dense_bytes(const Dense *dense) {
    return (uint64_t)(dense->rows * dense->cols) * sp_type_size(dense->values.type);
}

// A single row or column is in both orders.
static inline bool in_col_order(const Dense *dense) {
    return dense->row_stride == 1 || dense->rows == 1 || dense->cols == 1;
}

// A refusal says why a library cannot serve the product, or is NULL.
const char *cusparse_refusal(Stream *stream, const Spmm *product, Kernel kernel);
void cusparse_multiply(Task *task, const Spmm *product, Kernel kernel);
const char *cublas_refusal(Stream *stream, const Gemm *product);
void cublas_multiply(Task *task, const Gemm *product);

void gemm_multiply(Task *task, const Gemm *product);

// What one lane of the rows kernel reads from a row of X.
typedef enum Reach { ONE_ELEMENT, FOUR_ELEMENTS, ONE_PACK, TWO_PACKS } Reach;

// How the rows kernel divides a product. Every count is a power of two.
typedef struct RowShape {
    Reach reach;
    int group;        // lanes that share an entry, across the columns
    int team;         // lanes that share a short row
    int short_length; // a longer row takes a whole warp
    int threads, block_rows;
    bool tiles_outside; // all rows pass over one tile of columns before the next tile
    bool prefetches;
} RowShape;

// The rows of more than `length` entries, cut into pieces of that length.
typedef struct LongRows {
    int64_t length;
    int64_t most_rows, most_pieces; // bounds on what the list holds
    void *list;
} LongRows;

// Bounds that hold for any matrix of these sizes, and the bytes of a list within them.
LongRows long_rows_bound(const Csr *a, int64_t length);
uint64_t long_rows_bytes(const LongRows *rows);
void long_rows_list(Task *task, const Csr *a, const LongRows *rows);

RowShape rows_shape(const Spmm *product);
int64_t rows_piece_length(const Spmm *product, const RowShape *shape);
void rows_multiply(Task *task, const Spmm *product, const RowShape *shape, const LongRows *rows);

#ifdef __cplusplus
}
#endif
#endif
