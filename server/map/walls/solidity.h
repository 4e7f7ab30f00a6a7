/* Decides what in a map is a wall; docs/collision.md has the rules. */
#pragma once
#include "map/map.h"

/* Call it on a map that has been read, before anything asks about its walls; and again if anything
 * but its tiles changes. Fails if the options name a layer that the map does not have. */
tw_status tw_solidity_decide(tw_map *map, const tw_map_options *options, tw_error *err);

/* Calls `say` for each layer, group of tiles or objects, or setting that makes something solid:
 * with `what` such as `layer "Walls"`, and `rule` such as `its name contains "wall"`. */
void tw_solidity_explain(const tw_map *map,
                         void (*say)(void *context, const char *what, const char *rule),
                         void *context);

/* Whether any rule makes something on the map solid. */
bool tw_solidity_any(const tw_map *map);
