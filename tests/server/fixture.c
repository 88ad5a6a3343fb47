#include "tests/server/fixture.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

TestServer server;
_Thread_local sp_connection *db;

static bool stop_server(void) {
    return test_server_stop(&server);
}

Suite *server_suite(const char *name, const TestServerOptions *options) {
    test_server_start(&server, options);
    suite_finish_with(stop_server);
    printf("Backend: %s (%s)\n", server.backend, server.device);
    return suite_create(name);
}

sp_connection *connect_to(const TestServer *target, const char *token) {
    sp_connect_options options = {.address = token ? target->tcp_address : target->address,
                                  .token = token};
    sp_connection *connection;
    assert_ok_on(connection, sp_connect(&options, &connection));
    return connection;
}

void remove_all_names(sp_connection *connection) {
    sp_info *matrices;
    size_t count;
    assert_ok_on(connection, sp_list(connection, &matrices, &count));
    for (size_t i = 0; i < count; i++)
        assert_ok_on(connection, sp_remove(connection, (const char *[]){matrices[i].name}, 1));
    free(matrices);
}

static void connect_to_empty_server(void) {
    db = connect_to(&server, NULL);
    remove_all_names(db);
    await_stored_bytes(0);
}

static void check_for_leaks(void) {
    sp_disconnect(db);
    connect_to_empty_server();
    ck_assert_uint_eq(report().memory_derived, 0);
    sp_disconnect(db);
}

TCase *server_case(Suite *suite, const char *name) {
    TCase *tests = suite_add_case(suite, name);
    tcase_add_checked_fixture(tests, connect_to_empty_server, check_for_leaks);
    return tests;
}

void assert_refusal(sp_status found, sp_status status, const char *words, const char *call) {
    const char *message = found ? sp_error_message(db) : "";
    ck_assert_msg(found == status && *message && strstr(message, words),
                  "%s%s gave %s \"%s\", not %s with \"%s\"", noted_case(), call,
                  sp_status_name(found), message, sp_status_name(status), words);
}

void assert_message_gives_size(double bytes) {
    static const char *const units[] = {" kB", " MB", " GB", " TB", " PB", " EB"};
    const char *message = sp_error_message(db);
    for (const char *word = message; word; word = strpbrk(word + 1, " (")) {
        char *unit;
        double size = strtod(word + 1, &unit);
        for (int i = 0; i < COUNT_OF(units); i++) {
            size *= 1000;
            if (strncmp(unit, units[i], strlen(units[i])) == 0 && size >= 0.99 * bytes &&
                size <= 1.34 * bytes)
                return;
        }
    }
    ck_abort_msg("%s\"%s\" does not give a size of %.3g bytes", noted_case(), message, bytes);
}

sp_status try_upload(const Reference *matrix, sp_host_matrix form, const sp_options *options,
                     sp_matrix *result) {
    sp_host_matrix host = reference_to_host(matrix, form);
    sp_status status = sp_upload(db, &host, options, result);
    sp_host_free(&host);
    return status;
}

sp_matrix upload_as(const Reference *matrix, sp_host_matrix form, const sp_options *options) {
    sp_matrix result;
    assert_ok(try_upload(matrix, form, options, &result));
    return result;
}

sp_matrix upload(const Reference *matrix, sp_type type) {
    sp_host_matrix form = form_of(SP_CSR, type);
    form.index_bits = matrix->cols > INT32_MAX ? 64 : 32;
    return upload_as(matrix, form, NULL);
}

sp_matrix upload_text(const char *text, sp_type type, const sp_options *options) {
    Reference matrix = matrix_of(text);
    sp_matrix result = upload_as(&matrix, form_of(SP_CSR, type), options);
    reference_free(&matrix);
    return result;
}

sp_matrix upload_arrays(const sp_host_matrix *host) {
    sp_matrix matrix;
    assert_ok(sp_upload(db, host, &(sp_options){.format = host->format}, &matrix));
    return matrix;
}

sp_matrix upload_in(const Reference *matrix, sp_format format, sp_type type) {
    return upload_as(matrix, form_of(format, type), &(sp_options){.format = format});
}

sp_matrix upload_text_in(const char *text, sp_format format, sp_type type) {
    Reference matrix = matrix_of(text);
    sp_matrix result = upload_in(&matrix, format, type);
    reference_free(&matrix);
    return result;
}

sp_matrix with_values(sp_matrix uploaded, const Reference *entries, sp_type type) {
    void *values = allocate(entries->count, sp_type_size(type));
    for (int64_t k = 0; k < entries->count; k++)
        value_put(values, type, k, entries->entries[k].value);
    sp_matrix result;
    assert_ok(sp_with_values(db, uploaded, values, type, entries->count,
                             &(sp_options){.type = type}, &result));
    free(values);
    return result;
}

sp_matrix multiply(sp_matrix a, sp_matrix b, const char *kernel) {
    return multiply_with(a, b, (sp_options){.kernel = kernel});
}

sp_matrix multiply_with(sp_matrix a, sp_matrix b, sp_options options) {
    sp_matrix product;
    assert_ok(sp_multiply(db, a, b, &options, &product));
    return product;
}

sp_matrix convert(sp_matrix matrix, sp_options options) {
    sp_matrix result;
    assert_ok(sp_convert(db, matrix, &options, &result));
    return result;
}

sp_host_matrix download(sp_matrix matrix) {
    sp_host_matrix host;
    assert_ok(sp_download(db, matrix, &host));
    return host;
}

void release(sp_matrix matrix) {
    assert_ok(sp_release(db, matrix));
}

sp_info describe(sp_matrix matrix) {
    sp_info info;
    assert_ok(sp_open(db, matrix, &(sp_options){.info = &info}, NULL));
    return info;
}

uint64_t derived_bytes(sp_matrix matrix, const char *kind) {
    sp_info info = describe(matrix);
    for (int i = 0; i < info.derived_count; i++)
        if (strcmp(info.derived[i].kind, kind) == 0)
            return info.derived[i].bytes;
    return 0;
}

void assert_stored(sp_matrix matrix, sp_format format, sp_type type, const Reference *expected) {
    sp_host_matrix host = download(matrix);
    format = format ? format : host.format;
    ck_assert_msg(host.format == format && host.type == type && !host.base && !host.symmetry,
                  "%sit is %s %s based at %d, not %s %s", noted_case(), sp_format_name(host.format),
                  sp_type_name(host.type), host.base, sp_format_name(format), sp_type_name(type));
    assert_matches(&host, expected);
    sp_host_free(&host);
}

void assert_text(sp_matrix matrix, const char *text) {
    Reference expected = matrix_of(text);
    sp_host_matrix host = download(matrix);
    assert_matches(&host, &expected);
    sp_host_free(&host);
    reference_free(&expected);
}

void assert_converted(sp_matrix stored, const Reference *entries, sp_host_matrix form,
                      sp_format format, sp_type type) {
    sp_info info = describe(stored);
    Reference passed =
        reference_held_as(entries, form.format == SP_DENSE ? SP_CSR : form.format, form.block);
    Reference held = reference_held_as(&passed, format, info.block);
    assert_stored(stored, format, type, &held);
    ck_assert_msg(info.nnz == held.count, "%snnz is %" PRId64 ", not %" PRId64, noted_case(),
                  info.nnz, held.count);
    reference_free(&passed);
    reference_free(&held);
}

void assert_same_bits(sp_matrix first, sp_matrix second) {
    sp_host_matrix one = download(first), other = download(second);
    int64_t count = host_value_count(&one);
    ck_assert(count > 0 && count == host_value_count(&other) && one.type == other.type);
    ck_assert_msg(memcmp(one.values, other.values, count * sp_type_size(one.type)) == 0,
                  "%sthe bits differ", noted_case());
    sp_host_free(&one);
    sp_host_free(&other);
}

sp_matrix upload_ones(int64_t rows, int64_t cols, sp_type type, const char *name) {
    void *values = allocate(rows * cols, sp_type_size(type));
    for (int64_t k = 0; k < rows * cols; k++)
        value_put(values, type, k, 1);
    sp_host_matrix host = {
        .format = SP_DENSE, .type = type, .rows = rows, .cols = cols, .values = values};
    sp_matrix ones;
    assert_ok(sp_upload(db, &host, &(sp_options){.name = name, .format = SP_CSR}, &ones));
    free(values);
    return ones;
}

typedef struct Uniform {
    int64_t cols, seen;
    double value;
} Uniform;

static void check_uniform(void *context, int64_t row, int64_t col, double complex value) {
    Uniform *uniform = context;
    if (row * uniform->cols + col != uniform->seen++ || value != uniform->value)
        ck_abort_msg("entry %" PRId64 " is %g at (%" PRId64 ", %" PRId64 ")", uniform->seen - 1,
                     creal(value), row, col);
}

void assert_full_of(sp_matrix matrix, int64_t rows, int64_t cols, double value) {
    sp_host_matrix host = download(matrix);
    Uniform uniform = {.cols = cols, .value = value};
    host_visit(&host, check_uniform, &uniform);
    ck_assert_int_eq(uniform.seen, rows * cols);
    sp_host_free(&host);
}

typedef struct Worker {
    pthread_t thread;
    pthread_barrier_t *start;
    Work *work;
    int number;
} Worker;

static void *run_worker(void *argument) {
    Worker *worker = argument;
    db = connect_to(&server, NULL);
    pthread_barrier_wait(worker->start);
    worker->work(worker->number);
    sp_disconnect(db);
    return NULL;
}

void run_together(int count, Work *work) {
    Worker *workers = allocate(count, sizeof *workers);
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, count);
    for (int i = 0; i < count; i++) {
        workers[i] = (Worker){.start = &start, .work = work, .number = i};
        ck_assert_int_eq(pthread_create(&workers[i].thread, NULL, run_worker, &workers[i]), 0);
    }
    for (int i = 0; i < count; i++)
        pthread_join(workers[i].thread, NULL);
    pthread_barrier_destroy(&start);
    free(workers);
}

bool on_gpu(void) {
    return strcmp(server.backend, "cuda") == 0;
}

sp_server_info report(void) {
    sp_server_info info;
    assert_ok(sp_report(db, &info));
    return info;
}

uint64_t stored_bytes(void) {
    sp_server_info info = report();
    return info.memory_used - info.memory_derived;
}

void await_stored_bytes(uint64_t bytes) {
    for (Patience patience = {0}; stored_bytes() != bytes;)
        ck_assert_msg(keep_waiting(&patience), "the server holds %" PRIu64 " bytes, not %" PRIu64,
                      stored_bytes(), bytes);
}
