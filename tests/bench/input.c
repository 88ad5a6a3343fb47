#include "tests/bench/input.h"

#include <fnmatch.h>
#include <stdio.h>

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
    if (spfile_read(path, &(spfile_read_options){.type = bench->type}, &given, &error))
        errx(EXIT_FAILURE, "%s", error.message);
    sp_host_matrix sorted = through_server(bench, &given, SP_PLAIN);
    sp_host_free(&given);
    return sorted;
}

sp_host_matrix input_read(const Bench *bench, const char *path) {
    sp_host_matrix matrix = fnmatch("*.csr", path, 0) == 0 ? read_binary_pattern(path)
                                                           : read_matrix_market(bench, path);
    void *values = allocate(matrix.nnz, sp_type_size(bench->type));
    Random random = {1};
    for (int64_t k = 0; k < matrix.nnz; k++) {
        double real = 2 * random_unit(&random) - 1, imaginary = 2 * random_unit(&random) - 1;
        value_put(values, bench->type, k, __builtin_complex(real, imaginary));
    }
    free((void *)matrix.values);
    matrix.values = values;
    matrix.type = bench->type;
    return matrix;
}

sp_host_matrix input_transpose(const Bench *bench, const sp_host_matrix *matrix) {
    return through_server(bench, matrix, SP_TRANSPOSED);
}
