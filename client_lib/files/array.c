#include "client_lib/files/array.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client_lib/files/parallel.h"

typedef struct Pages {
    char *data;
    int64_t from, to; // the new bytes
    int64_t origin;   // the start of the huge page that holds `from`
    int64_t page;
} Pages;

// Threads that fault on one huge page each clear a copy of it, so here each has pages of its own.
static void touch_huge_page(void *context, const Task *task) {
    const Pages *pages = context;
    int64_t start = pages->origin + task->index * HUGE_PAGE;
    for (int64_t at = start; at < start + HUGE_PAGE && at < pages->to; at += pages->page)
        if (at >= pages->from)
            pages->data[at] = 0;
}

// Covers the allocator's whole mapping: one that advice has split, realloc can only copy.
static void ask_for_huge_pages(const Pages *pages) {
    size_t lead = (uintptr_t)pages->data % pages->page;
    madvise(pages->data - lead, lead + malloc_usable_size(pages->data), MADV_HUGEPAGE);
}

sp_status array_grow(Array *array, uint64_t bytes, int threads, Fault *fault) {
    if (bytes <= array->bytes)
        return SP_OK;
    char *data = bytes <= PTRDIFF_MAX ? realloc(array->data, bytes) : NULL;
    if (!data)
        return fault_no_memory(fault, bytes);
    Pages pages = {data, (int64_t)array->bytes, (int64_t)bytes, .page = sysconf(_SC_PAGESIZE)};
    *array = (Array){data, bytes};
    if (bytes < HUGE_PAGE)
        return SP_OK;

    ask_for_huge_pages(&pages);
    pages.origin = pages.from - (int64_t)((uintptr_t)(data + pages.from) % HUGE_PAGE);
    Loop loop = {.run = touch_huge_page,
                 .context = &pages,
                 .count = tasks_for(pages.to - pages.origin, HUGE_PAGE),
                 .threads = threads};
    return parallel_for(&loop, fault);
}
