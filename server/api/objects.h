/* A map's objects and properties as JSON. The caller owns each result. */
#pragma once
#include "map/map.h"

#include <jansson.h>

#define TW_OBJECT_TYPE                                                                             \
    "{id: integer, name: string, class: string, layer: string, x: number, y: number, "             \
    "width: number, height: number, properties: table<string, any>}"

/* By its type: a number, a boolean, an object for a class, a list, or else text. */
json_t *tw_objects_value(const tw_property *property);
json_t *tw_objects_properties(tw_properties properties);

/* Of TW_OBJECT_TYPE. */
json_t *tw_objects_describe(const tw_map *map, const tw_layer *layer, const tw_object *object);
