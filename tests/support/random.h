// Seeded random numbers that are the same on every machine. Start with `Random random = {seed};`.
#ifndef TESTS_SUPPORT_RANDOM_H
#define TESTS_SUPPORT_RANDOM_H

#include <stdint.h>

typedef struct Random {
    uint64_t state;
} Random;

uint64_t random_bits(Random *random);
int64_t random_below(Random *random, int64_t limit); // in [0, limit)
double random_unit(Random *random);                  // in [0, 1)

#endif
