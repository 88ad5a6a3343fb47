// Filtered sparse products. The peer is our own plain product, against which they are checked too.
#include "tests/bench/product.h"
#include "tests/bench/report.h"
#include "tests/bench/verify_rows.h"
#include "tests/support/random.h"
#include "tests/support/tools.h"

typedef struct Filter {
    const char *name;
    sp_options options;
} Filter;

// Gives how many of the row's entries are drawn, and writes their columns unless `cols` is NULL.
static int64_t draw_tenth(const sp_host_matrix *matrix, int64_t row, int32_t *cols) {
    Random random = {(uint64_t)row};
    int64_t count = 0;
    for (int64_t k = row_start(matrix, row); k < row_start(matrix, row + 1); k++)
        if (random_unit(&random) < 0.1) {
            if (cols)
                cols[count] = (int32_t)column(matrix, k);
            count++;
        }
    return count;
}

static sp_host_matrix mask_of_a_tenth(const sp_host_matrix *plain) {
    int32_t *offsets = allocate(plain->rows + 1, sizeof *offsets);
#pragma omp parallel for schedule(dynamic, 256)
    for (int64_t row = 0; row < plain->rows; row++)
        offsets[row + 1] = (int32_t)draw_tenth(plain, row, NULL);
    for (int64_t row = 0; row < plain->rows; row++)
        offsets[row + 1] += offsets[row];
    int32_t nnz = offsets[plain->rows], *cols = allocate(nnz, sizeof *cols);
#pragma omp parallel for schedule(dynamic, 256)
    for (int64_t row = 0; row < plain->rows; row++)
        draw_tenth(plain, row, cols + offsets[row]);
    return (sp_host_matrix){.format = SP_CSR,
                            .type = SP_F32,
                            .rows = plain->rows,
                            .cols = plain->cols,
                            .nnz = nnz,
                            .offsets = offsets,
                            .col_indices = cols,
                            .values = allocate(nnz, sizeof(float))};
}

static void compare(const Bench *bench, const Input *input, const Filter *filters, int count,
                    bool masked) {
    sp_host_matrix transpose = {0};
    Product plain = {.factors = product_factors(bench, input, &transpose), .wants_result = masked};
    Row base = {.matrix = input->name};
    product_time(bench, &plain, &base);
    if (!bench->no_check)
        product_check(&plain, NULL, &base);
    sp_host_matrix mask = masked ? mask_of_a_tenth(&plain.result) : (sp_host_matrix){0};

    for (int i = 0; i < count; i++) {
        Product product = {
            .factors = plain.factors, .filters = filters[i].options, .mask = masked ? &mask : NULL};
        Row row = {.matrix = input->name,
                   .variant = label("%s", filters[i].name),
                   .peer = {base.ours_ms, "plain product"}};
        product_time(bench, &product, &row);
        if (!bench->no_check)
            require_right(verify_filtered(&input->a, &plain.result, product.mask, &product.filters,
                                          &product.result),
                          &row);
        report_row(bench, &row);
        product_free(&product);
    }
    product_free(&plain);
    sp_host_free(&mask);
    sp_host_free(&transpose);
}

void case_top(const Bench *bench, const Input *input) {
    const sp_scalar *min = SP_SCALAR(bench->min);
    const Filter filters[] = {
        {"top", {.top = bench->top}},
        {"min", {.min = min}},
        {"no-diagonal", {.no_diagonal = true}},
        {"all three", {.top = bench->top, .min = min, .no_diagonal = true}},
    };
    compare(bench, input, filters, COUNT_OF(filters), false);
}

void case_mask(const Bench *bench, const Input *input) {
    const Filter filters[] = {{"mask", {0}}, {"complement", {.complement = true}}};
    compare(bench, input, filters, COUNT_OF(filters), true);
}
