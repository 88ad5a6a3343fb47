#include "server/net/framer.h"

uint8_t *framer_space(Framer *framer, size_t *size) {
    *size = (framer->parcel ? framer->parcel->size : sizeof framer->header) - framer->filled;
    return (framer->parcel ? framer->parcel->bytes : (uint8_t *)&framer->header) + framer->filled;
}

static void begin_parcel(Framer *framer, ParcelPool *pool, ParcelKind kind, size_t size,
                         Error *error) {
    if (!(framer->parcel = parcel_new(pool, kind, size)))
        error_no_host_memory(error);
}

Parcel *framer_advance(Framer *framer, size_t count, Error *error) {
    framer->filled += count;
    if (!framer->parcel && framer->filled == sizeof framer->header) {
        if (frame_check(&framer->header, framer->max_message_bytes, error))
            return NULL;
        framer->filled = 0;
        begin_parcel(framer, NULL, PARCEL_REQUEST, framer->header.message_bytes, error);
        if (framer->parcel)
            framer->parcel->payload_bytes = framer->payload_left = framer->header.payload_bytes;
    }
    Parcel *parcel = framer->parcel;
    if (!parcel || framer->filled < parcel->size)
        return NULL;

    framer->parcel = NULL;
    framer->filled = 0;
    size_t piece = framer->payload_left < PARCEL_MAX_DATA ? framer->payload_left : PARCEL_MAX_DATA;
    framer->payload_left -= piece;
    if (piece)
        begin_parcel(framer, framer->pool, PARCEL_DATA, piece, error);
    return parcel;
}

void framer_clear(Framer *framer) {
    parcel_free(framer->parcel);
    framer->parcel = NULL;
}
