/* Counts a map's walls. */
#pragma once
#include "map/map.h"

typedef struct {
    uint64_t solid_cells; /* On the map, and solid in any part. */
    bool incomplete;      /* The map is too large for all of it to have been looked at. */
    tw_rect cells;        /* Around those that were. */
} tw_census;

/* `empty_is_solid` is the option that the map was loaded with. */
tw_census tw_census_take(const tw_map *map, bool empty_is_solid);
