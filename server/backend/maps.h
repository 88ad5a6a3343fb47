// A map calls one function for each i in [0, count), in any order and in parallel. The functions
// are written once, in C that both backends compile. Each has a struct of arguments of its name.
#ifndef BACKEND_MAPS_H
#define BACKEND_MAPS_H

#include "server/backend/maps/assemble.h"
#include "server/backend/maps/copy.h"
#include "server/backend/maps/dense.h"
#include "server/backend/maps/pad.h"
#include "server/backend/maps/search.h"
#include "server/backend/maps/sieve.h"
#include "server/backend/maps/sums.h"
#include "server/backend/maps/survey.h"

// clang-format off
#define MAPS(X) \
    X(copy_indices) X(copy_values) X(gather_entries) X(compare_halfwords) \
    X(survey_offsets) X(survey_csr) X(survey_coo) \
    X(sort_keys) X(mark_runs) X(place_runs) X(sum_runs) X(survey_diagonal) \
    X(search_coarsely) X(search_finely) X(mark_offsets) \
    X(measure_picks) X(copy_picks) X(rank_indices) \
    X(copy_dense) X(scatter_entries) X(gather_nonzeros) \
    X(survey_slots) X(clean_slots) X(clean_values) X(list_places) X(count_line_entries) \
    X(unpad_entries) \
    X(mark_block_heads) X(count_group_blocks) X(place_blocks) X(fill_blocks) \
    X(measure_slices) X(fill_slices) \
    X(scale_values) X(add_to_dense) \
    X(mark_new_entries) X(unite_offsets) X(place_old_entries) X(add_new_entries) \
    X(sieve_values) X(sieve_by_mask) X(sieve_by_complement) X(sieve_diagonal) \
    X(pack_verdicts) X(rank_offsets) X(keep_entries)
// clang-format on

#define MAP_CONSTANT(name) MAP_##name,
typedef enum Map { MAPS(MAP_CONSTANT) } Map;
#undef MAP_CONSTANT

#endif
