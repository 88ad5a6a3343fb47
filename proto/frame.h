// A frame is this header, a protobuf message, then the raw arrays that the message describes.
#ifndef PROTO_FRAME_H
#define PROTO_FRAME_H

#include <protobuf-c/protobuf-c.h>
#include <stdint.h>

#include "proto/error.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the wire is little-endian");

enum {
    FRAME_VERSION = 1,
    HELLO_MAX_BYTES = 1 << 10,
    REQUEST_MAX_BYTES = 1 << 20,
    REPLY_MAX_BYTES = 1 << 28,
    REQUEST_MAX_STEPS = 4096,
};
#define PAYLOAD_MAX_BYTES (UINT64_C(1) << 44)

typedef struct FrameHeader {
    char magic[4];
    uint32_t version;
    uint64_t message_bytes;
    uint64_t payload_bytes;
} FrameHeader;

// The bytes that frame_pack writes for a message.
size_t frame_size(const ProtobufCMessage *message);

// Writes the header and the message. The caller sends the payload after them.
void frame_pack(const ProtobufCMessage *message, uint64_t payload_bytes, uint8_t *out);

sp_status frame_check(const FrameHeader *header, uint64_t max_message_bytes, Error *error);

#endif
