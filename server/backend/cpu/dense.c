// Products with a dense result. Threads take patches of Y as they become free. Each element is
// summed by one thread in a fixed order, so the bits are the same on every run.
#include <complex.h>
#include <sys/param.h>

#include "server/backend/cpu/cpu.h"

#define INLINE static inline __attribute__((always_inline))

// A loop over a panel is unrolled whole, or its sums would live in memory.
#define UNROLLED _Pragma("GCC unroll 32")

enum {
    PANEL_BYTES = 128, // of sums that stay in registers
    RUN_TERMS = 4096,  // a long sum is made of runs, or its last terms would be rounded away
    PAIRED_TERMS = 24,
    TERMS_AHEAD = 256, // how far a product with a vector prefetches
    PATCH_COLS = 1024,
    PATCH_STEPS = 1 << 16, // multiplications in an average patch
};

// A is CSR, of which `a` has only the values, or else it has no offsets and is dense.
typedef struct Factors {
    Indices offsets, indices;
    Dense a, x, y;
    Scaling scaling;
    bool conjugate, scales;
} Factors;

typedef struct Patch {
    int64_t first_row, end_row, first_col, end_col;
} Patch;

// The first two are CSR with 32-bit indices, and are compiled apart for speed.
typedef enum Access { VECTOR, ROW_ORDER, ANY } Access;

INLINE int64_t row_begin(const Factors *p, Access access, int64_t row) {
    if (access != ANY)
        return ((const int32_t *)p->offsets.data)[row];
    return p->offsets.data ? index_get(p->offsets, row) : 0;
}

INLINE int64_t row_end(const Factors *p, Access access, int64_t row) {
    return access != ANY || p->offsets.data ? row_begin(p, access, row + 1) : p->x.rows;
}

#define TIMES(a, b) ((a) * (b))
#define CONJUGATE(a) (a)
#define SCALAR(number) ((SUM)(number).re)

#define WIDEN(bits) half_to_float(bits, IS_BFLOAT)
#define NARROW(sum) half_from_double(sum, IS_BFLOAT)

#define NAME(name) name##_f16
#define STORED uint16_t
#define SUM float
#define IS_BFLOAT false
#include "server/backend/cpu/dense_sums.h"
#undef IS_BFLOAT

#define NAME(name) name##_bf16
#define STORED uint16_t
#define SUM float
#define IS_BFLOAT true
#include "server/backend/cpu/dense_sums.h"

#undef WIDEN
#undef NARROW
#define WIDEN(value) (value)
#define NARROW(sum) (sum)

#define NAME(name) name##_f32
#define STORED float
#define SUM float
#include "server/backend/cpu/dense_sums.h"

#define NAME(name) name##_f64
#define STORED double
#define SUM double
#include "server/backend/cpu/dense_sums.h"

// C's own complex product calls a function that repairs NaN.
#undef TIMES
#undef CONJUGATE
#undef SCALAR
#define TIMES(a, b)                                                          \
    __builtin_complex(__real__(a) * __real__(b) - __imag__(a) * __imag__(b), \
                      __real__(a) * __imag__(b) + __imag__(a) * __real__(b))
#define CONJUGATE(a) __builtin_complex(__real__(a), -__imag__(a))
#define SCALAR(number) ((SUM)__builtin_complex((number).re, (number).im))

#define NAME(name) name##_c64
#define STORED float complex
#define SUM float complex
#include "server/backend/cpu/dense_sums.h"

#define NAME(name) name##_c128
#define STORED double complex
#define SUM double complex
#include "server/backend/cpu/dense_sums.h"

static void (*const sum_patch[])(const Factors *, Patch) = {
    [SP_F16] = sum_patch_f16, [SP_BF16] = sum_patch_bf16, [SP_F32] = sum_patch_f32,
    [SP_F64] = sum_patch_f64, [SP_C64] = sum_patch_c64,   [SP_C128] = sum_patch_c128};

// `terms` is the length of A's average row.
static Kernel multiply(Task *task, Factors p, int64_t terms, Kernel forced) {
    if (forced && forced != KERNEL_GENERAL) {
        error_set(task->error, SP_ERROR_INVALID, "the kernel %s does not apply on the CPU",
                  kernel_name(forced));
        return forced;
    }
    p.scales = p.scaling.alpha.re != 1 || p.scaling.alpha.im != 0;
    int64_t rows = p.y.rows, cols = p.y.cols, row_steps = (terms + 1) * MIN(cols, PATCH_COLS);
    int64_t height = howmany(PATCH_STEPS, row_steps), down = howmany(rows, height),
            patches = down * howmany(cols, PATCH_COLS);
#pragma omp parallel for schedule(dynamic) num_threads(cpu_threads_for((patches - 1) * PATCH_STEPS))
    for (int64_t i = 0; i < patches; i++) {
        int64_t row = i % down * height, col = i / down * PATCH_COLS;
        sum_patch[p.y.values.type](
            &p, (Patch){row, MIN(row + height, rows), col, MIN(col + PATCH_COLS, cols)});
    }
    return KERNEL_GENERAL;
}

static Kernel spmm(Task *task, const Spmm *p) {
    Factors factors = {.offsets = p->a.offsets,
                       .indices = p->a.indices,
                       .a.values = p->a.values,
                       .x = p->x,
                       .y = p->y,
                       .scaling = p->scaling,
                       .conjugate = p->conjugate_a};
    return multiply(task, factors, p->a.nnz / p->a.rows, p->forced);
}

static Kernel gemm(Task *task, const Gemm *p) {
    return multiply(task, (Factors){.a = p->a, .x = p->b, .y = p->y, .scaling = p->scaling},
                    p->a.cols, p->forced);
}

const DenseProducts cpu_dense_products = {
    .spmm_kernels = (const Kernel[]){KERNEL_GENERAL, KERNEL_ANY}, .spmm = spmm, .gemm = gemm};
