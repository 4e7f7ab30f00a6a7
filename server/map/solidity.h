/* The rules for what in a map is a wall; docs/maps.md lists them. */
#pragma once
#include "map/map.h"

/* Sets `solid` on each layer. */
void tw_solidity_decide(tw_map *map);
