/* What of a map clients may be told. */
#pragma once
#include "map/map.h"

/* Marked `private` by a property, class or name, or in a group that is. */
bool tw_layer_is_private(const tw_map *map, const tw_layer *layer);

/* Whether an object is there to be drawn: a tile or a text that is not private, and does not drive
 * the server as a spawn or a trigger does. Its layer may be private even so. */
bool tw_object_is_decoration(const tw_map *map, const tw_layer *layer, const tw_object *object);
