#include "map/spawn.h"

#include "map/projection.h"

#include <strings.h>

static tw_rect place_of(const tw_map *map, const tw_layer *layer, const tw_object *object) {
    tw_pixels corner = {layer->offset.x + object->position.x, layer->offset.y + object->position.y};
    tw_pixels size = object->size;
    if (object->shape == TW_SHAPE_TILE) { /* A marker, anchored at its bottom left. */
        corner = (tw_pixels){corner.x + size.x / 2, corner.y - size.y / 2};
        size = (tw_pixels){0};
    }
    tw_point first = tw_map_position(map, corner);
    tw_point end = tw_map_position(map, (tw_pixels){corner.x + size.x, corner.y + size.y});
    return (tw_rect){first.x, first.y, end.x, end.y};
}

static bool collect(tw_spawns *spawns, const tw_map *map, tw_spawn_rule rule) {
    TW_EACH (layer, &map->layers) {
        for (size_t i = 0; i < layer->object_count; i++) {
            const tw_object *object = &layer->objects[i];
            if (rule == TW_SPAWN_NAMED ? strcasecmp(object->name, "spawn") == 0
                                       : strcasecmp(object->class_name, "player_spawn") == 0)
                tw_vec_push(&spawns->places, place_of(map, layer, object));
        }
    }
    spawns->rule = rule;
    return spawns->places.count > 0;
}

tw_status tw_spawns_init(tw_spawns *spawns, const tw_map *map, tw_point size, tw_error *err) {
    tw_spawns found = {0};
    if (!collect(&found, map, TW_SPAWN_NAMED) && !collect(&found, map, TW_SPAWN_CLASS)) {
        found.rule = TW_SPAWN_OPEN_AREA;
        found.area = tw_open_area_find(map, size);
        if (found.area.cell_count == 0)
            return tw_fail_at(err, TW_ERR_BLOCKED, ((tw_place){map->path, 0}),
                              "no cell has room for a player");
    }
    *spawns = found;
    return TW_OK;
}

void tw_spawns_clear(tw_spawns *spawns) {
    tw_vec_clear(&spawns->places);
    tw_open_area_clear(&spawns->area);
}

static tw_point pick_in(tw_rect place, const tw_map *map, tw_random *random) {
    tw_rect extent = tw_grid_extent(&map->grid, map->cells);
    tw_rect box = tw_rect_intersect(place, extent);
    if (tw_rect_is_empty(box)) return tw_rect_nearest(extent, (tw_point){place.left, place.top});
    tw_point anywhere = {tw_random_between(random, box.left, box.right),
                         tw_random_between(random, box.top, box.bottom)};
    return tw_rect_nearest(box, tw_grid_centre(&map->grid, tw_grid_cell_at(&map->grid, anywhere)));
}

tw_point tw_spawns_pick(const tw_spawns *spawns, const tw_map *map, tw_walls *walls, tw_point size,
                        tw_random *random) {
    enum { TRIES = 64 };
    tw_point position = {0};
    for (int i = 0; i < TRIES; i++) {
        uint32_t places = (uint32_t)spawns->places.count;
        position = places
                       ? pick_in(spawns->places.items[tw_random_below(random, places)], map, random)
                       : tw_grid_centre(&map->grid, tw_open_area_pick(&spawns->area, random));
        if (!tw_walls_overlap(walls, tw_rect_around(position, size))) break;
    }
    return position;
}
