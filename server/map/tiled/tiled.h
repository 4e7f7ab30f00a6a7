/* Reads a Tiled map or .world, and the files that it refers to. No image is needed. */
#pragma once
#include "map/map.h"

/* Fills `map`, fresh from tw_map_create, from the file at its path. On failure it is fit only to
 * be destroyed. */
tw_status tw_tiled_read(tw_map *map, tw_error *err);
