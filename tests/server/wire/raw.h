// A client that writes its own frames, so that it can write wrong ones.
#ifndef TESTS_SERVER_WIRE_RAW_H
#define TESTS_SERVER_WIRE_RAW_H

#include "proto/frame.h"
#include "spserver.pb-c.h"
#include "tests/server/fixture.h"

// Each file adds the tests of one behaviour.
void add_frame_tests(TCase *tests);
void add_request_tests(TCase *tests);
void add_rude_client_tests(TCase *tests);

typedef struct Frame {
    union {
        FrameHeader header;
        uint8_t bytes[4096];
    };
    size_t size;
} Frame;

enum { DRAFT_STEPS_MAX = 8, DRAFT_OPERANDS_MAX = 3 };

// A request being built, with room for all that it points to. Operands are given as libspclient's.
typedef struct Draft {
    Wire__Request request;
    Wire__Step *steps[DRAFT_STEPS_MAX];
    struct DraftStep {
        Wire__Step step;
        Wire__Operand operands[DRAFT_OPERANDS_MAX], *operand_list[DRAFT_OPERANDS_MAX];
        Wire__Layout layout;
        union {
            Wire__Upload upload;
            Wire__Multiply multiply;
            ProtobufCMessage operation;
        };
    } storage[DRAFT_STEPS_MAX];
    uint64_t releases[DRAFT_STEPS_MAX];
    uint8_t payload[1024];
    size_t payload_bytes;
} Draft;

#define SLOT(number) ((sp_matrix){.slot = (number)})

void draft_start(Draft *draft, uint64_t id);
Wire__Step *draft_step(Draft *draft, Wire__Step__OperationCase operation, int count,
                       const sp_matrix *operands);
Wire__Step *draft_upload(Draft *draft, const char *text); // as CSR in f64
Wire__Step *draft_multiply(Draft *draft, sp_matrix a, sp_matrix b);
Wire__Step *draft_download(Draft *draft, sp_matrix matrix);
void draft_release(Draft *draft, uint64_t slot);

ProtobufCBinaryData bytes_of(const char *text);

Frame frame_of_draft(const Draft *draft);
Frame frame_of_hello(const char *token);

// Each connects to `server`: over TCP if there is a token, else over the Unix socket.
int raw_connect(const char *token);
int raw_greet(const char *token); // also says hello

void raw_write(int socket, const void *bytes, size_t count);
void raw_send(int socket, const Draft *draft);

typedef struct Answer {
    Wire__Reply *reply;
    FrameHeader header;
    uint8_t *payload;
} Answer;

Answer raw_receive(int socket);
void answer_free(Answer *answer);

// Reads a reply, which must have this id and this status. Gives the failed step's number.
uint32_t assert_reply(int socket, uint64_t id, sp_status status);

// The server must have sent all that it will, and closed.
void assert_closed(int socket);

// The connection must still serve a product.
void assert_serves(int socket);

#endif
