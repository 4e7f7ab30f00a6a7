/* The classes of a Tiled project. Their default values are in no map file. */
#pragma once
#include "map/map.h"

#include <jansson.h>

/* Finds the .tiled-project in the map's folder or the nearest above it. *out stays NULL if there
 * is none. Otherwise the caller owns an object with a list under each class name, of
 * {"file", "members", "useAs"}; a member is {"name", "type", "propertyType", "value"}. */
tw_status tw_project_read_classes(tw_map *map, json_t **out, tw_error *err);
