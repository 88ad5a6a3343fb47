#include "tests/support/reference.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

#include "tests/support/suite.h"

static void append(Reference *matrix, Entry entry) {
    if (matrix->count == matrix->capacity) {
        matrix->capacity = 2 * matrix->capacity + 16;
        matrix->entries = reallocarray(matrix->entries, matrix->capacity, sizeof entry);
        if (!matrix->entries)
            ck_abort_msg("no memory for %" PRId64 " entries", matrix->capacity);
    }
    matrix->entries[matrix->count++] = entry;
}

void reference_add(Reference *matrix, int64_t row, int64_t col, Value value) {
    append(matrix, (Entry){.row = row, .col = col, .value = value});
}

void reference_free(Reference *matrix) {
    free(matrix->entries);
    *matrix = (Reference){0};
}

int entry_compare(const void *left, const void *right) {
    const Entry *a = left, *b = right;
    return a->row != b->row ? (a->row > b->row) - (a->row < b->row)
                            : (a->col > b->col) - (a->col < b->col);
}

static double magnitude(Value value) {
    return (double)(fabsl(creall(value)) + fabsl(cimagl(value)));
}

// Real numbers stay real, where complex multiplication would make NaN of Inf times 0i.
static Value times(Value a, Value b) {
    return cimagl(a) == 0 && cimagl(b) == 0 ? creall(a) * creall(b) : a * b;
}

bool reference_is_sorted(const Reference *matrix) {
    for (int64_t k = 1; k < matrix->count; k++)
        if (entry_compare(&matrix->entries[k - 1], &matrix->entries[k]) >= 0)
            return false;
    return true;
}

// Summed in any order, n terms are off by at most n epsilons times the sum of their magnitudes.
void reference_sort(Reference *matrix) {
    Entry *entries = matrix->entries;
    int64_t count = matrix->count;
    if (reference_is_sorted(matrix))
        return;
    qsort(entries, count, sizeof *entries, entry_compare);
    matrix->count = 0;
    for (int64_t first = 0, k; first < count; first = k) {
        Entry sum = entries[first];
        double size = magnitude(sum.value);
        for (k = first + 1; k < count && entry_compare(&sum, &entries[k]) == 0; k++) {
            sum.value += entries[k].value;
            sum.slack += entries[k].slack;
            size += magnitude(entries[k].value);
        }
        if (k - first > 1)
            sum.slack += (double)(k - first) * size;
        entries[matrix->count++] = sum;
    }
}

void reference_round(Reference *matrix, sp_type type) {
    for (int64_t k = 0; k < matrix->count; k++)
        matrix->entries[k].value = value_round(matrix->entries[k].value, type);
}

void reference_drop_zeros(Reference *matrix) {
    int64_t count = matrix->count;
    matrix->count = 0;
    for (int64_t k = 0; k < count; k++)
        if (matrix->entries[k].value != 0)
            matrix->entries[matrix->count++] = matrix->entries[k];
}

void reference_scale(Reference *matrix, Value factor) {
    for (int64_t k = 0; k < matrix->count; k++) {
        Entry *entry = &matrix->entries[k];
        entry->slack =
            factor ? magnitude(factor) * (entry->slack + 3 * magnitude(entry->value)) : 0;
        entry->value = factor ? times(factor, entry->value) : 0;
    }
}

static void add_visited(void *matrix, int64_t row, int64_t col, double complex value) {
    reference_add(matrix, row, col, value);
}

static Value mirror_image(Value value, sp_symmetry symmetry) {
    return symmetry == SP_SKEW ? -value : symmetry == SP_HERMITIAN ? conjl(value) : value;
}

Reference reference_from_host(const sp_host_matrix *host) {
    Reference matrix = {.rows = host->rows, .cols = host->cols};
    host_visit(host, add_visited, &matrix);
    for (int64_t k = 0, given = matrix.count; host->symmetry && k < given; k++) {
        Entry entry = matrix.entries[k];
        if (entry.row != entry.col)
            reference_add(&matrix, entry.col, entry.row, mirror_image(entry.value, host->symmetry));
    }
    reference_sort(&matrix);
    return matrix;
}

Reference reference_apply(const Reference *matrix, sp_op op) {
    bool transpose = op & SP_TRANSPOSED;
    Reference result = {.rows = transpose ? matrix->cols : matrix->rows,
                        .cols = transpose ? matrix->rows : matrix->cols};
    for (int64_t k = 0; k < matrix->count; k++) {
        Entry entry = matrix->entries[k];
        append(&result, (Entry){.row = transpose ? entry.col : entry.row,
                                .col = transpose ? entry.row : entry.col,
                                .value = op & SP_CONJUGATED ? conjl(entry.value) : entry.value,
                                .slack = entry.slack});
    }
    reference_sort(&result);
    return result;
}

static int64_t start_of_row(const Reference *matrix, int64_t row) {
    int64_t low = 0, high = matrix->count;
    while (low < high) {
        int64_t middle = (low + high) / 2;
        if (matrix->entries[middle].row < row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// The last row of a product, with a hash table from its columns to their entries.
typedef struct Accumulator {
    Reference product;
    int64_t row_start;
    int64_t size, *ends; // each is an entry's place plus one, so free unless it is past row_start
} Accumulator;

static Entry *entry_for(Accumulator *sums, int64_t row, int64_t col) {
    uint64_t slot = (uint64_t)col * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    for (;; slot++) {
        int64_t *end = &sums->ends[slot & (sums->size - 1)];
        if (*end <= sums->row_start) {
            reference_add(&sums->product, row, col, 0);
            *end = sums->product.count;
        }
        if (sums->product.entries[*end - 1].col == col)
            return &sums->product.entries[*end - 1];
    }
}

// The slack is that of reference_sort, but for at most TERMS_MAX terms. The errors of a longer sum
// cancel far below that, and its full bound would hide a lost term.
static void add_scaled_row(Accumulator *sums, const Entry *factor, int64_t terms,
                           const Reference *b) {
    enum { TERMS_MAX = 64 };
    double scale = (double)(2 + MIN(terms, TERMS_MAX)) * magnitude(factor->value);
    for (int64_t k = start_of_row(b, factor->col); k < b->count && b->entries[k].row == factor->col;
         k++) {
        const Entry *other = &b->entries[k];
        Entry *sum = entry_for(sums, factor->row, other->col);
        sum->value += times(factor->value, other->value);
        sum->slack += scale * magnitude(other->value);
    }
}

Reference reference_product(const Reference *a, const Reference *b) {
    ck_assert_int_eq(a->cols, b->rows);
    Accumulator sums = {.product = {.rows = a->rows, .cols = b->cols}, .size = 1};
    while (sums.size < 2 * MIN(b->cols, b->count))
        sums.size *= 2;
    sums.ends = allocate(sums.size, sizeof *sums.ends);
    for (int64_t first = 0, end = 0; first < a->count; first = end) {
        while (end < a->count && a->entries[end].row == a->entries[first].row)
            end++;
        for (int64_t k = first; k < end; k++)
            add_scaled_row(&sums, &a->entries[k], end - first, b);
        if (sums.product.count > sums.row_start)
            reference_sort(&(Reference){.entries = sums.product.entries + sums.row_start,
                                        .count = sums.product.count - sums.row_start});
        sums.row_start = sums.product.count;
    }
    free(sums.ends);
    return sums.product;
}

Reference reference_sum(const Reference *a, const Reference *b) {
    Reference sum = {.rows = a->rows, .cols = a->cols};
    for (int64_t i = 0, j = 0; i < a->count || j < b->count;) {
        int order = i == a->count   ? 1
                    : j == b->count ? -1
                                    : entry_compare(&a->entries[i], &b->entries[j]);
        Entry entry = order <= 0 ? a->entries[i++] : b->entries[j++];
        if (order == 0) {
            const Entry *other = &b->entries[j++];
            entry.slack += other->slack + magnitude(entry.value) + magnitude(other->value);
            entry.value += other->value;
        }
        append(&sum, entry);
    }
    return sum;
}

// One entry for each block that holds any.
static Reference blocks_of(const Reference *matrix, int64_t side) {
    Reference blocks = {0};
    for (int64_t k = 0; k < matrix->count; k++) {
        Entry block = {.row = matrix->entries[k].row / side, .col = matrix->entries[k].col / side};
        if (!blocks.count || entry_compare(&block, &blocks.entries[blocks.count - 1]) != 0)
            append(&blocks, block);
    }
    reference_sort(&blocks);
    return blocks;
}

static Reference fill_blocks(const Reference *matrix, const Reference *blocks, int64_t side) {
    Reference filled = {.rows = matrix->rows, .cols = matrix->cols};
    for (int64_t row = 0, next = 0; row < matrix->rows; row++)
        for (int64_t k = start_of_row(blocks, row / side);
             k < blocks->count && blocks->entries[k].row == row / side; k++) {
            Entry zero = {.row = row, .col = blocks->entries[k].col * side};
            for (int64_t end = MIN(zero.col + side, matrix->cols); zero.col < end; zero.col++) {
                bool given = next < matrix->count && !entry_compare(&zero, &matrix->entries[next]);
                append(&filled, given ? matrix->entries[next++] : zero);
            }
        }
    return filled;
}

Reference reference_held_as(const Reference *matrix, sp_format format, int64_t block) {
    if (format == SP_DENSE)
        return fill_blocks(matrix, &(Reference){.count = 1, .entries = &(Entry){0}},
                           MAX(matrix->rows, matrix->cols));
    if (!format_has_blocks(format))
        return reference_apply(matrix, SP_PLAIN);
    Reference blocks = blocks_of(matrix, block), filled = fill_blocks(matrix, &blocks, block);
    reference_free(&blocks);
    return filled;
}
