// The raw arrays that a Layout message stands for.
#ifndef PROTO_LAYOUT_H
#define PROTO_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

#include "proto/error.h"
#include "spserver.pb-c.h"

// In the order of the wire. A format leaves the arrays that it lacks empty.
typedef enum Part { PART_OFFSETS, PART_ROWS, PART_COLS, PART_VALUES, PART_COUNT } Part;

enum { BLOCK_MAX = 1 << 24 };

static inline bool format_is_padded(sp_format format) {
    return format == SP_BSR || format == SP_BELL || format == SP_SELL;
}

sp_status block_check(int64_t block, Error *error);

// The elements in each array of a sparse layout that has been checked.
void layout_count(const Wire__Layout *layout, uint64_t counts[PART_COUNT]);

// Checks everything about a layout that needs no look at its arrays, and gives their sizes.
sp_status layout_measure(const Wire__Layout *layout, uint64_t bytes[PART_COUNT], Error *error);

// Elements from one row (or column) of a dense layout to the next.
int64_t layout_leading(const Wire__Layout *layout);

#endif
