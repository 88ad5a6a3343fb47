// The public matrices, from file to server and back, over both kinds of socket.
#include "client_lib/files/spfile.h"
#include "tests/server/fixture.h"
#include "tests/support/expected.h"

static ExpectedTable real, formats;

static void assert_right_on(sp_connection *connection, const sp_host_matrix *given,
                            const Expected *expected) {
    sp_matrix a, product;
    sp_host_matrix back;
    assert_ok_on(connection, sp_upload(connection, given, NULL, &a));
    assert_ok_on(connection, sp_download(connection, a, &back));
    assert_figures(&back, expected);
    ck_assert_int_eq(back.format == SP_DENSE ? back.rows * back.cols : back.nnz, expected->nnz);
    sp_host_free(&back);
    if (expected->product_nnz) {
        sp_matrix b = expected->rows == expected->cols ? a : sp_transposed(a);
        assert_ok_on(connection, sp_spgemm(connection, a, b, NULL, &product));
        assert_ok_on(connection, sp_download(connection, product, &back));
        assert_ok_on(connection, sp_release(connection, product));
        assert_product_figures(&back, expected);
        sp_host_free(&back);
    }
}

static void assert_file(const Expected *expected) {
    sp_host_matrix given;
    spfile_error error;
    sp_status status = spfile_read(expected->path.text, NULL, &given, &error);
    if (!expected->ok) {
        ck_assert_msg(status || sp_upload(db, &given, NULL, NULL), "%s was accepted",
                      expected->file);
    } else {
        ck_assert_msg(!status, "%s", error.message);
        sp_connection *remote = connect_to(&server, FIRST_TOKEN);
        assert_right_on(db, &given, expected);
        assert_right_on(remote, &given, expected);
        sp_disconnect(remote);
    }
    if (!status)
        sp_host_free(&given);
}

START_TEST(real_matrix_and_its_product) {
    assert_file(&real.rows[_i]);
}
END_TEST

START_TEST(sample_of_the_format) {
    assert_file(&formats.rows[_i]);
}
END_TEST

Suite *make_suite(void) {
    real = expected_read("real");
    formats = expected_read("formats");
    Suite *suite = server_suite("public_matrices", &(TestServerOptions){.tcp = true});
    expected_add_tests(server_case(suite, "real"), real_matrix_and_its_product, &real);
    expected_add_tests(server_case(suite, "formats"), sample_of_the_format, &formats);
    return suite;
}
