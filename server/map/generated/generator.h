/* Worlds made from a seed. Their cells are worked out each time they are read, and never stored. */
#pragma once
#include "map/map.h"

/* Fills a new map with one tile layer, a tile for each biome, and a spawn object if there is open
 * land for one. Fails if the options' biome rules are wrong. */
tw_status tw_generator_read(tw_map *map, const tw_map_options *options, tw_error *err);
