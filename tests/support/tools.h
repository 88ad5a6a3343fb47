// Small things that every test and benchmark needs.
#ifndef TESTS_SUPPORT_TOOLS_H
#define TESTS_SUPPORT_TOOLS_H

#include <err.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

// Zeroed memory, or the end of the program.
static inline void *allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        err(EXIT_FAILURE, "cannot allocate %zu x %zu bytes", count, size);
    return memory;
}

// With every bit set, which is NaN in each type of value and -1 in each width of index.
static inline void *allocate_spoiled(size_t count, size_t size) {
    return memset(allocate(count, size), 0xff, count * size);
}

#endif
