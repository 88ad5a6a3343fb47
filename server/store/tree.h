// Helpers for the balanced trees of <search.h>, whose elements here start with their keys.
#ifndef STORE_TREE_H
#define STORE_TREE_H

#include <search.h>
#include <stdint.h>
#include <string.h>

static inline int tree_compare_text(const void *a, const void *b) {
    return strcmp(a, b);
}

static inline int tree_compare_numbers(const void *a, const void *b) {
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

static inline void *tree_find(const void *key, void *const *tree,
                              int (*compare)(const void *, const void *)) {
    void **node = tfind(key, tree, compare);
    return node ? *node : NULL;
}

#endif
