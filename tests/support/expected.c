#include "tests/support/expected.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "tests/support/reference.h"

enum { COLUMNS_MAX = 32, LINE_BYTES = 4096 };

typedef struct Line {
    char text[LINE_BYTES];
    const char *fields[COLUMNS_MAX];
    int count;
} Line;

static bool read_line(FILE *file, Line *line) {
    char *rest = fgets(line->text, sizeof line->text, file);
    for (line->count = 0; rest && *rest && line->count < COLUMNS_MAX;)
        line->fields[line->count++] = strsep(&rest, "\t\n");
    return line->count > 0;
}

static const char *field(const Line *header, const Line *line, const char *name) {
    for (int i = 0; i < header->count && i < line->count; i++)
        if (strcmp(header->fields[i], name) == 0)
            return line->fields[i];
    return "";
}

static double number(const Line *header, const Line *line, const char *name) {
    return strtod(field(header, line, name), NULL);
}

static Value pair(const Line *header, const Line *line, const char *real, const char *imaginary) {
    return __builtin_complex(number(header, line, real), number(header, line, imaginary));
}

static Expected parse_row(const Line *header, const Line *line, const Path *directory) {
    Expected row = {
        .path = path_join(directory->text, field(header, line, "file")),
        .ok = strcmp(field(header, line, "verdict"), "ok") == 0,
        .lenient = fnmatch("lenient:*", field(header, line, "note"), 0) == 0,
        .dense = strstr(field(header, line, "kind"), "dense"),
        .is_complex = strstr(field(header, line, "kind"), "complex"),
        .rows = (int64_t)number(header, line, "rows"),
        .cols = (int64_t)number(header, line, "cols"),
        .nnz = (int64_t)number(header, line, "nnz"),
        .sum = pair(header, line, "sum_re", "sum_im"),
        .checksum = pair(header, line, "checksum_re", "checksum_im"),
        .abs_sum = number(header, line, "abs_sum"),
        .product_nnz = (int64_t)number(header, line, "product_nnz"),
        .product_sum = pair(header, line, "product_sum_re", "product_sum_im"),
        .product_abs_sum = number(header, line, "product_abs_sum"),
    };
    snprintf(row.file, sizeof row.file, "%s", field(header, line, "file"));
    return row;
}

ExpectedTable expected_read(const char *collection) {
    const char *root = getenv("SP_TEST_MATRICES");
    if (!root || !*root)
        suite_skip("SP_TEST_MATRICES does not name the directory of the public test matrices");
    Path directory = path_join(root, collection), path = path_join(directory.text, "expected.tsv");
    FILE *file = fopen(path.text, "r");
    Line header, line;
    if (!file || !read_line(file, &header))
        err(EXIT_FAILURE, "cannot read %s", path.text);

    ExpectedTable table = {0};
    while (read_line(file, &line)) {
        table.rows = reallocarray(table.rows, table.count + 1, sizeof *table.rows);
        if (!table.rows)
            err(EXIT_FAILURE, "cannot hold %s", path.text);
        table.rows[table.count++] = parse_row(&header, &line, &directory);
    }
    fclose(file);
    return table;
}

void expected_add_tests(TCase *tests, const TTest *test, const ExpectedTable *table) {
    for (int i = 0; i < table->count; i++)
        if (fnmatch("*.mtx?(.gz)", table->rows[i].file, FNM_EXTMATCH) == 0)
            tcase_add_loop_test(tests, test, i, i + 1);
}

static void assert_sum(const Expected *expected, const char *what, Value found, Value wanted,
                       double scale) {
    bool near =
        isnan(creall(wanted)) ? isnan(creall(found)) : cabsl(found - wanted) <= 1e-12 * scale;
    ck_assert_msg(near, "%s: the %s is %.17Lg%+.17Lgi, not %.17Lg%+.17Lgi", expected->file, what,
                  creall(found), cimagl(found), creall(wanted), cimagl(wanted));
}

static void assert_count(const Expected *expected, const char *what, int64_t found,
                         int64_t wanted) {
    ck_assert_msg(found == wanted, "%s: %" PRId64 " %s, not %" PRId64, expected->file, found, what,
                  wanted);
}

void assert_figures(const sp_host_matrix *host, const Expected *expected) {
    ck_assert_msg((host->format == SP_DENSE) == expected->dense &&
                      !!sp_type_is_complex(host->type) == expected->is_complex,
                  "%s: it should not be %s %s", expected->file, sp_format_name(host->format),
                  sp_type_name(host->type));
    Reference matrix = reference_from_host(host);
    Value sum = 0, checksum = 0;
    for (int64_t k = 0; k < matrix.count; k++) {
        const Entry *entry = &matrix.entries[k];
        sum += entry->value;
        checksum += entry->value * (long double)((entry->row % 7 + 1) * (entry->col % 11 + 1));
    }
    assert_count(expected, "rows", matrix.rows, expected->rows);
    assert_count(expected, "columns", matrix.cols, expected->cols);
    assert_count(expected, "entries", matrix.count, expected->nnz);
    assert_sum(expected, "sum", sum, expected->sum, expected->abs_sum);
    assert_sum(expected, "checksum", checksum, expected->checksum, 7 * 11 * expected->abs_sum);
    reference_free(&matrix);
}

void assert_product_figures(const sp_host_matrix *product, const Expected *expected) {
    ck_assert_int_eq(product->format, SP_CSR);
    assert_count(expected, "rows in the product", product->rows, expected->rows);
    assert_count(expected, "columns in the product", product->cols, expected->rows);
    assert_count(expected, "entries in the product", product->nnz, expected->product_nnz);
    Value sum = 0;
    int64_t k = 0;
    for (int64_t row = 0; row < product->rows; row++) {
        int64_t end = index_at(product->offsets, product->offset_bits, row + 1), previous = -1;
        for (; k < end; k++) {
            int64_t col = index_at(product->col_indices, product->index_bits, k);
            if (col <= previous || col >= product->cols)
                ck_abort_msg("%s: row %" PRId64 " of the product has column %" PRId64
                             " after %" PRId64,
                             expected->file, row, col, previous);
            previous = col;
            sum += value_at(product->values, product->type, k);
        }
    }
    assert_count(expected, "entries in the product's rows", k, expected->product_nnz);
    assert_sum(expected, "product's sum", sum, expected->product_sum, expected->product_abs_sum);
}
