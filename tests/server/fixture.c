#include "tests/server/fixture.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

TestServer server;
sp_connection *db;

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
                  "%s gave %s \"%s\", not %s with \"%s\"", call, sp_status_name(found), message,
                  sp_status_name(status), words);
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

sp_matrix multiply(sp_matrix a, sp_matrix b, const char *kernel) {
    sp_matrix product;
    assert_ok(sp_spgemm(db, a, b, &(sp_options){.kernel = kernel}, &product));
    return product;
}

sp_info describe(sp_matrix matrix) {
    sp_info info;
    assert_ok(sp_open(db, matrix, &(sp_options){.info = &info}, NULL));
    return info;
}

void assert_stored(sp_matrix matrix, sp_format format, sp_type type, const Reference *expected) {
    sp_host_matrix host;
    assert_ok(sp_download(db, matrix, &host));
    ck_assert_int_eq(host.format, format ? format : host.format);
    ck_assert_int_eq(host.type, type);
    ck_assert_int_eq(host.base, 0);
    ck_assert_int_eq(host.symmetry, SP_GENERAL);
    assert_matches(&host, expected);
    sp_host_free(&host);
}

void assert_text(sp_matrix matrix, const char *text) {
    Reference expected = matrix_of(text);
    sp_host_matrix host;
    assert_ok(sp_download(db, matrix, &host));
    assert_matches(&host, &expected);
    sp_host_free(&host);
    reference_free(&expected);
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
    sp_host_matrix host;
    assert_ok(sp_download(db, matrix, &host));
    ck_assert_int_eq(host.format, SP_CSR);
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
    sp_connection *connection = connect_to(&server, NULL);
    pthread_barrier_wait(worker->start);
    worker->work(connection, worker->number);
    sp_disconnect(connection);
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
