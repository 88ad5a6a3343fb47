// How a map reports what it sees: for each kind of finding, the first position that has it.
#ifndef BACKEND_MAPS_FINDINGS_H
#define BACKEND_MAPS_FINDINGS_H

#include "server/backend/arrays.h"

typedef enum Finding {
    FOUND_BAD_OFFSET,
    FOUND_BAD_ROW,
    FOUND_BAD_COL,
    FOUND_BAD_DIAGONAL,
    FOUND_BOTH_SIDES,
    FOUND_OVERFLOW,
    FOUND_IMAGINARY,
    FOUND_DISORDER,    // an entry that does not come strictly after the one before it
    FOUND_COL_DESCENT, // a column lower than the one before it
    FOUND_DIFFERENCE,
    FINDING_COUNT
} Finding;

#define NOT_FOUND (~0ULL)

typedef struct Findings {
    unsigned long long first[FINDING_COUNT];
} Findings;

PORTABLE void findings_note(Findings *findings, Finding finding, int64_t position) {
    unsigned long long *first = &findings->first[finding], mine = (unsigned long long)position;
#ifdef __CUDA_ARCH__
    if (mine < *(volatile unsigned long long *)first)
        atomicMin(first, mine);
#else
    unsigned long long seen = __atomic_load_n(first, __ATOMIC_RELAXED);
    while (mine < seen && !__atomic_compare_exchange_n(first, &seen, mine, true, __ATOMIC_RELAXED,
                                                       __ATOMIC_RELAXED)) {
    }
#endif
}

// Stores a value, and notes at `position` if its type cannot hold it. `findings` may be NULL.
PORTABLE void value_put_checked(Values to, int64_t i, Number value, Findings *findings,
                                int64_t position) {
    Number stored = value_put(to, i, value);
    if (!findings)
        return;
    if ((isinf(stored.re) && !isinf(value.re)) || (isinf(stored.im) && !isinf(value.im)))
        findings_note(findings, FOUND_OVERFLOW, position);
    if (value.im != 0 && !type_is_complex(to.type))
        findings_note(findings, FOUND_IMAGINARY, position);
}

#endif
