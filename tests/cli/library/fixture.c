#include "tests/cli/library/fixture.h"

static TestServer server;
sp_connection *db;

static const double one = 1;
const sp_host_matrix scalar = {
    .format = SP_DENSE, .type = SP_F64, .rows = 1, .cols = 1, .values = &one};

void assert_fails(sp_status status, sp_status expected, const char *cause) {
    const char *message = sp_error_message(db);
    ck_assert_msg(status == expected && strstr(message, cause), "%s, not \"%s\": %s",
                  sp_status_name(status), cause, message);
}

void assert_usable(void) {
    assert_ok(sp_upload(db, &scalar, NULL, NULL));
    ck_assert_str_eq(sp_error_message(db), "");
}

void connect_to_server(void) {
    assert_ok(sp_connect(&(sp_connect_options){.address = server.address}, &db));
}

void connect_to_own_server(TestServer *own) {
    test_server_start(own, &(TestServerOptions){.backend = "cpu"});
    sp_disconnect(db);
    assert_ok(sp_connect(&(sp_connect_options){.address = own->address}, &db));
}

static void disconnect(void) {
    sp_disconnect(db);
}

sp_host_matrix large_column(void) {
    double *values = malloc(LARGE_ROWS * sizeof *values);
    ck_assert_ptr_nonnull(values);
    for (int i = 0; i < LARGE_ROWS; i++)
        values[i] = i;
    return (sp_host_matrix){
        .format = SP_DENSE, .type = SP_F64, .rows = LARGE_ROWS, .cols = 1, .values = values};
}

sp_status upload_number(double value, const sp_options *options, sp_matrix *result) {
    const int32_t zero = 0;
    sp_host_matrix host = {.format = SP_COO,
                           .type = SP_F64,
                           .rows = 1,
                           .cols = 1,
                           .nnz = 1,
                           .row_indices = &zero,
                           .col_indices = &zero,
                           .values = &value};
    return sp_upload(db, &host, options, result);
}

double download_number(sp_matrix matrix) {
    sp_host_matrix host;
    assert_ok(sp_download(db, matrix, &host));
    double value = *(const double *)host.values;
    sp_host_free(&host);
    return value;
}

TCase *add_connected_case(Suite *suite, const char *name) {
    TCase *tests = suite_add_case(suite, name);
    tcase_add_checked_fixture(tests, connect_to_server, disconnect);
    return tests;
}

static bool stop_server(void) {
    return test_server_stop(&server);
}

Suite *make_suite(void) {
    test_server_start(&server, &(TestServerOptions){.backend = "cpu"});
    suite_finish_with(stop_server);
    Suite *suite = suite_create("library");
    add_call_tests(suite);
    add_download_tests(suite);
    add_fork_tests(suite);
    add_pipeline_tests(suite);
    add_timeout_tests(suite);
    return suite;
}
