// Counts and fills the rows of C by Gustavson's method.
#include "server/backend/cpu/spgemm/accumulator.h"

PORTABLE int64_t count_row(const Spgemm *product, int64_t row, void *own, bool wide) {
    Csr a = specialised(product->a, wide, SP_F64), b = specialised(product->b, wide, SP_F64);
    Indices stamps = {.data = own, .wide = wide};
    int64_t count = 0;
    for (int64_t k = index_get(a.offsets, row), a_end = index_get(a.offsets, row + 1); k < a_end;
         k++) {
        int64_t b_row = index_get(a.indices, k), b_end = index_get(b.offsets, b_row + 1);
        for (int64_t at = index_get(b.offsets, b_row); at < b_end; at++) {
            int64_t col = index_get(b.indices, at);
            count += index_get(stamps, col) != row;
            index_put(stamps, col, row);
        }
    }
    return count;
}

static void count_rows(const Spgemm *product, const Crew *crew, int64_t *counts) {
#pragma omp parallel num_threads(crew->threads)
    {
        void *stamps = memset(crew_own(crew), -1, crew->bytes_each);
#pragma omp for schedule(dynamic, crew->chunk)
        FOR_EACH_ROW (crew, row, product->a.rows)
            counts[row] = product->b.indices.wide ? count_row(product, row, stamps, true)
                                                  : count_row(product, row, stamps, false);
    }
}

PORTABLE void fill_row(const Spgemm *product, const Csr *result, int64_t row,
                       const Accumulator *sums, bool wide, sp_type type) {
    Csr c = specialised(*result, result->indices.wide, type);
    int64_t count = accumulate_row(product, row, sums, wide, type), *columns = sums->columns;
    column_sort(&sums->tree, columns, count);
    for (int64_t i = 0, out = index_get(result->offsets, row); i < count; i++) {
        index_put(c.indices, out + i, columns[i]);
        value_put(c.values, out + i, take_sum(sums, columns[i], type));
    }
}

static void fill_rows(const Spgemm *product, const Crew *crew, const int64_t *starts,
                      const Csr *c) {
#pragma omp parallel num_threads(crew->threads)
    {
        Accumulator sums = accumulator_in(crew_own(crew), &product->b);
#pragma omp for schedule(dynamic, crew->chunk)
        FOR_EACH_ROW (crew, row, product->a.rows)
            if (starts[row + 1] > starts[row])
                SPECIALISE(fill_row, product, c, row, &sums);
    }
}

bool rows_by_gustavson(Task *task, const Spgemm *product, int64_t products, int64_t *starts,
                       const Csr *c) {
    int64_t cols = product->b.cols;
    uint64_t bytes = !c ? cols * (product->b.indices.wide ? sizeof(int64_t) : sizeof(int32_t))
                        : accumulator_bytes(&product->b, longest_row(c->offsets, c->rows));
    Crew crew = crew_plan(product, products, cols, bytes);
    if (!crew.threads || !crew_hire(task, &crew))
        return crew.threads;
    if (c)
        fill_rows(product, &crew, starts, c);
    else
        count_rows(product, &crew, starts);
    crew_dismiss(&crew);
    return true;
}
