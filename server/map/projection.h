/* Between the pixels of a map's editor and the plane where bodies move. */
#pragma once
#include "map/map.h"

/* Where a point in the map's pixels is in the world, held within the limit of the coordinates. */
tw_point tw_map_position(const tw_map *map, tw_pixels pixels);

/* Positions as people give them: a cell, and the fraction of the way across it. */
tw_pixels tw_map_to_tiles(const tw_map *map, tw_point position);
tw_point tw_map_from_tiles(const tw_map *map, tw_pixels tiles);

/* Where Tiled draws an object's anchor, in screen pixels, with its layer's offset. */
tw_pixels tw_map_object_on_screen(const tw_map *map, const tw_layer *layer,
                                  const tw_object *object);
