/* Writes part of a generated world as a TMX map, for people to edit. */
#pragma once
#include "map/map.h"

/* The top left of `cells` becomes cell 0,0. The tileset's picture goes beside the file at `path`,
 * under a name that comes from its contents; a different file with that name is an error. */
tw_status tw_region_write_tmx(const tw_map *map, tw_rect cells, const char *path, tw_error *err);
