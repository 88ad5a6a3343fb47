// From an entry of a matrix back to its line, by reading the file again.
#include "client_lib/files/fields.h"
#include "client_lib/files/mtx.h"
#include "client_lib/files/triangle.h"

typedef struct Search {
    int64_t entry, line;
} Search;

static void search_block(void *context, const Block *block, Fault *fault) {
    (void)fault;
    Search *search = context;
    int64_t ahead = search->entry - block->first_entry, line = block->first_line;
    if (ahead < 0 || ahead >= block->entries)
        return;
    for (const char *text = block->begin; !is_entry(text) || ahead--; text = next_line(text))
        line++;
    search->line = line;
}

int64_t mtx_line_of_entry(Text *text, int64_t entry, int threads) {
    Fault fault = {0};
    MtxHeader header;
    if (mtx_read_header(text, &header, &fault))
        return 0;
    if (header.is_array && header.symmetry) {
        int64_t n = header.rows;
        entry = entry < n * n ? triangle_position(n, header.symmetry, entry % n, entry / n) : -1;
    }
    Search search = {entry, 0};
    text_scan(text, &(Scanner){.parse = search_block, .context = &search, .threads = threads},
              &fault);
    return search.line;
}
