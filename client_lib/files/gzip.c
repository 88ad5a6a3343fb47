#include "client_lib/files/gzip.h"

#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "client_lib/files/io.h"

enum {
    GZIP_WINDOW = MAX_WBITS + 16, // zlib's way to ask for a gzip header and checksum
    GZIP_FRAMING_BYTES = 18,
    MEMORY_LEVEL = 8, // zlib's default
};

struct GzipReader {
    int fd;
    z_stream stream;
    bool in_member;
    uint64_t bytes_in, bytes_out;
    Bytef input[1 << 16];
};

bool gzip_has_magic(const char *head, size_t size) {
    return size >= 2 && !memcmp(head, "\x1f\x8b", 2);
}

GzipReader *gzip_open(int fd, const char *head, size_t size, Fault *fault) {
    GzipReader *reader = calloc(1, sizeof *reader);
    if (!reader || inflateInit2(&reader->stream, GZIP_WINDOW) != Z_OK) {
        free(reader);
        fault_no_memory(fault, sizeof *reader);
        return NULL;
    }
    reader->fd = fd;
    reader->stream.next_in = memcpy(reader->input, head, size);
    reader->stream.avail_in = size;
    return reader;
}

void gzip_close(GzipReader *reader) {
    if (reader)
        inflateEnd(&reader->stream);
    free(reader);
}

static bool has_input(GzipReader *reader, Fault *fault) {
    z_stream *stream = &reader->stream;
    if (!stream->avail_in) {
        stream->next_in = reader->input;
        stream->avail_in =
            io_read(reader->fd, IO_IN_SEQUENCE, reader->input, sizeof reader->input, fault);
    }
    return stream->avail_in;
}

static void inflate_some(GzipReader *reader, Fault *fault) {
    z_stream *stream = &reader->stream;
    uInt had_in = stream->avail_in, had_out = stream->avail_out;
    int result = inflate(stream, Z_NO_FLUSH);
    reader->bytes_in += had_in - stream->avail_in;
    reader->bytes_out += had_out - stream->avail_out;
    reader->in_member = result != Z_STREAM_END;

    if (result == Z_STREAM_END)
        inflateReset(stream);
    else if (result != Z_OK)
        fault_set(fault, SP_ERROR_FILE, "the gzip data is damaged (%s)",
                  stream->msg ? stream->msg : zError(result));
    if (reader->bytes_out >
        ((uint64_t)GZIP_ALLOWANCE_MIB << 20) + GZIP_RATIO_MAX * reader->bytes_in)
        fault_set(fault, SP_ERROR_LIMIT,
                  "the gzip data expands past the limit of %d MiB plus %d times its size; "
                  "if you trust it, decompress it first",
                  GZIP_ALLOWANCE_MIB, GZIP_RATIO_MAX);
}

size_t gzip_read(GzipReader *reader, char *buffer, size_t size, Fault *fault) {
    z_stream *stream = &reader->stream;
    stream->next_out = (Bytef *)buffer;
    stream->avail_out = size;
    while (stream->avail_out && !fault->error.status && has_input(reader, fault)) {
        if (reader->in_member || *stream->next_in) {
            inflate_some(reader, fault);
        } else { // zeros may pad a member to a whole block
            stream->next_in++;
            stream->avail_in--;
        }
    }
    if (stream->avail_out && reader->in_member)
        fault_set(fault, SP_ERROR_FILE, "the gzip data ends early: the file is truncated");
    return size - stream->avail_out;
}

size_t gzip_bound(size_t size) {
    return compressBound(size) + GZIP_FRAMING_BYTES;
}

// Digits hold few long matches, so the fastest level gives up little size.
size_t gzip_compress(const char *data, size_t size, char *out, Fault *fault) {
    z_stream stream = {.next_in = (const Bytef *)data,
                       .avail_in = size,
                       .next_out = (Bytef *)out,
                       .avail_out = gzip_bound(size)};
    int result = deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                              Z_DEFAULT_STRATEGY);
    if (result == Z_OK)
        result = deflate(&stream, Z_FINISH);
    if (result != Z_STREAM_END)
        fault_set(fault, SP_ERROR_MEMORY, "cannot compress: %s", zError(result));
    deflateEnd(&stream);
    return stream.total_out;
}
