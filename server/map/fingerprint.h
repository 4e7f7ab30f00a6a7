/* Telling whether two maps are the same to play on. */
#pragma once
#include "map/map.h"

/* A hash of what a map, which is no copy, has taken from all of its files: but not of their names,
 * or of what is only drawn. */
uint64_t tw_map_fingerprint(const tw_map *map);
