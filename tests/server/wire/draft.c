#include <string.h>

#include "tests/server/wire/raw.h"

ProtobufCBinaryData bytes_of(const char *text) {
    return (ProtobufCBinaryData){text ? strlen(text) : 0, (uint8_t *)text};
}

void draft_start(Draft *draft, uint64_t id) {
    *draft = (Draft){.request = WIRE__REQUEST__INIT};
    draft->request.id = id;
    draft->request.steps = draft->steps;
    draft->request.release = draft->releases;
}

static Wire__Operand operand_of(sp_matrix matrix) {
    Wire__Operand operand = WIRE__OPERAND__INIT;
    operand.op = (Wire__Op)matrix.op;
    if (matrix.name) {
        operand.source_case = WIRE__OPERAND__SOURCE_NAME;
        operand.name = bytes_of(matrix.name);
    } else if (matrix.slot) {
        operand.source_case = WIRE__OPERAND__SOURCE_SLOT;
        operand.slot = matrix.slot;
    }
    return operand;
}

Wire__Step *draft_step(Draft *draft, Wire__Step__OperationCase operation, int count,
                       const sp_matrix *operands) {
    ck_assert(draft->request.n_steps < DRAFT_STEPS_MAX && count <= DRAFT_OPERANDS_MAX);
    struct DraftStep *room = &draft->storage[draft->request.n_steps];
    Wire__Step *step = draft->steps[draft->request.n_steps++] = &room->step;
    wire__step__init(step);
    for (int i = 0; i < count; i++) {
        room->operands[i] = operand_of(operands[i]);
        room->operand_list[i] = &room->operands[i];
    }
    step->n_operands = count;
    step->operands = room->operand_list;

    // The arms of a oneof share one pointer, so any arm can set it.
    const ProtobufCFieldDescriptor *field =
        protobuf_c_message_descriptor_get_field(&wire__step__descriptor, operation);
    protobuf_c_message_init(field->descriptor, &room->operation);
    step->operation_case = operation;
    step->upload = &room->upload;
    return step;
}

static void add_payload(Draft *draft, const void *bytes, size_t count) {
    ck_assert_uint_le(draft->payload_bytes + count, sizeof draft->payload);
    memcpy(draft->payload + draft->payload_bytes, bytes, count);
    draft->payload_bytes += count;
}

Wire__Step *draft_upload(Draft *draft, const char *text) {
    Reference matrix = matrix_of(text);
    sp_host_matrix host = reference_to_host(&matrix, form_of(SP_CSR, SP_F64));
    Wire__Step *step = draft_step(draft, WIRE__STEP__OPERATION_UPLOAD, 0, NULL);
    Wire__Layout *layout = step->upload->layout =
        &draft->storage[draft->request.n_steps - 1].layout;
    wire__layout__init(layout);
    layout->format = WIRE__FORMAT__CSR;
    layout->type = WIRE__TYPE__F64;
    layout->rows = host.rows;
    layout->cols = host.cols;
    layout->nnz = host.nnz;
    add_payload(draft, host.offsets, (host.rows + 1) * sizeof(int32_t));
    add_payload(draft, host.col_indices, host.nnz * sizeof(int32_t));
    add_payload(draft, host.values, host.nnz * sizeof(double));
    sp_host_free(&host);
    reference_free(&matrix);
    return step;
}

Wire__Step *draft_multiply(Draft *draft, sp_matrix a, sp_matrix b) {
    return draft_step(draft, WIRE__STEP__OPERATION_MULTIPLY, 2, (sp_matrix[]){a, b});
}

Wire__Step *draft_download(Draft *draft, sp_matrix matrix) {
    return draft_step(draft, WIRE__STEP__OPERATION_DOWNLOAD, 1, &matrix);
}

void draft_release(Draft *draft, uint64_t slot) {
    draft->releases[draft->request.n_release++] = slot;
}

static Frame frame_of(const ProtobufCMessage *message, const void *payload, size_t payload_bytes) {
    Frame frame = {.size = frame_size(message) + payload_bytes};
    ck_assert_uint_le(frame.size, sizeof frame.bytes);
    frame_pack(message, payload_bytes, frame.bytes);
    memcpy(frame.bytes + frame.size - payload_bytes, payload, payload_bytes);
    return frame;
}

Frame frame_of_draft(const Draft *draft) {
    return frame_of(&draft->request.base, draft->payload, draft->payload_bytes);
}

Frame frame_of_hello(const char *token) {
    Wire__Hello hello = WIRE__HELLO__INIT;
    hello.token = bytes_of(token);
    return frame_of(&hello.base, "", 0);
}
