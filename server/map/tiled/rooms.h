/* Tiled has no word for the rooms of a world, nor for the bounds of a map that it holds as
 * infinite. An export keeps them in a property of the map, so that loading it gives the same walls.
 */
#pragma once
#include "map/map.h"

#include <jansson.h>

/* Adds the property to `json`, the map's own object, if an infinite map would lose its extent. */
void tw_rooms_write(const tw_map *map, json_t *json);

/* If the map has the property, turns that into its rooms and bounds. */
tw_status tw_rooms_read(tw_map *map, tw_place place, tw_error *err);
