#include "client_lib/files/text.h"

#include <stdlib.h>
#include <string.h>

#include "client_lib/files/fields.h"
#include "client_lib/files/parallel.h"

enum {
    BUFFER_BYTES = TEXT_BLOCK_BYTES + TEXT_LINE_MAX + 2 * TEXT_STEP_BYTES + TEXT_PADDING,
    FILLER = '~',       // pads a block: no digit, blank or line end
    STREAM_THREADS = 4, // enough to keep up with the one that reads
};

// Loading. Block i ends with the line that holds byte (i + 1) * TEXT_BLOCK_BYTES of a file, so any
// thread can find it. A block of a stream starts where the one before ended.

typedef struct Window {
    const Source *source;
    int64_t offset; // of the byte after `end`
    char *end;
    bool at_eof;
} Window;

static void widen(Window *window, size_t bytes, Fault *fault) {
    size_t got = source_read(window->source, window->offset, window->end, bytes, fault);
    window->offset += (int64_t)got;
    window->end += got;
    window->at_eof = got < bytes;
}

static char *find_line_end(char *text, const char *limit) {
    while (text < limit && !is_line_end(*text))
        text++;
    return text;
}

// Reads on until the line at `text` has ended, or is too long. Gives where the search stopped.
static char *complete_line(Window *window, char *text, Fault *fault) {
    const char *limit = text + TEXT_LINE_MAX;
    // One byte more tells CR from CRLF.
    while ((text = find_line_end(text, window->end)) + 1 >= window->end && text <= limit &&
           !window->at_eof)
        widen(window, TEXT_STEP_BYTES, fault);
    memset(window->end, FILLER, TEXT_PADDING);
    return text;
}

static char *line_start(const char *begin, char *text) {
    while (text > begin && !is_line_end(text[-1]))
        text--;
    return text;
}

// Ends the block with the line that holds `mark`, and gives that end.
static char *end_block(Block *block, Window *window, char *mark, Fault *fault) {
    char *stop = complete_line(window, mark, fault), *start = line_start(block->begin, mark);
    block->is_cut = stop - start > TEXT_LINE_MAX;
    char *end = block->is_cut ? start : stop < window->end ? (char *)next_line(stop) : stop;
    block->is_last = window->at_eof && end == window->end;
    return end;
}

static void seal(Block *block, char *end) {
    if (end > block->begin && !is_line_end(end[-1]))
        *end++ = '\n';
    memset(end, FILLER, TEXT_PADDING);
    block->end = end;
}

static char *read_up_to_mark(Window *window, char *buffer, Fault *fault) {
    char *mark = buffer + TEXT_BLOCK_BYTES;
    widen(window, mark + TEXT_STEP_BYTES - window->end, fault);
    return mark < window->end ? mark : window->end;
}

static Block load_from_file(const Source *source, int64_t index, char *buffer, Fault *fault) {
    Window window = {.source = source, .offset = index * TEXT_BLOCK_BYTES, .end = buffer};
    char *mark = read_up_to_mark(&window, buffer, fault);
    Block block = {.begin = buffer, .end = buffer, .is_last = mark == window.end};
    if (index > 0) {
        const char *stop = find_line_end(buffer, mark);
        if (stop == mark) // all of this is one line, of an earlier block
            return block;
        *window.end = FILLER;
        block.begin = next_line(stop);
    }
    seal(&block, end_block(&block, &window, mark, fault));
    return block;
}

static Block load_from_stream(Text *text, char *buffer, Fault *fault) {
    Window window = {.source = text->source,
                     .offset = text->offset,
                     .end = mempcpy(buffer, text->carry, text->carried)};
    Block block = {.begin = buffer};
    char *end = end_block(&block, &window, read_up_to_mark(&window, buffer, fault), fault);
    text->offset = window.offset;
    text->carried = block.is_cut ? 0 : window.end - end;
    memcpy(text->carry, end, text->carried);
    seal(&block, end);
    return block;
}

static Block load(Text *text, int64_t index, char *buffer, Fault *fault) {
    return source_is_stream(text->source) ? load_from_stream(text, buffer, fault)
                                          : load_from_file(text->source, index, buffer, fault);
}

static void refuse_long_line(int64_t line, Fault *fault) {
    fault_set(fault_on_line(fault, line), SP_ERROR_LIMIT,
              "the line is longer than the limit of %d MiB", TEXT_LINE_MAX >> 20);
}

// A line at a time

sp_status text_open(Text *text, const Source *source, Fault *fault) {
    static const char mark[] = {'\xef', '\xbb', '\xbf'};
    *text = (Text){.source = source, .buffer = malloc(BUFFER_BYTES)};
    if (!text->buffer)
        return fault_no_memory(fault, BUFFER_BYTES);
    text->unread = load(text, text->blocks++, text->buffer, fault);
    if (!memcmp(text->unread.begin, mark, sizeof mark))
        text->unread.begin += sizeof mark;
    return fault->error.status;
}

void text_close(Text *text) {
    free(text->buffer);
}

const char *text_next_line(Text *text, Fault *fault) {
    Block *unread = &text->unread;
    while (unread->begin == unread->end) {
        if (unread->is_cut)
            refuse_long_line(text->lines + 1, fault);
        if (unread->is_last || fault->error.status)
            return NULL;
        *unread = load(text, text->blocks++, text->buffer, fault);
    }
    const char *line = unread->begin;
    unread->begin = next_line(line);
    text->lines++;
    return fault->error.status ? NULL : line;
}

// In parallel

typedef uint8_t Bytes __attribute__((vector_size(16)));

// Counts the lines, 16 bytes at a time. Tells whether all but the first surely hold an entry.
static bool count_plain_lines(Block *block) {
    bool plain = true;
    for (const char *text = block->begin; text < block->end;) {
        Bytes counts = {0}, doubts = {0};
        for (int step = 0; step < UINT8_MAX && text < block->end; step++, text += sizeof(Bytes)) {
            Bytes here, after;
            memcpy(&here, text, sizeof here);
            memcpy(&after, text + 1, sizeof after);
            Bytes ends = (Bytes)((here == '\n') | ((here == '\r') & (after != '\n')));
            counts -= ends;
            doubts |= ends & (Bytes)(after <= (uint8_t)COMMENT);
        }
        for (size_t lane = 0; lane < sizeof counts; lane++) {
            block->lines += counts[lane];
            plain &= !doubts[lane];
        }
    }
    return plain;
}

static void count_entries(Block *block) {
    if (count_plain_lines(block) && !ends_field(*block->begin)) {
        block->entries = block->lines;
        return;
    }
    for (const char *line = block->begin; line < block->end; line = next_line(line))
        block->entries += is_entry(line);
}

typedef struct Scan {
    Text *text;
    const Scanner *scanner;
} Scan;

static int64_t forecast_entries(const Text *text, int64_t index) {
    int64_t blocks = tasks_for(text->source->size, TEXT_BLOCK_BYTES);
    return index ? text->entries / index * (blocks + blocks / 4) : 0;
}

// Gives a block its place after those before it. Tells whether to parse it.
static bool place(const Scan *scan, Block *block, int64_t index, Fault *fault) {
    Text *text = scan->text;
    if (fault->error.status)
        return false;
    block->first_line = text->lines + 1;
    block->first_entry = text->entries;
    if (scan->scanner->prepare)
        scan->scanner->prepare(scan->scanner->context, block, forecast_entries(text, index), fault);
    text->lines += block->lines;
    text->entries += block->entries;
    return !fault->error.status;
}

static void parse(const Scan *scan, const Block *block, Fault *fault) {
    scan->scanner->parse(scan->scanner->context, block, fault);
    if (block->is_cut)
        refuse_long_line(block->first_line + block->lines, fault);
}

static void scan_block(void *context, const Task *task) {
    const Scan *scan = context;
    Text *text = scan->text;
    int64_t index = text->blocks + task->index;
    bool loads_in_turn = source_is_stream(text->source);
    if (loads_in_turn && !task_begin_turn(task))
        return;
    Block block = load(text, index, task->scratch, task->fault);
    count_entries(&block);
    if (!loads_in_turn && !task_begin_turn(task))
        return;
    bool placed = place(scan, &block, index, task->fault);
    if (block.is_last || block.is_cut)
        task_make_last(task);
    task_end_turn(task);
    if (placed)
        parse(scan, &block, task->fault);
}

sp_status text_scan(Text *text, const Scanner *scanner, Fault *fault) {
    Scan scan = {text, scanner};
    Block *first = &text->unread;
    count_entries(first);
    if (place(&scan, first, 0, fault))
        parse(&scan, first, fault);
    if (first->is_last || fault->error.status)
        return fault->error.status;

    Loop loop = {.run = scan_block,
                 .context = &scan,
                 .count = tasks_for(text->source->size, TEXT_BLOCK_BYTES) - text->blocks,
                 .threads = scanner->threads,
                 .scratch_bytes = BUFFER_BYTES};
    if (source_is_stream(text->source)) {
        loop.count = INT64_MAX;
        loop.threads = loop.threads < STREAM_THREADS ? loop.threads : STREAM_THREADS;
    }
    return parallel_for(&loop, fault);
}
