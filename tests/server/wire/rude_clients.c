// Clients that stall or vanish. Others are served meanwhile, and nothing of theirs is left.
#include <unistd.h>

#include "tests/server/wire/raw.h"

enum { SIDE = 1500 }; // of a matrix that is far larger than a socket's buffers

static void assert_others_are_served(void) {
    int other = raw_greet(NULL);
    assert_serves(other);
    close(other);
}

static void vanish(int raw) {
    close(raw);
    for (Patience patience = {0}; report().connections != 1;)
        ck_assert_msg(keep_waiting(&patience), "the server still counts a closed connection");
}

START_TEST(vanishing_in_the_middle_of_an_upload) {
    Draft draft;
    draft_start(&draft, 1);
    Wire__Step *step = draft_upload(&draft, "1");
    step->name = bytes_of("A");
    step->upload->layout->format = WIRE__FORMAT__DENSE;
    step->upload->layout->rows = step->upload->layout->cols = SIDE;
    draft.payload_bytes = 0;
    Frame frame = frame_of_draft(&draft);
    size_t whole = frame.header.payload_bytes = sizeof(double) * SIDE * SIDE;
    const size_t sent[] = {0, 1, whole / 2, whole - 1};

    void *zeros = allocate(whole, 1);
    for (int i = 0; i < COUNT_OF(sent); i++) {
        int raw = raw_greet(_i ? FIRST_TOKEN : NULL);
        raw_write(raw, frame.bytes, frame.size);
        raw_write(raw, zeros, sent[i]);
        assert_others_are_served();
        vanish(raw);
        await_stored_bytes(0);
    }
    free(zeros);
    ck_assert_uint_eq(report().names, 0);
}
END_TEST

START_TEST(vanishing_at_any_byte_of_a_request) {
    Draft draft;
    draft_start(&draft, 1);
    draft_upload(&draft, SAMPLE)->name = bytes_of("A");
    Frame frame = frame_of_draft(&draft);
    for (size_t sent = 0; sent < frame.size; sent++) {
        int raw = raw_greet(NULL);
        raw_write(raw, frame.bytes, sent);
        vanish(raw);
    }
    ck_assert_uint_eq(report().names, 0);
}
END_TEST

// It asks for one large reply or for many, and reads only the start of the first.
START_TEST(vanishing_with_replies_unread) {
    upload_ones(SIDE, SIDE, SP_F64, "A");
    uint64_t before = stored_bytes();
    int raw = raw_greet(NULL);
    Draft draft;
    draft_start(&draft, 1);
    draft_download(&draft, sp_by_name("A"));
    for (int i = 0; i < (_i ? 100 : 1); i++)
        raw_send(raw, &draft);
    char start[1000];
    ck_assert_int_eq(recv(raw, start, sizeof start, MSG_WAITALL), sizeof start);

    assert_others_are_served();
    assert_full_of(sp_by_name("A"), SIDE, SIDE, 1);
    vanish(raw);
    await_stored_bytes(before);
}
END_TEST

START_TEST(vanishing_during_a_product) {
    upload_ones(300, 300, SP_F64, "A");
    uint64_t before = stored_bytes();
    int raw = raw_greet(NULL);
    Draft draft;
    draft_start(&draft, 1);
    draft_multiply(&draft, sp_by_name("A"), sp_by_name("A"))->slot = 1;
    draft_multiply(&draft, SLOT(1), SLOT(1))->slot = 2;
    raw_send(raw, &draft);
    vanish(raw);
    await_stored_bytes(before);
}
END_TEST

void add_rude_client_tests(TCase *tests) {
    tcase_add_loop_test(tests, vanishing_in_the_middle_of_an_upload, 0, 2);
    tcase_add_test(tests, vanishing_at_any_byte_of_a_request);
    tcase_add_loop_test(tests, vanishing_with_replies_unread, 0, 2);
    tcase_add_test(tests, vanishing_during_a_product);
}
