#include "tests/bench/input.h"

#include <ctype.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "client_lib/files/spfile.h"
#include "tests/support/host.h"
#include "tests/support/random.h"
#include "tests/support/tools.h"

static sp_host_matrix through_server(const Bench *bench, const sp_host_matrix *matrix, sp_op op) {
    sp_matrix stored;
    sp_host_matrix sorted;
    require(bench, sp_upload(bench->db, matrix, &(sp_options){.format = SP_CSR}, &stored));
    stored.op = op;
    require(bench, sp_download(bench->db, stored, &sorted));
    require(bench, sp_release(bench->db, stored));
    if (sorted.index_bits == 64)
        errx(EXIT_FAILURE, "the matrix is too large for 32-bit indices");
    return sorted;
}

static void *read_array(FILE *file, const char *path, int64_t count) {
    int32_t *array = allocate(count, sizeof *array);
    if (fread(array, sizeof *array, count, file) != (size_t)count)
        errx(EXIT_FAILURE, "%s: the file is cut short", path);
    return array;
}

static sp_host_matrix read_binary_pattern(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file)
        err(EXIT_FAILURE, "%s", path);
    uint64_t sizes[3];
    if (fread(sizes, sizeof sizes, 1, file) != 1 || (sizes[0] | sizes[1] | sizes[2]) > INT32_MAX)
        errx(EXIT_FAILURE, "%s: not a file of generate.py --format bin", path);
    sp_host_matrix matrix = {.format = SP_CSR,
                             .rows = (int64_t)sizes[0],
                             .cols = (int64_t)sizes[1],
                             .nnz = (int64_t)sizes[2]};
    matrix.offsets = read_array(file, path, matrix.rows + 1);
    matrix.col_indices = read_array(file, path, matrix.nnz);
    fclose(file);
    return matrix;
}

static sp_host_matrix read_matrix_market(const Bench *bench, const char *path) {
    sp_host_matrix given;
    spfile_error error;
    if (spfile_read(path, NULL, &given, &error))
        errx(EXIT_FAILURE, "%s", error.message);
    sp_host_matrix sorted = through_server(bench, &given, SP_PLAIN);
    sp_host_free(&given);
    return sorted;
}

void *input_values(sp_type type, int64_t count, uint64_t seed) {
    enum { CHUNK = 1 << 16 };
    void *values = allocate(count, sp_type_size(type));
    bool is_complex = sp_type_is_complex(type);
#pragma omp parallel for
    for (int64_t start = 0; start < count; start += CHUNK) {
        Random random = {(uint64_t)start + seed};
        for (int64_t k = start; k < count && k < start + CHUNK; k++) {
            double real = 2 * random_unit(&random) - 1;
            double imaginary = is_complex ? 2 * random_unit(&random) - 1 : 0;
            value_put(values, type, k, __builtin_complex(real, imaginary));
        }
    }
    return values;
}

static void *ones(sp_type type, int64_t count) {
    void *values = allocate(count, sp_type_size(type));
#pragma omp parallel for
    for (int64_t k = 0; k < count; k++)
        value_put(values, type, k, 1);
    return values;
}

static sp_host_matrix read_file(const Bench *bench, const char *path, uint64_t seed) {
    sp_host_matrix matrix = fnmatch("*.csr", path, 0) == 0 ? read_binary_pattern(path)
                                                           : read_matrix_market(bench, path);
    free((void *)matrix.values);
    matrix.type = bench->type;
    matrix.values =
        bench->ones ? ones(matrix.type, matrix.nnz) : input_values(matrix.type, matrix.nnz, seed);
    return matrix;
}

// The file's name up to its first dot, in characters that are safe in JSON and in a terminal.
static Label name_of(const char *path) {
    Label name = label("%s", basename(path));
    *strchrnul(name.text, '.') = 0;
    for (char *c = name.text; *c; c++)
        if (!isalnum((unsigned char)*c) && *c != '-')
            *c = '_';
    return name;
}

Input input_read(const Bench *bench, const char *paths) {
    const char *colon = strchrnul(paths, ':');
    char first[PATH_MAX];
    snprintf(first, sizeof first, "%.*s", (int)(colon - paths), paths);
    Input input = {.name = name_of(first), .a = read_file(bench, first, SEED_A)};
    if (*colon) {
        input.name = label("%s:%s", input.name.text, name_of(colon + 1).text);
        input.b = read_file(bench, colon + 1, SEED_B);
    }
    return input;
}

void input_free(Input *input) {
    sp_host_free(&input->a);
    sp_host_free(&input->b);
}

sp_host_matrix input_dense(sp_type type, int64_t rows, int64_t cols, sp_order order) {
    return (sp_host_matrix){.format = SP_DENSE,
                            .type = type,
                            .rows = rows,
                            .cols = cols,
                            .order = order,
                            .values = input_values(type, rows * cols, SEED_B)};
}

// Selection sampling: `wanted` of the `choices` blocks, in order.
static void choose_columns(Random *random, int choices, int wanted, int block, int32_t *cols) {
    for (int choice = 0; choice < choices; choice++)
        if (random_below(random, choices - choice) < wanted) {
            wanted--;
            for (int i = 0; i < block; i++)
                *cols++ = choice * block + i;
        }
}

sp_host_matrix input_blocks(const Bench *bench, int block) {
    int side = bench->size, length = side / 8;
    if (side % (8 * block))
        errx(EXIT_FAILURE, "the size, %d, is not a multiple of 8 blocks of %d", side, block);
    int64_t nnz = (int64_t)side * length;
    int32_t *offsets = allocate(side + 1, sizeof *offsets), *cols = allocate(nnz, sizeof *cols);
    Random random = {SEED_A};
    for (int row = 0; row < side; row++) {
        int32_t *own = cols + offsets[row];
        if (row % block == 0)
            choose_columns(&random, side / block, length / block, block, own);
        else
            memcpy(own, own - length, length * sizeof *own);
        offsets[row + 1] = offsets[row] + length;
    }
    return (sp_host_matrix){.format = SP_CSR,
                            .type = bench->type,
                            .rows = side,
                            .cols = side,
                            .nnz = nnz,
                            .offsets = offsets,
                            .col_indices = cols,
                            .values = input_values(bench->type, nnz, SEED_A)};
}

sp_host_matrix input_transpose(const Bench *bench, const sp_host_matrix *matrix) {
    return through_server(bench, matrix, SP_TRANSPOSED);
}
