// Names, handles and owners: who can reach a matrix, and how long it lives.
#include <string.h>

#include "tests/server/fixture.h"

static sp_status try_name(const char *text, sp_options options) {
    sp_matrix matrix = upload_text(text, SP_F64, NULL);
    sp_status status = sp_open(db, matrix, &options, NULL);
    return status ? status : sp_release(db, matrix);
}

static void give_name(const char *name, const char *text) {
    assert_ok(try_name(text, (sp_options){.name = name}));
}

START_TEST(a_name_outlives_its_connection) {
    give_name("A", SAMPLE);
    sp_disconnect(db);
    db = connect_to(&server, NULL);
    assert_text(multiply(sp_by_name("A"), sp_by_name("A"), NULL), SAMPLE_SQUARED);
    ck_assert_uint_eq(report().names, 1);
}
END_TEST

START_TEST(the_list_is_sorted_and_describes_each_matrix) {
    static const char *const sorted[] = {"B", "a", "a b", "größe"};
    for (int i = COUNT_OF(sorted) - 1; i >= 0; i--)
        give_name(sorted[i], "1 . 2; . 3 .");
    sp_info *matrices;
    size_t count;
    assert_ok(sp_list(db, &matrices, &count));
    ck_assert_uint_eq(count, COUNT_OF(sorted));
    for (int i = 0; i < COUNT_OF(sorted); i++) {
        const sp_info *info = &matrices[i];
        ck_assert_str_eq(info->name, sorted[i]);
        ck_assert(info->rows == 2 && info->cols == 3 && info->nnz == 3 && info->expires_in_s == 0);
        ck_assert_uint_ge(info->bytes, 6 * sizeof(int32_t) + 3 * sizeof(double));
        ck_assert_uint_eq(info->handle, describe(sp_by_name(sorted[i])).handle);
    }
    free(matrices);
}
END_TEST

START_TEST(a_taken_name_takes_only_the_same_content) {
    static const char *const others[] = {"1 . 2; . 3 .; 4 . 6", "1 2 .; . 3 .; 4 . 5",
                                         "1 . .; . . .; . . .", "1 . 2 .; . 3 . .; 4 . 5 ."};
    give_name("A", SAMPLE);
    uint64_t before = stored_bytes();
    give_name("A", SAMPLE);
    ck_assert_uint_eq(stored_bytes(), before);
    for (int i = 0; i < COUNT_OF(others); i++)
        assert_refused(try_name(others[i], (sp_options){.name = "A"}), SP_ERROR_EXISTS, "A");
    assert_refused(sp_open(db, upload_text(SAMPLE, SP_F32, NULL), &(sp_options){.name = "A"}, NULL),
                   SP_ERROR_EXISTS, "A");
    assert_text(sp_by_name("A"), SAMPLE);
}
END_TEST

static void upload_under_one_name(int number) {
    Reference matrix = matrix_of_ones(100, 100);
    sp_host_matrix host = reference_to_host(&matrix, form_of(number % 2 ? SP_COO : SP_CSR, SP_F64));
    assert_ok(sp_upload(db, &host, &(sp_options){.name = "A"}, NULL));
    sp_host_free(&host);
    reference_free(&matrix);
}

START_TEST(many_connections_may_upload_one_matrix_at_once) {
    upload_ones(100, 100, SP_F64, NULL);
    uint64_t one_copy = stored_bytes();
    run_together(12, upload_under_one_name);
    assert_full_of(sp_by_name("A"), 100, 100, 1);
    await_stored_bytes(2 * one_copy);
}
END_TEST

static _Atomic int winners;

static void claim_one_name(int number) {
    sp_host_matrix host = {
        .format = SP_DENSE, .type = SP_F64, .rows = 1, .cols = 1, .values = &(double){number}};
    sp_status status = sp_upload(db, &host, &(sp_options){.name = "A"}, NULL);
    ck_assert(status == SP_OK || status == SP_ERROR_EXISTS);
    winners += status == SP_OK;
}

START_TEST(one_of_many_different_matrices_wins_a_name) {
    winners = 0;
    run_together(12, claim_one_name);
    ck_assert_int_eq(winners, 1);
}
END_TEST

START_TEST(a_reader_keeps_its_value_when_the_name_moves) {
    sp_matrix opened;
    give_name("A", "1");
    assert_ok(sp_open(db, sp_by_name("A"), NULL, &opened));
    assert_ok(try_name("2 3", (sp_options){.name = "A", .replace = true}));
    assert_text(sp_by_name("A"), "2 3");
    assert_ok(sp_remove(db, (const char *[]){"A"}, 1));
    assert_text(opened, "1");
    assert_ok(sp_release(db, opened));
    ck_assert_uint_eq(stored_bytes(), 0);
}
END_TEST

START_TEST(a_product_may_replace_its_own_factor) {
    give_name("A", SAMPLE);
    sp_matrix a = sp_by_name("A");
    assert_refused(sp_spgemm(db, a, a, &(sp_options){.name = "A"}, NULL), SP_ERROR_EXISTS, "A");
    assert_ok(sp_spgemm(db, a, a, &(sp_options){.name = "A", .replace = true}, NULL));
    assert_text(a, SAMPLE_SQUARED);
}
END_TEST

START_TEST(temporary_names_are_fresh_and_expire) {
    sp_info first, second;
    assert_ok(try_name("1", (sp_options){.temporary = true, .info = &first}));
    assert_ok(try_name("2", (sp_options){.temporary = true, .info = &second}));
    ck_assert_str_ne(first.name, second.name);
    ck_assert(first.expires_in_s > 3000 && first.expires_in_s <= 3600);
    assert_text(sp_by_name(first.name), "1");
    assert_text(sp_by_name(second.name), "2");
}
END_TEST

START_TEST(names_are_removed_all_or_none) {
    give_name("A", "1");
    give_name("B", "2");
    assert_refused(sp_remove(db, (const char *[]){"A", "absent", "B"}, 3), SP_ERROR_NOT_FOUND,
                   "absent");
    ck_assert_uint_eq(report().names, 2);
    assert_ok(sp_remove(db, (const char *[]){"A", "B"}, 2));
    assert_refused(sp_open(db, sp_by_name("A"), NULL, NULL), SP_ERROR_NOT_FOUND, "A");
    ck_assert_uint_eq(stored_bytes(), 0);
}
END_TEST

START_TEST(a_name_is_plain_text_of_bounded_length) {
    char longest[SP_NAME_MAX + 2] = {0};
    memset(longest, 'x', SP_NAME_MAX + 1);
    const char *const bad[] = {"a.b", "a/b", "a:b", "@1", "a\nb", "\x1b[2J", "\xff", longest};
    for (int i = 0; i < COUNT_OF(bad); i++)
        assert_refused(try_name("1", (sp_options){.name = bad[i]}), SP_ERROR_INVALID, "name");
    ck_assert_uint_eq(report().names, 0);
    give_name(longest + 1, "7");
    assert_text(sp_by_name(longest + 1), "7");
}
END_TEST

START_TEST(a_handle_works_on_another_connection_while_it_is_held) {
    sp_connection *holder = db;
    sp_matrix shared = sp_by_handle(describe(upload_text(SAMPLE, SP_F64, NULL)).handle);
    db = connect_to(&server, NULL);
    assert_text(shared, SAMPLE);
    sp_disconnect(holder);
    await_stored_bytes(0);
    assert_refused(sp_open(db, shared, NULL, NULL), SP_ERROR_NOT_FOUND, "");
    ck_assert_uint_ne(describe(upload_text(SAMPLE, SP_F64, NULL)).handle, shared.handle);
}
END_TEST

START_TEST(a_released_matrix_is_gone) {
    sp_matrix a = upload_text(SAMPLE, SP_F64, NULL);
    assert_ok(sp_release(db, a));
    ck_assert_uint_eq(stored_bytes(), 0);
    assert_refused(sp_open(db, a, NULL, NULL), SP_ERROR_NOT_FOUND, "");
}
END_TEST

START_TEST(owners_see_nothing_of_each_other) {
    sp_connection *other = db, *first = db = connect_to(&server, FIRST_TOKEN);
    ck_assert_str_eq(sp_get_peer(first)->owner, "first");
    give_name("A", "1");
    sp_matrix by_handle = sp_by_handle(describe(sp_by_name("A")).handle);

    db = _i ? other : connect_to(&server, SECOND_TOKEN);
    ck_assert_uint_eq(report().names, 0);
    assert_refused(sp_open(db, sp_by_name("A"), NULL, NULL), SP_ERROR_NOT_FOUND, "A");
    assert_refused(sp_open(db, by_handle, NULL, NULL), SP_ERROR_NOT_FOUND, "");
    assert_refused(sp_remove(db, (const char *[]){"A"}, 1), SP_ERROR_NOT_FOUND, "A");
    give_name("A", "2");
    remove_all_names(db);
    if (db != other)
        sp_disconnect(db);

    db = first;
    assert_text(sp_by_name("A"), "1");
    remove_all_names(db);
    sp_disconnect(other);
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = server_suite("names", &(TestServerOptions){.tcp = true});
    TCase *tests = server_case(suite, "names");
    tcase_add_test(tests, a_name_outlives_its_connection);
    tcase_add_test(tests, the_list_is_sorted_and_describes_each_matrix);
    tcase_add_test(tests, a_taken_name_takes_only_the_same_content);
    tcase_add_loop_test(tests, many_connections_may_upload_one_matrix_at_once, 0, 5);
    tcase_add_loop_test(tests, one_of_many_different_matrices_wins_a_name, 0, 5);
    tcase_add_test(tests, a_reader_keeps_its_value_when_the_name_moves);
    tcase_add_test(tests, a_product_may_replace_its_own_factor);
    tcase_add_test(tests, temporary_names_are_fresh_and_expire);
    tcase_add_test(tests, names_are_removed_all_or_none);
    tcase_add_test(tests, a_name_is_plain_text_of_bounded_length);
    tcase_add_test(tests, a_handle_works_on_another_connection_while_it_is_held);
    tcase_add_test(tests, a_released_matrix_is_gone);
    tcase_add_loop_test(tests, owners_see_nothing_of_each_other, 0, 2);
    return suite;
}
