// Picks the way to compute the rows of a sparse product.
#include "server/backend/cpu/spgemm/rows.h"

#include <omp.h>
#include <sys/param.h>

enum {
    CHUNKS_PER_THREAD = 256,
    ROW_STEPS = 8,   // a row costs about as much as this many products
    LINE_BYTES = 64, // keeps threads off one another's cache lines
};

typedef struct Counted {
    int64_t products, *starts;
} Counted;
FITS_OPAQUE(Counted);

Crew crew_plan(const Spgemm *product, int64_t products, int64_t cells, uint64_t bytes_each) {
    Crew crew = {.bytes_each = (bytes_each / LINE_BYTES + 1) * LINE_BYTES};
    int64_t threads =
        MIN(cpu_threads_for(products + product->a.rows * ROW_STEPS), products / (cells + 1) + 1);
    crew.threads = (int)MIN((uint64_t)threads, product->room / 2 / crew.bytes_each);
    crew.chunk = product->a.rows / threads / CHUNKS_PER_THREAD + 1;
    return crew;
}

bool crew_hire(Task *task, Crew *crew) {
    crew->task = task;
    crew->scratch = task->scratch(task, crew->threads * crew->bytes_each);
    return crew->scratch != NULL;
}

void *crew_own(const Crew *crew) {
    return crew->scratch + omp_get_thread_num() * crew->bytes_each;
}

void crew_dismiss(const Crew *crew) {
    crew->task->drop(crew->task, crew->scratch);
    task_check_cancellation(crew->task);
}

int64_t count_products(const Csr *a, const Csr *b) {
    int64_t products = 0;
#pragma omp parallel for reduction(+ : products) num_threads(cpu_threads_for(a->nnz))
    for (int64_t k = 0; k < a->nnz; k++) {
        int64_t row = index_get(a->indices, k);
        products += index_get(b->offsets, row + 1) - index_get(b->offsets, row);
    }
    return products;
}

int64_t longest_row(Indices offsets, int64_t rows) {
    int64_t longest = 0;
    for (int64_t row = 0; row < rows; row++)
        longest = MAX(longest, index_get(offsets, row + 1) - index_get(offsets, row));
    return longest;
}

static void compute_rows(Task *task, const Spgemm *product, Counted counted, const Csr *c) {
    if (!rows_by_gustavson(task, product, counted.products, counted.starts, c))
        rows_by_merging(task, product, counted.products, counted.starts, c);
}

int64_t cpu_spgemm_count(Task *task, Spgemm *product, Indices *starts) {
    int64_t rows = product->a.rows;
    Counted counted = {count_products(&product->a, &product->b),
                       task->keep(task, (rows + 1) * sizeof(int64_t))};
    if (counted.starts)
        compute_rows(task, product, counted, NULL);
    if (task->error->status || !counted.starts)
        return 0;
    counted.starts[rows] = 0;
    *starts = (Indices){.data = counted.starts, .wide = true};
    cpu_scan(task, *starts, *starts, rows + 1);
    memcpy(&product->plan, &counted, sizeof counted);
    return counted.starts[rows];
}

void cpu_spgemm_fill(Task *task, const Spgemm *product, const Csr *c, bool has_indices) {
    Counted counted;
    memcpy(&counted, &product->plan, sizeof counted);
    Csr result = *c;
    result.offsets = (Indices){.data = counted.starts, .wide = true};
    if (c->offsets.data && !has_indices)
        cpu_map(task, MAP_copy_indices, c->rows + 1,
                &(struct copy_indices){.to = c->offsets, .from = result.offsets});
    if (!c->nnz)
        return;
    if (!has_indices) {
        compute_rows(task, product, counted, &result);
    } else if (!rows_on_pattern(task, product, counted.products, &result, NULL)) {
        result.indices.data = NULL;
        rows_by_merging(task, product, counted.products, counted.starts, &result);
    }
}

bool cpu_add_masked(Task *task, const Spgemm *product, const Csr *c, uint8_t *verdicts) {
    return rows_on_pattern(task, product, count_products(&product->a, &product->b), c, verdicts);
}
