// Frames that are malformed, or that arrive in pieces.
#include <string.h>
#include <unistd.h>

#include "tests/server/wire/raw.h"

// After a bad header or hello, nothing tells where the next frame starts.
static void assert_fatal(int raw, const Frame *frame, sp_status status) {
    raw_write(raw, frame->bytes, frame->size);
    assert_reply(raw, 0, status);
    assert_closed(raw);
}

static Frame frame_of_garbage(void) {
    enum { LENGTH = 16 };
    Frame frame = frame_of_hello(NULL);
    memset(frame.bytes + frame.size, 0xff, LENGTH);
    frame.header.message_bytes = LENGTH;
    frame.size += LENGTH;
    return frame;
}

START_TEST(a_bad_header_ends_the_connection) {
    const char *token = _i & 1 ? FIRST_TOKEN : NULL;
    bool greeted = _i & 2;
    int (*open_socket)(const char *) = greeted ? raw_greet : raw_connect;
    const Frame good = frame_of_hello(NULL);

    Frame frame = good;
    memcpy(frame.header.magic, "GET ", sizeof frame.header.magic);
    assert_fatal(open_socket(token), &frame, SP_ERROR_PROTOCOL);
    frame = good;
    frame.header.version++;
    assert_fatal(open_socket(token), &frame, SP_ERROR_PROTOCOL);
    frame = good;
    frame.header.message_bytes = (greeted ? REQUEST_MAX_BYTES : HELLO_MAX_BYTES) + 1;
    assert_fatal(open_socket(token), &frame, SP_ERROR_LIMIT);
    frame.header.message_bytes = UINT64_MAX;
    assert_fatal(open_socket(token), &frame, SP_ERROR_LIMIT);
    frame = good;
    frame.header.payload_bytes = PAYLOAD_MAX_BYTES + 1;
    assert_fatal(open_socket(token), &frame, SP_ERROR_LIMIT);
}
END_TEST

START_TEST(a_bad_hello_ends_the_connection) {
    Frame frame = frame_of_garbage();
    assert_fatal(raw_connect(NULL), &frame, SP_ERROR_PROTOCOL);
    frame = frame_of_hello(NULL);
    frame.header.payload_bytes = 1;
    frame.size++;
    assert_fatal(raw_connect(NULL), &frame, SP_ERROR_PROTOCOL);
    frame = frame_of_hello(NULL);
    assert_fatal(raw_connect(FIRST_TOKEN), &frame, SP_ERROR_DENIED);
}
END_TEST

START_TEST(a_garbage_message_is_refused_and_its_payload_skipped) {
    int raw = raw_greet(NULL);
    Frame frame = frame_of_garbage();
    frame.header.payload_bytes = 100;
    raw_write(raw, frame.bytes, frame.size + 100);
    assert_reply(raw, 0, SP_ERROR_PROTOCOL);
    assert_serves(raw);
    close(raw);
}
END_TEST

START_TEST(the_payload_must_be_as_long_as_the_layouts_say) {
    static const size_t lengths[] = {0, 75, 77, 1000};
    int raw = raw_greet(NULL);
    Draft draft;
    draft_start(&draft, 1);
    draft_upload(&draft, SAMPLE)->name = bytes_of("A");
    ck_assert_uint_eq(draft.payload_bytes, 76);
    for (int i = 0; i < COUNT_OF(lengths); i++) {
        draft.payload_bytes = lengths[i];
        raw_send(raw, &draft);
        assert_reply(raw, 1, SP_ERROR_PROTOCOL);
    }
    ck_assert_uint_eq(report().names, 0);
    assert_serves(raw);
    close(raw);
}
END_TEST

// A round trip on another connection lets the server read the first piece by itself.
START_TEST(frames_may_be_split_at_any_byte) {
    Draft draft;
    draft_start(&draft, 1);
    draft_upload(&draft, SAMPLE)->name = bytes_of("A");
    draft_upload(&draft, "7 8")->name = bytes_of("B");
    Frame both = frame_of_hello(NULL), request = frame_of_draft(&draft);
    memcpy(both.bytes + both.size, request.bytes, request.size);
    both.size += request.size;
    for (size_t split = 1; split < both.size; split++) {
        int raw = raw_connect(NULL);
        raw_write(raw, both.bytes, split);
        report();
        raw_write(raw, both.bytes + split, both.size - split);
        assert_reply(raw, 0, SP_OK);
        assert_reply(raw, 1, SP_OK);
        close(raw);
    }
    assert_text(sp_by_name("A"), SAMPLE);
    assert_text(sp_by_name("B"), "7 8");
}
END_TEST

// The header stays right, so each frame has one reply. A token's owner cannot stop the server.
START_TEST(mutated_requests_are_each_answered) {
    Draft draft;
    draft_start(&draft, 1);
    draft_upload(&draft, SAMPLE)->slot = 1;
    draft_multiply(&draft, SLOT(1), sp_adjoint(SLOT(1)))->slot = 2;
    draft_multiply(&draft, SLOT(2), SLOT(1))->name = bytes_of("C");
    draft_download(&draft, sp_transposed(SLOT(2)));
    draft_step(&draft, WIRE__STEP__OPERATION_REMOVE, 1, &(sp_matrix){.name = "C"});
    draft_release(&draft, 1);
    draft_release(&draft, 2);
    const Frame valid = frame_of_draft(&draft);

    Random random = {_i};
    int refused = 0, trials = 300;
    for (int trial = 0; trial < trials; trial++) {
        Frame frame = valid;
        uint8_t *body = frame.bytes + sizeof frame.header;
        for (int64_t changes = random_size(&random, 4); changes > 0; changes--) {
            int64_t place = random_below(&random, (int64_t)(frame.size - sizeof frame.header));
            body[place] ^= random_size(&random, UINT8_MAX);
        }
        int raw = raw_greet(FIRST_TOKEN);
        raw_write(raw, frame.bytes, frame.size);
        Answer answer = raw_receive(raw);
        refused += answer.reply->error != NULL;
        ck_assert(!answer.reply->error ||
                  answer.reply->error->status != WIRE__STATUS__ERROR_DEVICE);
        answer_free(&answer);
        assert_serves(raw);
        close(raw);
    }
    ck_assert(refused > 0 && refused < trials);
    sp_connection *owner = connect_to(&server, FIRST_TOKEN);
    remove_all_names(owner);
    sp_disconnect(owner);
}
END_TEST

void add_frame_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_bad_header_ends_the_connection, 0, 4);
    tcase_add_test(tests, a_bad_hello_ends_the_connection);
    tcase_add_test(tests, a_garbage_message_is_refused_and_its_payload_skipped);
    tcase_add_test(tests, the_payload_must_be_as_long_as_the_layouts_say);
    tcase_add_test(tests, frames_may_be_split_at_any_byte);
    tcase_add_loop_test(tests, mutated_requests_are_each_answered, 0, 4);
}
