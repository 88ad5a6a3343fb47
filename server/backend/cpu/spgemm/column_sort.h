// Sorts distinct columns in time proportional to their number, whatever their span: each sets a bit
// in a tree of 64-bit words, whose set bits are then read off in order.
#ifndef BACKEND_CPU_SPGEMM_COLUMN_SORT_H
#define BACKEND_CPU_SPGEMM_COLUMN_SORT_H

#include <stdint.h>

enum { COLUMN_TREE_MAX_DEPTH = 11 };

typedef struct ColumnTree {
    uint64_t *level[COLUMN_TREE_MAX_DEPTH]; // a bit is set if the word below it has any set
    int depth;
} ColumnTree;

int64_t column_tree_words(int64_t cols);

// Lays out an empty tree over column_tree_words(cols) words.
void column_tree_init(ColumnTree *tree, uint64_t *words, int64_t cols);

// Leaves the tree empty.
void column_sort(const ColumnTree *tree, int64_t *columns, int64_t count);

#endif
