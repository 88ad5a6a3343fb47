#include "tests/server/wire/raw.h"

#include <errno.h>
#include <unistd.h>

int raw_connect(const char *token) {
    Address address;
    Error error = {0};
    ck_assert(!address_parse(token ? server.tcp_address : server.address, &address, &error));
    int raw = socket(address.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    ck_assert_int_eq(connect(raw, &address.any, address.length), 0);
    return raw;
}

int raw_greet(const char *token) {
    int raw = raw_connect(token);
    Frame hello = frame_of_hello(token);
    raw_write(raw, hello.bytes, hello.size);
    assert_reply(raw, 0, SP_OK);
    return raw;
}

void raw_write(int socket, const void *bytes, size_t count) {
    ck_assert_int_eq(send(socket, bytes, count, MSG_NOSIGNAL), count);
}

void raw_send(int socket, const Draft *draft) {
    Frame frame = frame_of_draft(draft);
    raw_write(socket, frame.bytes, frame.size);
}

static void read_all(int socket, void *bytes, size_t count) {
    ck_assert_msg(count == 0 || recv(socket, bytes, count, MSG_WAITALL) == (ssize_t)count,
                  "the server closed before the end of its reply");
}

Answer raw_receive(int socket) {
    Answer answer;
    Error error = {0};
    read_all(socket, &answer.header, sizeof answer.header);
    ck_assert_msg(!frame_check(&answer.header, REPLY_MAX_BYTES, &error), "%s", error.message);
    uint8_t *message = allocate(answer.header.message_bytes, 1);
    read_all(socket, message, answer.header.message_bytes);
    answer.reply = wire__reply__unpack(NULL, answer.header.message_bytes, message);
    free(message);
    ck_assert_ptr_nonnull(answer.reply);
    answer.payload = allocate(answer.header.payload_bytes, 1);
    read_all(socket, answer.payload, answer.header.payload_bytes);
    return answer;
}

void answer_free(Answer *answer) {
    wire__reply__free_unpacked(answer->reply, NULL);
    free(answer->payload);
}

uint32_t assert_reply(int socket, uint64_t id, sp_status status) {
    Answer answer = raw_receive(socket);
    const Wire__Error *error = answer.reply->error;
    sp_status found = error ? (sp_status)error->status : SP_OK;
    ck_assert_msg(found == status, "request %d gave %s \"%s\", not %s", (int)id,
                  sp_status_name(found), error ? error->message : "", sp_status_name(status));
    ck_assert_uint_eq(answer.reply->id, id);
    ck_assert(!error ||
              (*error->message && !answer.reply->n_results && !answer.header.payload_bytes));
    uint32_t step = error ? error->step : 0;
    answer_free(&answer);
    return step;
}

// Closing with bytes still unread resets the connection.
void assert_closed(int socket) {
    char byte;
    ssize_t count = recv(socket, &byte, 1, 0);
    ck_assert(count == 0 || (count < 0 && errno == ECONNRESET));
    close(socket);
}

void assert_serves(int socket) {
    enum { ID = 999, FACTOR = 998, PRODUCT = 999 };
    Draft draft, square;
    draft_start(&draft, ID);
    draft_upload(&draft, SAMPLE)->slot = FACTOR;
    draft_multiply(&draft, SLOT(FACTOR), SLOT(FACTOR))->slot = PRODUCT;
    draft_download(&draft, SLOT(PRODUCT));
    draft_release(&draft, FACTOR);
    draft_release(&draft, PRODUCT);
    raw_send(socket, &draft);

    draft_start(&square, 0);
    draft_upload(&square, SAMPLE_SQUARED);
    Answer answer = raw_receive(socket);
    ck_assert_msg(!answer.reply->error, "%s", answer.reply->error->message);
    ck_assert(answer.reply->id == ID && answer.reply->n_results == 3);
    ck_assert_uint_eq(answer.header.payload_bytes, square.payload_bytes);
    ck_assert_mem_eq(answer.payload, square.payload, square.payload_bytes);
    answer_free(&answer);
}
