#include "client_lib/files/triangle.h"

#include <stdlib.h>

#include "client_lib/files/parallel.h"
#include "proto/size.h"

// Columns in a task. Going across them, the mirror images are neighbours in the triangle.
enum { STRIP = 8 };

int64_t triangle_position(int64_t n, sp_symmetry symmetry, int64_t row, int64_t col) {
    int64_t low = row < col ? row : col, high = row + col - low;
    if (symmetry == SP_SKEW && low == high)
        return -1;
    int64_t column_start = triangle_size(n, symmetry) - triangle_size(n - low, symmetry);
    return column_start + high - low - (symmetry == SP_SKEW);
}

typedef struct Expansion {
    const double *triangle;
    double *whole;
    int64_t n;
    sp_symmetry symmetry;
    int parts; // of a value
} Expansion;

static void expand_element(const Expansion *job, int64_t row, int64_t col) {
    int64_t from = triangle_position(job->n, job->symmetry, row, col);
    for (int part = 0; part < job->parts; part++) {
        double value = from < 0 ? 0 : job->triangle[from * job->parts + part];
        bool mirror_negates = job->symmetry == SP_SKEW || (job->symmetry == SP_HERMITIAN && part);
        job->whole[(col * job->n + row) * job->parts + part] =
            row < col && mirror_negates ? -value : value;
    }
}

static void expand_strip(void *context, const Task *task) {
    const Expansion *job = context;
    int64_t end = task_end(task, job->n, STRIP);
    for (int64_t row = 0; row < job->n; row++)
        for (int64_t col = task->index * STRIP; col < end; col++)
            expand_element(job, row, col);
}

sp_status triangle_expand(Array *values, sp_type type, int64_t n, sp_symmetry symmetry, int threads,
                          Fault *fault) {
    Array triangle = *values;
    *values = (Array){0};
    if (!array_grow(values, size_times(n * n, sp_type_size(type)), threads, fault)) {
        Expansion job = {triangle.data, values->data, n, symmetry, 1 + sp_type_is_complex(type)};
        parallel_for(&(Loop){expand_strip, &job, tasks_for(n, STRIP), .threads = threads}, fault);
    }
    free(triangle.data);
    return fault->error.status;
}
