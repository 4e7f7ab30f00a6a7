/* What the rows of territory and of buildings share. */
#pragma once
#include "api/api.h"

#define TW_LAND_CELL_TYPE "{x: integer, y: integer}"

/* An object with `x` and `y`, and a list of those. */
json_t *tw_api_describe_cell(tw_point cell);
json_t *tw_api_describe_cells(tw_caller *caller, const tw_point *cells, size_t count);
