// Reads text as blocks of whole lines: a line at a time for a header, then in parallel.
//
// Each thread reads a block into a buffer that stays in its cache, and counts the lines. In its
// turn it adds them to the count so far, which tells it where its entries go; then it parses them.
// So a file is read once, and only a stream is read by one thread at a time.
#ifndef FILES_TEXT_H
#define FILES_TEXT_H

#include "client_lib/files/source.h"

enum {
    TEXT_BLOCK_BYTES = 256 << 10,
    TEXT_LINE_MAX = 1 << 20,
    TEXT_STEP_BYTES = 4 << 10, // read at a time in search of a line's end
    TEXT_PADDING = 32,         // bytes after a block that a parser may load
};

// Every line of a block has a line end. An entry is a line that has a field.
typedef struct Block {
    const char *begin, *end;
    int64_t lines, entries;
    int64_t first_line;  // from 1
    int64_t first_entry; // from 0
    bool is_last;
    bool is_cut; // the line after these is too long
} Block;

typedef struct Text {
    const Source *source;
    char *buffer;    // of `unread`
    Block unread;    // what text_next_line has left of its block
    int64_t blocks;  // loaded by text_next_line
    int64_t lines;   // read so far
    int64_t entries; // scanned so far

    // Of a stream: the bytes read, and the last of them, which belong to the next block.
    int64_t offset;
    size_t carried;
    char carry[TEXT_STEP_BYTES + 1];
} Text;

// Skips a UTF-8 byte-order mark. Call text_close whether or not this fails.
sp_status text_open(Text *text, const Source *source, Fault *fault);
void text_close(Text *text);

// The next line, valid until the next call; text->lines is its number. NULL at the end, or on a
// failure.
const char *text_next_line(Text *text, Fault *fault);

typedef struct Scanner {
    // Optional. Runs for one block at a time, in order. `forecast` is a generous guess at the
    // entries of the whole file, from the blocks before and the file's size.
    void (*prepare)(void *context, const Block *block, int64_t forecast, Fault *fault);
    // Runs for many blocks at once: for each that `prepare` did not fail.
    void (*parse)(void *context, const Block *block, Fault *fault);
    void *context;
    int threads;
} Scanner;

// Passes the rest of the text to a scanner. Gives the first failure in the file's order.
sp_status text_scan(Text *text, const Scanner *scanner, Fault *fault);

#endif
