// A way to multiply one sparse matrix by dense ones of some width and order.
#ifndef BACKEND_CUDA_DENSE_METHOD_H
#define BACKEND_CUDA_DENSE_METHOD_H

#include "server/backend/cuda/dense/dense.h"

enum { WARP_LANES = 32 };

typedef struct Method {
    Kernel kernel;
    RowShape shape;     // for general, rows and bands
    LongRows long_rows; // for general and rows; without a list, each product makes its own
    union {
        Csr bands;
        Tiles tiles;
        Diagonals diagonals;
    };
} Method;

// The content of a layout: the fastest method for products like the one it was prepared for.
typedef struct Layout {
    int64_t width;
    bool x_by_columns, y_by_columns;
    Method method;
} Layout;

// Says why the kernel cannot serve the product whatever its pattern, or gives NULL.
const char *method_refusal(Task *task, const Spmm *product, Kernel kernel);

void method_multiply(Task *task, const Spmm *product, const Method *method);

// These are in shapes.c, and judge by sizes alone.

// Whether X can be read in packs as it is, or else from a copy.
bool suits_packs(const Dense *x);
int64_t packs_across(const Dense *x);

// `a` is the product's own, or its bands. A tile of columns is at most `most_lanes` lanes wide.
RowShape row_shape(const Spmm *product, const Csr *a, Reach reach, int most_lanes);

// General reads X as it is. Rows reads it in packs.
Method method_general(const Spmm *product);
Method method_rows(const Spmm *product);
Method method_bands(const Spmm *product, const Csr *bands);

// This is in tuning.c.
void prepare_layout(Task *task, const Spmm *like, Opaque *layout);

#endif
