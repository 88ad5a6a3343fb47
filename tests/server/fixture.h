// What the server's suites share: one server for all of a suite's tests, and a connection for each.
#ifndef TESTS_SERVER_FIXTURE_H
#define TESTS_SERVER_FIXTURE_H

#include "tests/server/matrices.h"
#include "tests/support/server.h"
#include "tests/support/suite.h"

extern TestServer server;
extern _Thread_local sp_connection *db;

// Starts `server`. The suite fails unless the server leaves cleanly after the last test.
Suite *server_suite(const char *name, const TestServerOptions *options);

// Each of its tests starts with `db` connected to an empty server, and fails unless the server's
// memory is all free again once `db` and its owner's names are gone.
TCase *server_case(Suite *suite, const char *name);

// Over TCP as the token's owner, or over the Unix socket if `token` is NULL.
sp_connection *connect_to(const TestServer *target, const char *token);

#define assert_ok_on(connection, call) \
    ck_assert_msg((call) == SP_OK, "%s%s: %s", noted_case(), #call, sp_error_message(connection))
#define assert_ok(call) assert_ok_on(db, call)

// The call on `db` must fail with this status, and with these words in its message.
#define assert_refused(call, status, words) assert_refusal(call, status, words, #call)
void assert_refusal(sp_status found, sp_status status, const char *words, const char *call);

// The last message must give a size of about this many bytes, or up to a third more.
void assert_message_gives_size(double bytes);

// `form` is as for reference_to_host.
sp_status try_upload(const Reference *matrix, sp_host_matrix form, const sp_options *options,
                     sp_matrix *result);
sp_matrix upload_as(const Reference *matrix, sp_host_matrix form, const sp_options *options);
sp_matrix upload(const Reference *matrix, sp_type type);
sp_matrix upload_text(const char *text, sp_type type, const sp_options *options);

// Sent and kept in one format.
sp_matrix upload_arrays(const sp_host_matrix *host);
sp_matrix upload_in(const Reference *matrix, sp_format format, sp_type type);
sp_matrix upload_text_in(const char *text, sp_format format, sp_type type);

// The values of the entries, in their order, on the pattern of an upload.
sp_matrix with_values(sp_matrix uploaded, const Reference *entries, sp_type type);

sp_matrix multiply(sp_matrix a, sp_matrix b, const char *kernel);
sp_matrix multiply_with(sp_matrix a, sp_matrix b, sp_options options);
sp_matrix convert(sp_matrix matrix, sp_options options);
sp_host_matrix download(sp_matrix matrix);
void release(sp_matrix matrix);

sp_info describe(sp_matrix matrix);
uint64_t derived_bytes(sp_matrix matrix, const char *kind); // 0 if it has no such form

// Downloads the matrix and compares it. A default format accepts any.
void assert_stored(sp_matrix matrix, sp_format format, sp_type type, const Reference *expected);
void assert_text(sp_matrix matrix, const char *text);

// `stored` must be these sorted entries after passing through `form`, whose blocks add their zeros
// to them, and then taking that format and type.
void assert_converted(sp_matrix stored, const Reference *entries, sp_host_matrix form,
                      sp_format format, sp_type type);

// The two matrices' arrays of values must be the same, bit for bit.
void assert_same_bits(sp_matrix first, sp_matrix second);

// Downloads the matrix, which must have every entry present and equal to `value`.
void assert_full_of(sp_matrix matrix, int64_t rows, int64_t cols, double value);
sp_matrix upload_ones(int64_t rows, int64_t cols, sp_type type, const char *name);

// Runs `work` on that many threads at once, each with its number and a `db` of its own.
typedef void Work(int number);
void run_together(int count, Work *work);

void remove_all_names(sp_connection *connection);

bool on_gpu(void);
sp_server_info report(void);
uint64_t stored_bytes(void); // in use, less the derived forms

// The server cleans up after a connection in its own time, so this asks until the count is right.
void await_stored_bytes(uint64_t bytes);

#endif
