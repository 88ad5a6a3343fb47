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

// Counters on the device that are zero between kernels, or NULL if they cannot be had.
enum { STREAM_COUNTERS = 1 << 16 };
unsigned *stream_counters(Stream *stream);

// A refusal says why a library cannot serve the product, or is NULL.
const char *cusparse_refusal(Task *task, const Spmm *product, Kernel kernel);
void cusparse_multiply(Task *task, const Spmm *product, Kernel kernel);
const char *cublas_refusal(Stream *stream, const Gemm *product);
void cublas_multiply(Task *task, const Gemm *product);

void gemm_multiply(Task *task, const Gemm *product);
// Scales sums that lie as Y does, in the type of its sums, and writes Y.
void gemm_finish(Task *task, const Gemm *product, const void *sums);

// What one lane of the rows kernel reads from a row of X. Packs need X in row order, with rows that
// start at whole packs.
typedef enum Reach { ONE_ELEMENT, FOUR_ELEMENTS, EIGHT_ELEMENTS, ONE_PACK, TWO_PACKS } Reach;

enum { ROWS_THREADS = 128 };

// How the rows kernel divides a product. The three counts are powers of two.
typedef struct RowShape {
    Reach reach;
    int group; // lanes that share an entry, across the columns
    int team;  // lanes that share a short row
    int block_rows;
    int short_length; // a longer row takes a whole warp
    bool prefetches;
} RowShape;

// The rows of more than `length` entries, cut into pieces of that length.
typedef struct LongRows {
    int64_t length;
    int64_t most_pieces;
    void *list;
} LongRows;

// The first gives a bound that holds for any matrix of these sizes. The second waits for the count.
LongRows long_rows_bound(const Csr *a, int64_t length);
LongRows long_rows_count(Task *task, const Csr *a, int64_t length);
uint64_t long_rows_bytes(const LongRows *rows);
void long_rows_list(Task *task, const Csr *a, const LongRows *rows);

void rows_multiply(Task *task, const Spmm *product, const RowShape *shape, const LongRows *rows);

// Copies a matrix in either order to one that suits packs.
void dense_reorder(Task *task, const Dense *to, const Dense *from);

// The layouts below need entries, and 32 bits must count those and the rows together. Each is built
// in memory from task->keep.

// Bands of four rows are a CSR matrix with an entry for each column that any of the four has. Its
// index is the column, above a mask of the rows that have it, and its value is all four values.
enum { BAND = 4, BANDS_MOST_COLS = 1 << (32 - BAND) };

// Gives no entries if there would be more than `most`.
Csr bands_build(Task *task, const Csr *a, int64_t most);
// product->a is the bands, and the reach is in packs.
void bands_multiply(Task *task, const Spmm *product, const RowShape *shape);

bool all_finite(Task *task, Values values, int64_t count); // waits for the answer

// How a layout for one vector holds its values, always exactly.
typedef enum Holding { HOLDS_FULL, HOLDS_SINGLES, HOLDS_CONSTANT } Holding;

Holding holding_for(Task *task, const Csr *a); // waits for the answer

// The layout of tiles.cuh.
typedef struct Tiles {
    int64_t count;
    void *infos, *heads, *lows, *highs, *values;
    Holding holding;
    int most_rows; // that end in one tile
    bool has_split_rows;
} Tiles;

Tiles tiles_build(Task *task, const Csr *a, Holding holding);
void tiles_multiply(Task *task, const Spmm *product, const Tiles *tiles);

enum { MOST_DIAGONALS = 32 };

// The layout of diagonals.cu.
typedef struct Diagonals {
    int count;
    int shifts[MOST_DIAGONALS]; // column less row, ascending
    void *masks, *values;
    Holding holding;
} Diagonals;

// Gives a count of 0 if the entries lie on more than `most` diagonals.
Diagonals diagonals_build(Task *task, const Csr *a, Holding holding, int most);
void diagonals_multiply(Task *task, const Spmm *product, const Diagonals *diagonals);

#ifdef __cplusplus
}
#endif
#endif
