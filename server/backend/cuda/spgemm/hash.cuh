// The hash path: a warp keeps a row's words in a hash table in shared memory, so its cost does not
// depend on how far apart they lie.
#pragma once

#include "server/backend/cuda/spgemm/plan.cuh"

namespace spgemm {

constexpr unsigned HASH_MAX_WORDS = 256;
// A word's distance from the row's first shares 32 bits with a slot, or with a place in the row.
constexpr unsigned HASH_PLACE_BITS = 11, HASH_PLACES = 1 << HASH_PLACE_BITS;
constexpr unsigned HASH_MAX_SPAN = 1 << (32 - HASH_PLACE_BITS), HASH_MAX_ENTRIES = HASH_PLACES - 1;

} // namespace spgemm
