#include "map/projection.h"

#include <math.h>

static int32_t to_coordinate(double units) {
    return (int32_t)lround(TW_CLAMP(units, -TW_WORLD_UNITS, TW_WORLD_UNITS));
}

tw_point tw_map_position(const tw_map *map, tw_pixels pixels) {
    return tw_map_from_tiles(
        map, (tw_pixels){pixels.x / map->grid.tile_px.x, pixels.y / map->grid.tile_px.y});
}

tw_pixels tw_map_to_tiles(const tw_map *map, tw_point position) {
    return (tw_pixels){(double)position.x / map->grid.cell_units.x,
                       (double)position.y / map->grid.cell_units.y};
}

tw_point tw_map_from_tiles(const tw_map *map, tw_pixels tiles) {
    return (tw_point){to_coordinate(tiles.x * map->grid.cell_units.x),
                      to_coordinate(tiles.y * map->grid.cell_units.y)};
}

tw_pixels tw_map_object_on_screen(const tw_map *map, const tw_layer *layer,
                                  const tw_object *object) {
    (void)map;
    return (tw_pixels){layer->offset.x + object->position.x, layer->offset.y + object->position.y};
}
