#include "server/backend/cpu/spgemm/column_sort.h"

#include <string.h>

enum { WORD_SHIFT = 6, WORD_BITS = 1 << WORD_SHIFT, INSERTION_MAX = 16 };

static int64_t words_for(int64_t bits) {
    return bits <= WORD_BITS ? 1 : (bits + WORD_BITS - 1) >> WORD_SHIFT;
}

int64_t column_tree_words(int64_t cols) {
    int64_t total = 1;
    for (int64_t words = words_for(cols); words > 1; words = words_for(words))
        total += words;
    return total;
}

void column_tree_init(ColumnTree *tree, uint64_t *words, int64_t cols) {
    memset(words, 0, column_tree_words(cols) * sizeof *words);
    tree->depth = 0;
    do {
        tree->level[tree->depth++] = words;
        cols = words_for(cols);
        words += cols;
    } while (cols > 1);
}

static void insertion_sort(int64_t *columns, int64_t count) {
    for (int64_t i = 1; i < count; i++) {
        int64_t column = columns[i], at = i;
        for (; at > 0 && columns[at - 1] > column; at--)
            columns[at] = columns[at - 1];
        columns[at] = column;
    }
}

// Replaces the sorted list of words at the end of `list` by the list of their bits. A word has at
// least one bit, so what is written never overtakes what is still to be read.
static void expand_level(uint64_t *words, int64_t *list, int64_t end, int64_t word_count,
                         int64_t bit_count) {
    int64_t to = end - bit_count;
    for (int64_t from = end - word_count; from < end; from++) {
        int64_t word = list[from];
        for (uint64_t bits = words[word]; bits; bits &= bits - 1)
            list[to++] = word << WORD_SHIFT | __builtin_ctzll(bits);
        words[word] = 0;
    }
}

void column_sort(const ColumnTree *tree, int64_t *columns, int64_t count) {
    if (count <= INSERTION_MAX) {
        insertion_sort(columns, count);
        return;
    }
    // Going up, the list becomes that of the words first touched; going down, it is expanded again.
    int64_t bits_at[COLUMN_TREE_MAX_DEPTH + 1] = {count};
    for (int level = 0; level < tree->depth; level++) {
        uint64_t *words = tree->level[level];
        int64_t touched = 0;
        for (int64_t i = 0; i < bits_at[level]; i++) {
            int64_t bit = columns[i], word = bit >> WORD_SHIFT;
            uint64_t before = words[word];
            words[word] = before | UINT64_C(1) << (bit & (WORD_BITS - 1));
            columns[touched] = word;
            touched += before == 0;
        }
        bits_at[level + 1] = touched;
    }
    columns[count - 1] = 0; // the root
    for (int level = tree->depth - 1; level >= 0; level--)
        expand_level(tree->level[level], columns, count, bits_at[level + 1], bits_at[level]);
}
