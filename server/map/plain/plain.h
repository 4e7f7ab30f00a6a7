/* Reads a grid of text: a matrix of numbers, or one character a cell. See docs/grids.md. */
#pragma once
#include "map/map.h"

/* Fills `map`, fresh from tw_map_create, from the file at its path. On failure it is fit only to
 * be destroyed. */
tw_status tw_plain_read(tw_map *map, const tw_map_options *options, tw_error *err);
