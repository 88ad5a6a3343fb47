// Rows of C on a pattern that is known, from a mask or an earlier product. An array as wide as B
// says where in the row each column's sum lies, so nothing is sorted.
#include "server/backend/cpu/spgemm/rows.h"

typedef struct Sum {
    double parts[2];
    bool is_reached;
} Sum;

// Place 0 is outside the pattern.
PORTABLE void fill_row(const Spgemm *product, const Csr *c, int64_t row, uint32_t *places,
                       Sum *sums, uint8_t *verdicts, bool wide, sp_type type) {
    Csr a = specialised(product->a, wide, type), b = specialised(product->b, wide, type);
    int64_t out = index_get(c->offsets, row), count = index_get(c->offsets, row + 1) - out;
    bool conjugate_b = product->conjugate_b;
    for (int64_t i = 0; i < count; i++) {
        places[index_get(c->indices, out + i)] = (uint32_t)i + 1;
        sums[i + 1] = (Sum){0};
    }
    for (int64_t k = index_get(a.offsets, row), a_end = index_get(a.offsets, row + 1);
         k < a_end && count; k++) {
        int64_t b_row = index_get(a.indices, k), b_end = index_get(b.offsets, b_row + 1);
        Number x = factor_get(a.values, k, product->conjugate_a);
        for (int64_t at = index_get(b.offsets, b_row); at < b_end; at++) {
            uint32_t place = places[index_get(b.indices, at)];
            if (place) {
                sums[place].is_reached = true;
                add_product(sums[place].parts, x, factor_get(b.values, at, conjugate_b), type);
            }
        }
    }
    for (int64_t i = 0; i < count; i++) {
        places[index_get(c->indices, out + i)] = 0;
        value_put((Values){.data = c->values.data, .type = type}, out + i,
                  sum_get(sums[i + 1].parts, type));
        if (verdicts)
            verdicts[out + i] = sums[i + 1].is_reached;
    }
}

bool rows_on_pattern(Task *task, const Spgemm *product, int64_t products, const Csr *c,
                     uint8_t *verdicts) {
    int64_t cols = product->b.cols, longest = longest_row(c->offsets, c->rows);
    Crew crew =
        crew_plan(product, products, cols, (longest + 1) * sizeof(Sum) + cols * sizeof(uint32_t));
    if (!crew.threads || longest >= UINT32_MAX)
        return false;
    if (!crew_hire(task, &crew))
        return true;
#pragma omp parallel num_threads(crew.threads)
    {
        Sum *sums = crew_own(&crew);
        uint32_t *places = memset(sums + longest + 1, 0, cols * sizeof *places);
#pragma omp for schedule(dynamic, crew.chunk)
        FOR_EACH_ROW (&crew, row, c->rows)
            SPECIALISE(fill_row, product, c, row, places, sums, verdicts);
    }
    crew_dismiss(&crew);
    return true;
}
