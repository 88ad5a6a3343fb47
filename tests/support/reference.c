#include "tests/support/reference.h"

#include <inttypes.h>
#include <math.h>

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

static int compare_places(const void *left, const void *right) {
    const Entry *a = left, *b = right;
    return a->row != b->row ? (a->row > b->row) - (a->row < b->row)
                            : (a->col > b->col) - (a->col < b->col);
}

static double magnitude(Value value) {
    return (double)(fabsl(creall(value)) + fabsl(cimagl(value)));
}

// Summed in any order, n terms are off by at most n epsilons times the sum of their magnitudes.
void reference_sort(Reference *matrix) {
    Entry *entries = matrix->entries;
    int64_t count = matrix->count;
    if (count)
        qsort(entries, count, sizeof *entries, compare_places);
    matrix->count = 0;
    for (int64_t first = 0, k; first < count; first = k) {
        Entry sum = entries[first];
        double size = magnitude(sum.value);
        for (k = first + 1; k < count && compare_places(&sum, &entries[k]) == 0; k++) {
            sum.value += entries[k].value;
            sum.slack += entries[k].slack;
            size += magnitude(entries[k].value);
        }
        if (k - first > 1)
            sum.slack += (double)(k - first) * size;
        entries[matrix->count++] = sum;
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

static void add_scaled_row(Reference *terms, const Entry *factor, const Reference *b) {
    for (int64_t k = start_of_row(b, factor->col); k < b->count && b->entries[k].row == factor->col;
         k++) {
        const Entry *other = &b->entries[k];
        append(terms, (Entry){.row = factor->row,
                              .col = other->col,
                              .value = factor->value * other->value,
                              .slack = 2 * magnitude(factor->value) * magnitude(other->value)});
    }
}

Reference reference_product(const Reference *a, const Reference *b) {
    ck_assert_int_eq(a->cols, b->rows);
    Reference product = {.rows = a->rows, .cols = b->cols}, terms = {0};
    for (int64_t k = 0; k < a->count; k++) {
        add_scaled_row(&terms, &a->entries[k], b);
        if (k + 1 < a->count && a->entries[k + 1].row == a->entries[k].row)
            continue;
        reference_sort(&terms);
        for (int64_t i = 0; i < terms.count; i++)
            append(&product, terms.entries[i]);
        terms.count = 0;
    }
    reference_free(&terms);
    return product;
}

static void fill_dense(const Reference *matrix, sp_host_matrix *host) {
    int64_t length = host->nnz ? host_position(host, host->rows - 1, host->cols - 1) + 1 : 0;
    void *values = allocate(length, sp_type_size(host->type));
    for (int64_t i = 0; i < length; i++)
        value_put(values, host->type, i, NAN);
    for (int64_t i = 0; i < host->nnz; i++)
        value_put(values, host->type, host_position(host, i / host->cols, i % host->cols), 0);
    for (int64_t k = 0; k < matrix->count; k++) {
        const Entry *entry = &matrix->entries[k];
        value_put(values, host->type, host_position(host, entry->row, entry->col), entry->value);
    }
    host->values = values;
}

// Sets the offsets, and gives the place at which each row starts.
static int64_t *fill_offsets(const Reference *matrix, sp_host_matrix *host) {
    int64_t *starts = allocate(host->rows + 1, sizeof *starts);
    void *offsets = allocate(host->rows + 1, index_size(host->offset_bits));
    for (int64_t k = 0; k < matrix->count; k++)
        starts[matrix->entries[k].row + 1]++;
    for (int64_t row = 0; row <= host->rows; row++) {
        starts[row] += row ? starts[row - 1] : 0;
        index_put(offsets, host->offset_bits, row, starts[row] + host->base);
    }
    host->offsets = offsets;
    return starts;
}

static void fill_sparse(const Reference *matrix, sp_host_matrix *host) {
    int64_t *next = host->format == SP_CSR ? fill_offsets(matrix, host) : NULL;
    void *rows = next ? NULL : allocate(host->nnz, index_size(host->index_bits));
    void *cols = allocate(host->nnz, index_size(host->index_bits));
    void *values = allocate(host->nnz, sp_type_size(host->type));
    for (int64_t k = 0; k < matrix->count; k++) {
        const Entry *entry = &matrix->entries[k];
        int64_t place = next ? next[entry->row]++ : k;
        if (rows)
            index_put(rows, host->index_bits, place, entry->row + host->base);
        index_put(cols, host->index_bits, place, entry->col + host->base);
        value_put(values, host->type, place, entry->value);
    }
    free(next);
    host->row_indices = rows;
    host->col_indices = cols;
    host->values = values;
}

sp_host_matrix reference_to_host(const Reference *matrix, sp_host_matrix form) {
    bool dense = form.format == SP_DENSE;
    form.rows = matrix->rows;
    form.cols = matrix->cols;
    form.nnz = dense ? matrix->rows * matrix->cols : matrix->count;
    (dense ? fill_dense : fill_sparse)(matrix, &form);
    return form;
}

typedef struct Comparison {
    const sp_host_matrix *host;
    const Reference *expected;
    int64_t matched;
} Comparison;

static bool is_near(long double found, long double expected, double tolerance) {
    if (!isfinite(expected))
        return isnan(expected) ? isnan(found) : found == expected;
    return found == expected || fabsl(found - expected) <= tolerance;
}

// It avoids ck_assert, which makes a system call even when it holds.
static void compare_entry(void *context, int64_t row, int64_t col, double complex value) {
    Comparison *comparison = context;
    sp_type type = comparison->host->type;
    Entry wanted = {.row = row, .col = col};
    if (comparison->matched < comparison->expected->count &&
        compare_places(&wanted, &comparison->expected->entries[comparison->matched]) == 0)
        wanted = comparison->expected->entries[comparison->matched++];
    else if (comparison->host->format != SP_DENSE)
        ck_abort_msg("entry %" PRId64 " should not be at (%" PRId64 ", %" PRId64 ")",
                     comparison->matched, row, col);

    Value rounded = value_round(wanted.value, type);
    double tolerance = wanted.slack * type_epsilon(type);
    if (!is_near(creal(value), creall(rounded), tolerance) ||
        !is_near(cimag(value), cimagl(rounded), tolerance))
        ck_abort_msg("(%" PRId64 ", %" PRId64 ") in %s is %.17g%+.17gi, not %.17Lg%+.17Lgi", row,
                     col, sp_type_name(type), creal(value), cimag(value), creall(rounded),
                     cimagl(rounded));
}

void assert_matches(const sp_host_matrix *host, const Reference *expected) {
    ck_assert_int_eq(host->rows, expected->rows);
    ck_assert_int_eq(host->cols, expected->cols);
    if (host->format == SP_CSR) {
        ck_assert_int_eq(index_at(host->offsets, host->offset_bits, 0), host->base);
        for (int64_t row = 1, k = 0; row <= host->rows; row++) {
            while (k < expected->count && expected->entries[k].row < row)
                k++;
            int64_t offset = index_at(host->offsets, host->offset_bits, row) - host->base;
            if (offset != k)
                ck_abort_msg("row %" PRId64 " ends at %" PRId64 ", not %" PRId64, row - 1, offset,
                             k);
        }
    }
    Comparison comparison = {.host = host, .expected = expected};
    host_visit(host, compare_entry, &comparison);
    ck_assert_int_eq(comparison.matched, expected->count);
}
