// What the CPU's ways to compute a row of C = A B share. All of them add a column's products in the
// order of A's row and in double precision, so they give the same bits.
#ifndef BACKEND_CPU_SPGEMM_ROWS_H
#define BACKEND_CPU_SPGEMM_ROWS_H

#include "server/backend/cpu/cpu.h"

// Threads, and each one's share of the scratch.
typedef struct Crew {
    int threads;   // 0 if there is no room for one
    int64_t chunk; // rows that a thread takes at a time
    uint64_t bytes_each;
    char *scratch;
    Task *task;
} Crew;

// A thread must have products enough to pay for setting up `cells` of its own.
Crew crew_plan(const Spgemm *product, int64_t products, int64_t cells, uint64_t bytes_each);
bool crew_hire(Task *task, Crew *crew);
void *crew_own(const Crew *crew);
void crew_dismiss(const Crew *crew); // fails the task if it is cancelled, since rows may be missing

// The loop for `#pragma omp for`, which skips the rows that are left once the task is cancelled.
#define FOR_EACH_ROW(crew, row, count)              \
    for (int64_t row = 0; (row) < (count); (row)++) \
        if (!task_is_cancelled((crew)->task))

int64_t count_products(const Csr *a, const Csr *b);

// Row functions are inlined where `wide` and `type` are constants.
#define SPECIALISE(function, product, ...)                                                      \
    ((product)->b.indices.wide ? function(product, __VA_ARGS__, true, (product)->b.values.type) \
     : (product)->b.values.type == SP_F64  ? function(product, __VA_ARGS__, false, SP_F64)      \
     : (product)->b.values.type == SP_F32  ? function(product, __VA_ARGS__, false, SP_F32)      \
     : (product)->b.values.type == SP_C128 ? function(product, __VA_ARGS__, false, SP_C128)     \
                                           : function(product, __VA_ARGS__, false, SP_C64))

PORTABLE Number factor_get(Values values, int64_t i, bool conjugate) {
    Number value = value_get(values, i);
    value.im = conjugate ? -value.im : value.im;
    return value;
}

// A real sum has no room for an imaginary part.
PORTABLE void add_product(double *sum, Number x, Number y, sp_type type) {
    if (type_is_complex(type)) {
        sum[0] += x.re * y.re - x.im * y.im;
        sum[1] += x.re * y.im + x.im * y.re;
    } else {
        sum[0] += x.re * y.re;
    }
}

PORTABLE Number sum_get(const double *sum, sp_type type) {
    return (Number){sum[0], type_is_complex(type) ? sum[1] : 0};
}

// Each counts the rows into starts[row], or given C fills them. The first gives false, having done
// nothing, if there is no room for arrays as wide as B.
bool rows_by_gustavson(Task *task, const Spgemm *product, int64_t products, int64_t *starts,
                       const Csr *c);
void rows_by_merging(Task *task, const Spgemm *product, int64_t products, int64_t *starts,
                     const Csr *c);

// Likewise, on the pattern that C has, offsets and all. `verdicts` may be NULL.
bool rows_on_pattern(Task *task, const Spgemm *product, int64_t products, const Csr *c,
                     uint8_t *verdicts);

int64_t longest_row(Indices offsets, int64_t rows);

#endif
