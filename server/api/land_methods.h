/* What the rows of territory and of buildings share. */
#pragma once
#include "api/api.h"

// clang-format off
#define TW_LAND_CELL_PARAMS(required)                                                              \
    TW_COORDINATE_PARAM("x", required, "The cell's column. A position gives the cell it is in."),  \
    TW_COORDINATE_PARAM("y", required, "Its row.")
// clang-format on

#define TW_LAND_CELL_TYPE "{x: integer, y: integer}"

/* Reads checked parameters of those names. */
tw_point tw_api_land_cell(const json_t *params, const char *x, const char *y);

/* An object with `x` and `y`, and a list of those. */
json_t *tw_api_describe_cell(tw_point cell);
json_t *tw_api_describe_cells(tw_caller *caller, const tw_point *cells, size_t count);
