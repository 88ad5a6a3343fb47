#include "tests/server/spgemm/filtering.h"

#include <math.h>
#include <sys/param.h>

static bool is_in_mask(const Operand *mask, int64_t *next, const Entry *entry) {
    const Reference *pattern = &mask->entries;
    while (*next < pattern->count && entry_compare(&pattern->entries[*next], entry) < 0)
        ++*next;
    return *next < pattern->count && entry_compare(&pattern->entries[*next], entry) == 0 &&
           (mask->kind.format != SP_DENSE || pattern->entries[*next].value != 0);
}

static long double score(Value value, sp_type type) {
    long double real = creall(value), imaginary = cimagl(value);
    return sp_type_is_complex(type) ? sqrtl(real * real + imaginary * imaginary) : real;
}

static int compare_ranks(const void *left, const void *right, void *type) {
    long double a = score(((const Entry *)left)->value, *(sp_type *)type);
    long double b = score(((const Entry *)right)->value, *(sp_type *)type);
    int order = isnan(a) || isnan(b) ? !!isnan(a) - !!isnan(b) : (a < b) - (a > b);
    return order ? order : entry_compare(left, right);
}

// The last row starts at `first`.
static void keep_top(Reference *matrix, int64_t first, int64_t top, sp_type type) {
    if (!top || !matrix->entries || matrix->count - first <= top)
        return;
    qsort_r(matrix->entries + first, matrix->count - first, sizeof(Entry), compare_ranks, &type);
    qsort(matrix->entries + first, top, sizeof(Entry), entry_compare);
    matrix->count = first + top;
}

Reference problem_filtered(const Problem *problem, const Reference *sum) {
    const sp_options *options = &problem->options;
    sp_type type = problem_type(problem);
    Reference kept = {.rows = sum->rows, .cols = sum->cols};
    for (int64_t k = 0, in_mask = 0, row_start = 0; k < sum->count; k++) {
        const Entry *entry = &sum->entries[k];
        Value value = value_round(entry->value, type);
        if ((!problem->mask || is_in_mask(problem->mask, &in_mask, entry) != options->complement) &&
            !(options->no_diagonal && entry->row == entry->col) &&
            (!options->min || score(value, type) >= options->min->re)) {
            reference_add(&kept, entry->row, entry->col, value);
            kept.entries[kept.count - 1].slack = entry->slack;
        }
        if (k + 1 == sum->count || entry[1].row != entry->row) {
            keep_top(&kept, row_start, options->top, type);
            row_start = kept.count;
        }
    }
    return kept;
}

sp_info assert_filters(const Problem *problem, const Reference *sum) {
    Reference expected = problem_filtered(problem, sum);
    sp_info info = assert_gives(problem, &expected);
    reference_free(&expected);
    return info;
}

// Gives the end of the row that starts at `first`.
static int64_t add_mask_row(Random *random, const Reference *sum, int64_t first, Reference *mask) {
    static const double shares[] = {0, 0.01, 0.1, 0.1, 0.5, 1};
    static const int64_t most_strays[] = {0, 0, 3, 3, 40, 2000};
    double share = PICK(random, shares);
    int64_t row = sum->entries[first].row, end = first;
    for (; end < sum->count && sum->entries[end].row == row; end++) {
        int64_t col = sum->entries[end].col;
        if (random_unit(random) < share)
            reference_add(mask, row, col, 1);
        if (random_unit(random) < share / 8)
            reference_add(mask, row, MIN(col + 1, sum->cols - 1), 1);
    }
    for (int64_t strays = random_size(random, PICK(random, most_strays)) - 1; strays > 0; strays--)
        reference_add(mask, row, random_below(random, sum->cols), 1);
    return end;
}

Reference mask_for(Random *random, const Reference *sum) {
    Reference mask = {.rows = sum->rows, .cols = sum->cols};
    for (int64_t k = 0; k < sum->count;)
        k = add_mask_row(random, sum, k, &mask);
    for (int64_t row = 0; row < sum->rows && sum->cols; row += 7) // the empty ones among them
        reference_add(&mask, row, random_below(random, sum->cols), 1);
    reference_sort(&mask);
    randomize_whole(random, &mask, SP_F32, 1);
    return mask;
}
