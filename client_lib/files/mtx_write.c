// Threads print runs of entries into buffers of their own, and the output puts those in order.
#include <inttypes.h>
#include <stdio.h>

#include "client_lib/files/entries.h"
#include "client_lib/files/mtx.h"
#include "client_lib/files/number.h"
#include "proto/half.h"

enum {
    RUN_ENTRIES = 1 << 14,
    HEADER_MAX = 256,
    ENTRY_MAX = 4 * (CHARS_MAX + 1),
    RUN_MAX = HEADER_MAX + RUN_ENTRIES * ENTRY_MAX,
};

typedef struct Job {
    Output *output;
    const sp_host_matrix *matrix;
} Job;

static char *print_header(char *out, const sp_host_matrix *matrix) {
    bool dense = matrix->format == SP_DENSE, is_complex = sp_type_is_complex(matrix->type);
    // The format keeps "hermitian" for complex matrices.
    sp_symmetry symmetry =
        matrix->symmetry == SP_HERMITIAN && !is_complex ? SP_SYMMETRIC : matrix->symmetry;
    out += snprintf(out, HEADER_MAX, "%%%%MatrixMarket matrix %s %s %s\n%" PRId64 " %" PRId64,
                    dense ? "array" : "coordinate", is_complex ? "complex" : "real",
                    sp_symmetry_name(symmetry), matrix->rows, matrix->cols);
    if (!dense)
        out = chars_from_integer(stpcpy(out, " "), matrix->nnz);
    return stpcpy(out, "\n");
}

static char *print_index(char *out, uint64_t from_zero) {
    out = chars_from_integer(out, from_zero + 1);
    *out = ' ';
    return out + 1;
}

static bool check_indices(const Walk *walk, Fault *fault) {
    const sp_host_matrix *matrix = walk->matrix;
    if (walk->row < (uint64_t)matrix->rows && walk->col < (uint64_t)matrix->cols)
        return true;
    fault_set(fault, SP_ERROR_INVALID,
              "entry %" PRId64 " is at (%" PRId64 ", %" PRId64 "), outside a %" PRId64 " x %" PRId64
              " matrix based at %d",
              walk->next, (int64_t)(walk->row + matrix->base), (int64_t)(walk->col + matrix->base),
              matrix->rows, matrix->cols, matrix->base);
    return false;
}

// A part is a real value, or half of a complex one.
static char *print_part(char *out, const void *parts, sp_type type, int64_t i) {
    if (type == SP_F64 || type == SP_C128)
        return print_double(out, ((const double *)parts)[i]);
    if (type == SP_F32 || type == SP_C64)
        return print_float(out, ((const float *)parts)[i]);
    return print_double(out, half_to_float(((const uint16_t *)parts)[i], type == SP_BF16));
}

static char *print_entries(char *out, Walk walk, int64_t end, Fault *fault) {
    const sp_host_matrix *matrix = walk.matrix;
    int parts = 1 + sp_type_is_complex(matrix->type);
    while (walk.next < end) {
        walk_step(&walk);
        if (!check_indices(&walk, fault))
            break;
        if (matrix->format != SP_DENSE)
            out = print_index(print_index(out, walk.row), walk.col);
        for (int64_t i = walk.position * parts; i < (walk.position + 1) * parts; i++) {
            out = print_part(out, matrix->values, matrix->type, i);
            *out++ = ' ';
        }
        out[-1] = '\n';
    }
    return out;
}

static void write_run(void *context, const Task *task) {
    const Job *job = context;
    int64_t end = task_end(task, entries_count(job->matrix), RUN_ENTRIES);
    char *out = task->index ? task->scratch : print_header(task->scratch, job->matrix);
    out = print_entries(out, walk_from(job->matrix, task->index * RUN_ENTRIES), end, task->fault);
    if (!task->fault->error.status)
        output_put(job->output, task, out - task->scratch);
}

sp_status mtx_write(Output *output, const sp_host_matrix *matrix, int threads, Fault *fault) {
    int64_t runs = tasks_for(entries_count(matrix), RUN_ENTRIES);
    Loop loop = {.run = write_run,
                 .context = &(Job){output, matrix},
                 .count = runs ? runs : 1, // the first has the header
                 .threads = threads,
                 .scratch_bytes = output_scratch_bytes(output, RUN_MAX)};
    return parallel_for(&loop, fault);
}
