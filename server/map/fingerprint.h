/* Telling whether two maps are the same to play on. */
#pragma once
#include "map/map.h"

/* A hash of what a map, which is no copy, has taken from all of its files: but not of their names,
 * or of what is only drawn. */
uint64_t tw_map_fingerprint(const tw_map *map);

/* The same of one object. */
uint64_t tw_object_fingerprint(const tw_object *object);

/* Of all that gives a map's cells and objects their meaning, but not of those. Where two maps have
 * the same, a tile or object makes the same walls in each, and an edit has the same place. */
uint64_t tw_map_layout_hash(const tw_map *map);
