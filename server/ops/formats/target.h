// The form in which a matrix is wanted.
#ifndef OPS_FORMATS_TARGET_H
#define OPS_FORMATS_TARGET_H

#include "server/ops/work.h"

typedef struct Target {
    sp_format format;
    sp_type type;
    sp_order order; // for a dense matrix
    int64_t block;  // for a padded one; 0 leaves the choice to the conversion
} Target;

Target target_like(const Storage *storage);

// Checks what was asked for, which may be NULL, and takes the rest from `usual`.
Target target_of(Work *work, const Wire__Target *asked, Target usual);

#endif
