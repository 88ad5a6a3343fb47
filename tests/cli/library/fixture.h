// What the tests of libspclient share: one CPU server, and a new connection for each test.
#ifndef TESTS_CLI_LIBRARY_FIXTURE_H
#define TESTS_CLI_LIBRARY_FIXTURE_H

#include <string.h>

#include "tests/support/server.h"
#include "tests/support/suite.h"

// Larger than any socket's buffer or the server's window, and than what malloc keeps in reserve.
enum { LARGE_ROWS = 8 << 20 };

extern sp_connection *db;
extern const sp_host_matrix scalar; // dense, 1 x 1

TCase *add_connected_case(Suite *suite, const char *name);

void connect_to_server(void); // the shared one, with `db`

// Starts a server that a test may stop, and moves `db` to it.
void connect_to_own_server(TestServer *own);

void add_call_tests(Suite *suite);
void add_download_tests(Suite *suite);
void add_fork_tests(Suite *suite);
void add_pipeline_tests(Suite *suite);
void add_timeout_tests(Suite *suite);

#define assert_ok(status) ck_assert_msg((status) == SP_OK, "%s", sp_error_message(db))
void assert_fails(sp_status status, sp_status expected, const char *cause);
void assert_usable(void);

// 0, 1, 2 and so on. Free it with sp_host_free.
sp_host_matrix large_column(void);

// A sparse 1 x 1 matrix, whose arrays are gone once the call returns.
sp_status upload_number(double value, const sp_options *options, sp_matrix *result);

// The first value of a matrix.
double download_number(sp_matrix matrix);

#endif
