/* The parts of a map that are small enough to build whole, as Tiled's JSON. The caller owns each
 * result. Images are named from the file at `holder`. */
#pragma once
#include "map/map.h"

#include <jansson.h>

json_t *tw_tiled_object_json(const tw_object *object);
json_t *tw_tiled_tile_json(const tw_tile *tile, const char *holder);

/* Without its tiles. */
json_t *tw_tiled_tileset_json(const tw_tileset *tileset, const char *holder);

/* Without its cells, objects or members. */
json_t *tw_tiled_layer_json(const tw_map *map, const tw_layer *layer, const char *holder);

/* Without its tilesets or layers. */
json_t *tw_tiled_map_json(const tw_map *map, bool infinite);
