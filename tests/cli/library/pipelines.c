// Calls that do not wait for their replies.
#include "client_lib/pipeline.h"
#include "tests/cli/library/fixture.h"

enum { MANY = 4 * PIPELINE_MAX_DUE + 3 };

#define REPLACING(text) (&(sp_options){.name = (text), .replace = true})

START_TEST(calls_take_effect_in_order) {
    static sp_host_matrix squares[MANY];
    sp_info *infos = allocate(MANY, sizeof *infos);
    sp_matrix n = sp_by_name("ordered"), square;
    assert_ok(sp_pipeline_begin(db));
    for (int i = 0; i < MANY; i++) {
        assert_ok(upload_number(i, REPLACING(n.name), NULL));
        assert_ok(sp_multiply(db, n, n, &(sp_options){.info = &infos[i]}, &square));
        assert_ok(sp_download(db, square, &squares[i]));
        assert_ok(sp_release(db, square));
    }
    assert_ok(sp_pipeline_end(db));
    for (int i = 0; i < MANY; i++) {
        ck_assert_double_eq(*(const double *)squares[i].values, i * i);
        ck_assert_int_eq(infos[i].nnz, 1);
        sp_host_free(&squares[i]);
    }
    free(infos);
}
END_TEST

START_TEST(a_result_is_written_once) {
    sp_matrix result, first;
    assert_ok(sp_pipeline_begin(db));
    assert_ok(upload_number(5, NULL, &result));
    first = result;
    result.slot = 0;
    assert_ok(sp_pipeline_end(db));
    ck_assert_uint_eq(result.slot, 0);
    ck_assert_double_eq(download_number(first), 5);
}
END_TEST

START_TEST(releases_that_no_request_follows_arrive) {
    static sp_matrix held[MANY];
    assert_ok(sp_pipeline_begin(db));
    for (int i = 0; i < MANY; i++)
        assert_ok(upload_number(i, NULL, &held[i]));
    for (int i = 0; i < MANY; i++)
        assert_ok(sp_release(db, held[i]));
    assert_ok(sp_pipeline_end(db));
    for (int i = 0; i < MANY; i++)
        assert_fails(sp_open(db, held[i], NULL, NULL), SP_ERROR_NOT_FOUND, "slot");
}
END_TEST

// Each fails to change a name, at the server or in the library, and gives the cause.
static const char *fail_at_server(const char *name, sp_matrix *result) {
    assert_ok(sp_open(db, sp_by_name("nobody"), REPLACING(name), result));
    return "nobody";
}

static const char *fail_in_library(const char *name, sp_matrix *result) {
    assert_fails(sp_upload(db, NULL, REPLACING(name), result), SP_ERROR_INVALID, "`host`");
    return "`host`";
}

// With many calls between, the library has read the failure before the name is used.
START_TEST(what_builds_on_a_failure_fails_and_the_rest_takes_effect) {
    bool in_library = _i & 1;
    int calls_between = _i & 2 ? MANY : 0;
    sp_matrix named = sp_by_name("changed"), failed, square, independent;
    sp_host_matrix by_slot, by_name;
    assert_ok(upload_number(1, REPLACING(named.name), NULL));

    assert_ok(sp_pipeline_begin(db));
    const char *cause = (in_library ? fail_in_library : fail_at_server)(named.name, &failed);
    for (int i = 0; i < calls_between; i++)
        assert_ok(upload_number(i, NULL, NULL));
    assert_ok(sp_multiply(db, failed, failed, NULL, &square));
    assert_ok(sp_download(db, square, &by_slot));
    assert_ok(sp_release(db, square));
    assert_ok(sp_download(db, named, &by_name));
    assert_ok(upload_number(2, NULL, &independent));
    assert_fails(sp_pipeline_end(db), in_library ? SP_ERROR_INVALID : SP_ERROR_NOT_FOUND, cause);

    ck_assert_ptr_null(by_slot.values);
    ck_assert_ptr_null(by_name.values);
    ck_assert_double_eq(download_number(independent), 2);
    ck_assert_double_eq(download_number(named), 1);
}
END_TEST

START_TEST(the_first_failure_is_that_of_the_earliest_call) {
    assert_ok(sp_pipeline_begin(db));
    const char *cause = fail_at_server(NULL, NULL);
    fail_in_library(NULL, NULL);
    assert_fails(sp_pipeline_end(db), SP_ERROR_NOT_FOUND, cause);
    assert_usable();
}
END_TEST

// Both ends' buffers fill, so a library that wrote without reading would wait for ever.
START_TEST(large_uploads_pass_unread_large_downloads) {
    enum { ROUNDS = 3 };
    sp_host_matrix sent = large_column(), received[ROUNDS];
    double *values = (double *)sent.values;
    sp_matrix held;
    assert_ok(sp_pipeline_begin(db));
    for (int round = 0; round < ROUNDS; round++) {
        values[LARGE_ROWS - 1] = round; // the upload before has been consumed
        assert_ok(sp_upload(db, &sent, NULL, &held));
        assert_ok(sp_download(db, held, &received[round]));
        assert_ok(sp_release(db, held));
    }
    assert_ok(sp_pipeline_end(db));
    for (int round = 0; round < ROUNDS; round++) {
        values[LARGE_ROWS - 1] = round;
        ck_assert(memcmp(sent.values, received[round].values, LARGE_ROWS * sizeof *values) == 0);
        sp_host_free(&received[round]);
    }
    sp_host_free(&sent);
}
END_TEST

START_TEST(misuse_is_refused) {
    assert_fails(sp_pipeline_end(db), SP_ERROR_INVALID, "no pipeline");
    assert_ok(sp_pipeline_begin(db));
    assert_fails(sp_pipeline_begin(db), SP_ERROR_INVALID, "already open");
    assert_fails(sp_stop(db, NULL), SP_ERROR_INVALID, "sp_stop");
    assert_fails(sp_pipeline_end(db), SP_ERROR_INVALID, "sp_stop");
    assert_usable();
}
END_TEST

START_TEST(disconnecting_writes_no_output) {
    sp_info info = {0};
    assert_ok(sp_pipeline_begin(db));
    assert_ok(upload_number(1, &(sp_options){.info = &info}, NULL));
    sp_disconnect(db);
    db = NULL;
    ck_assert_uint_eq(info.handle, 0);
}
END_TEST

START_TEST(a_lost_connection_ends_the_pipeline) {
    TestServer doomed;
    connect_to_own_server(&doomed);
    assert_ok(sp_pipeline_begin(db));
    assert_ok(upload_number(1, NULL, NULL));
    ck_assert(test_server_stop(&doomed));
    assert_fails(upload_number(2, NULL, NULL), SP_ERROR_CONNECTION, "closed the");
    assert_fails(sp_pipeline_end(db), SP_ERROR_CONNECTION, "closed the");
}
END_TEST

void add_pipeline_tests(Suite *suite) {
    TCase *tests = add_connected_case(suite, "pipelines");
    tcase_add_test(tests, calls_take_effect_in_order);
    tcase_add_test(tests, a_result_is_written_once);
    tcase_add_test(tests, releases_that_no_request_follows_arrive);
    tcase_add_loop_test(tests, what_builds_on_a_failure_fails_and_the_rest_takes_effect, 0, 4);
    tcase_add_test(tests, the_first_failure_is_that_of_the_earliest_call);
    tcase_add_test(tests, large_uploads_pass_unread_large_downloads);
    tcase_add_test(tests, misuse_is_refused);
    tcase_add_test(tests, disconnecting_writes_no_output);
    tcase_add_test(tests, a_lost_connection_ends_the_pipeline);
}
