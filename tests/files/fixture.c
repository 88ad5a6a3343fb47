#include "tests/files/fixture.h"

#include <unistd.h>
#include <zlib.h>

#include "tests/support/scratch.h"

static Path directory;

static void enter_directory(void) {
    directory = scratch_create();
    ck_assert_int_eq(chdir(directory.text), 0);
}

static void remove_directory(void) {
    scratch_remove(&directory);
}

TCase *add_file_case(Suite *suite, const char *name) {
    TCase *tests = suite_add_case(suite, name);
    tcase_add_checked_fixture(tests, enter_directory, remove_directory);
    return tests;
}

FILE *create_file(const char *path) {
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    return file;
}

void put_bytes(const char *path, const void *bytes, size_t size) {
    FILE *file = create_file(path);
    ck_assert_uint_eq(fwrite(bytes, 1, size, file), size);
    ck_assert_int_eq(fclose(file), 0);
}

void put_text(const char *path, const char *text) {
    put_bytes(path, text, strlen(text));
}

char *get_bytes(const char *path, size_t *size) {
    FILE *file = fopen(path, "r");
    ck_assert_ptr_nonnull(file);
    fseek(file, 0, SEEK_END);
    size_t length = ftell(file);
    rewind(file);
    char *bytes = allocate(length + 1, 1);
    ck_assert_uint_eq(fread(bytes, 1, length, file), length);
    fclose(file);
    if (size)
        *size = length;
    return bytes;
}

void assert_holds(const char *path, const char *text) {
    char *found = get_bytes(path, NULL);
    ck_assert_str_eq(found, text);
    free(found);
}

void append_gzip(const char *path, const void *bytes, size_t size) {
    gzFile file = gzopen(path, "ab");
    ck_assert_int_eq(gzwrite(file, bytes, size), size);
    ck_assert_int_eq(gzclose(file), Z_OK);
}

sp_host_matrix must_read(const char *path, int threads) {
    sp_host_matrix matrix;
    spfile_error error;
    sp_status status =
        spfile_read(path, &(spfile_read_options){.threads = threads}, &matrix, &error);
    ck_assert_msg(status == SP_OK, "%s", error.message);
    return matrix;
}

sp_host_matrix must_read_text(const char *text) {
    put_text("a.mtx", text);
    return must_read("a.mtx", 0);
}

void must_write(const char *path, const sp_host_matrix *matrix, int threads) {
    spfile_write_options options = {.replace = true, .threads = threads};
    spfile_error error;
    sp_status status = spfile_write(path, matrix, &options, &error);
    ck_assert_msg(status == SP_OK, "%s", error.message);
}

void assert_message(const spfile_error *error, const char *start) {
    ck_assert_msg(!strncmp(error->message, start, strlen(start)), "got '%s', not '%s...'",
                  error->message, start);
}

void assert_refused(const char *path, int threads, sp_status status, const char *start) {
    sp_host_matrix matrix;
    spfile_error error;
    sp_status found =
        spfile_read(path, &(spfile_read_options){.threads = threads}, &matrix, &error);
    assert_message(&error, start);
    ck_assert_int_eq(found, status);
    ck_assert_ptr_null(matrix.values);
}

enum { NUMBERED_COLS = 1013 };

char *numbered_text(int count, const char *after_entry) {
    char *text;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    fprintf(file, "%s%d %d %d\n", GENERAL, count, NUMBERED_COLS, count);
    for (int k = 0; k < count; k++)
        fprintf(file, "%d %d %d.5%s", k + 1, k % NUMBERED_COLS + 1, k, after_entry);
    fclose(file);
    return text;
}

void assert_numbered(const char *path, int threads, int count) {
    sp_host_matrix matrix = must_read(path, threads);
    ck_assert_int_eq(matrix.nnz, count);
    for (int k = 0; k < count; k++)
        if (index_at(matrix.row_indices, 32, k) != k + 1 ||
            index_at(matrix.col_indices, 32, k) != k % NUMBERED_COLS + 1 ||
            value_at(matrix.values, SP_F64, k) != k + 0.5)
            ck_abort_msg("entry %d is wrong with %d threads", k, threads);
    sp_host_free(&matrix);
}
