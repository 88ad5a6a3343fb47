// Cuts a stream of bytes into parcels: a frame's message, then pieces of its arrays.
// It is fed bytes and knows no socket.
#ifndef NET_FRAMER_H
#define NET_FRAMER_H

#include "server/sched/parcel.h"

typedef struct Framer {
    ParcelPool *pool;
    uint64_t max_message_bytes;
    FrameHeader header;
    Parcel *parcel;        // being filled; NULL while the header is
    size_t filled;         // of the one or the other
    uint64_t payload_left; // not yet in any parcel
} Framer;

// Where the next bytes belong. Reading straight into that place saves a copy.
uint8_t *framer_space(Framer *framer, size_t *size);

// Takes note of `count` bytes put there. Gives a parcel if that completes one.
Parcel *framer_advance(Framer *framer, size_t count, Error *error);

void framer_clear(Framer *framer);

#endif
