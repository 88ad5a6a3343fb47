#include "proto/frame.h"

#include <inttypes.h>
#include <string.h>

static const FrameHeader blank = {.magic = {'S', 'P', 'S', 'V'}, .version = FRAME_VERSION};

size_t frame_size(const ProtobufCMessage *message) {
    return sizeof(FrameHeader) + protobuf_c_message_get_packed_size(message);
}

void frame_pack(const ProtobufCMessage *message, uint64_t payload_bytes, uint8_t *out) {
    FrameHeader header = blank;
    header.message_bytes = protobuf_c_message_pack(message, out + sizeof header);
    header.payload_bytes = payload_bytes;
    memcpy(out, &header, sizeof header);
}

sp_status frame_check(const FrameHeader *header, uint64_t max_message_bytes, Error *error) {
    if (memcmp(header->magic, blank.magic, sizeof blank.magic) != 0)
        return error_set(error, SP_ERROR_PROTOCOL,
                         "not an spserver frame: it must start with SPSV");
    if (header->version != FRAME_VERSION)
        return error_set(error, SP_ERROR_PROTOCOL,
                         "the frame has protocol version %" PRIu32
                         ", and only version %d is understood",
                         header->version, FRAME_VERSION);
    if (header->message_bytes > max_message_bytes)
        return error_set(error, SP_ERROR_LIMIT,
                         "the frame's message has %" PRIu64 " bytes, and the limit is %" PRIu64,
                         header->message_bytes, max_message_bytes);
    if (header->payload_bytes > PAYLOAD_MAX_BYTES)
        return error_set(error, SP_ERROR_LIMIT,
                         "the frame's arrays have %" PRIu64 " bytes, and the limit is %" PRIu64,
                         header->payload_bytes, PAYLOAD_MAX_BYTES);
    return SP_OK;
}
