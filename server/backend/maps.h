// A map calls one function for each i in [0, count), in any order and in parallel. The functions
// are written once, in C that both backends compile. Each has a struct of arguments of its name.
#ifndef BACKEND_MAPS_H
#define BACKEND_MAPS_H

#include "server/backend/maps/assemble.h"
#include "server/backend/maps/copy.h"
#include "server/backend/maps/dense.h"
#include "server/backend/maps/rows.h"
#include "server/backend/maps/survey.h"

// clang-format off
#define MAPS(X) \
    X(copy_indices) X(copy_values) X(compare_halfwords) \
    X(survey_offsets) X(survey_csr) X(survey_coo) \
    X(sort_keys) X(mark_runs) X(place_runs) X(sum_runs) \
    X(offsets_from_rows) X(rows_from_offsets) X(rank_indices) \
    X(copy_dense) X(scatter_entries) X(gather_nonzeros)
// clang-format on

#define MAP_CONSTANT(name) MAP_##name,
typedef enum Map { MAPS(MAP_CONSTANT) } Map;
#undef MAP_CONSTANT

#endif
