/* Where a map has tiles. */
#pragma once
#include "map/map.h"

/* The smallest rectangle that holds `cells` and every stored tile. Generated layers are left out.
 */
tw_rect tw_map_drawn_cells(const tw_map *map, tw_rect cells);
