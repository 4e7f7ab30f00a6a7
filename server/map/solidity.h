/* The rules for what in a map is a wall; docs/maps.md lists them. */
#pragma once
#include "map/map.h"

/* Applies them to a map that has just been read. Nothing collides until this has been called. */
tw_status tw_solidity_decide(tw_map *map, const tw_map_options *options, tw_error *err);
