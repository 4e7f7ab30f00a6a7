#include "map/spawn.h"

#include "map/parts.h"
#include "map/projection.h"

enum {
    TRIES = 64,
    SEARCH_SIDE = 512,
    BODY_UNITS = 2 * TW_TILE_UNITS, /* An entity no larger than this is a picture of the player. */
};

static bool is_marker(const tw_map *map, const tw_object *object, tw_rect box) {
    if (object->shape == TW_SHAPE_TILE || object->shape == TW_SHAPE_POLYLINE) return true;
    bool is_entity = tw_spawn_rule_picks(TW_SPAWN_USUAL, object) || strstr(map->format, "LDtk");
    return is_entity && (int64_t)box.right - box.left <= BODY_UNITS &&
           (int64_t)box.bottom - box.top <= BODY_UNITS;
}

static tw_spawn_place place_of(const tw_map *map, const tw_layer *layer, const tw_object *object) {
    tw_rect box = tw_map_object_box(map, layer, object);
    tw_spawn_place place = {layer, object, tw_parts_middle(box)};
    if (is_marker(map, object, box)) return place;
    box = tw_rect_intersect(box, tw_grid_extent(&map->grid, map->cells));
    if (!tw_rect_is_empty(box))
        place.cells = tw_rect_intersect(tw_grid_cells_centred_in(&map->grid, box), map->cells);
    return place;
}

tw_spawns tw_spawns_of_objects(const tw_map *map) {
    tw_spawns spawns = {.rule = tw_spawn_rule_of_map(map)};
    TW_EACH (layer, &map->layers) {
        for (size_t i = 0; i < layer->object_count; i++)
            if (tw_spawn_rule_picks(spawns.rule, &layer->objects[i]))
                tw_vec_push(&spawns.places, place_of(map, layer, &layer->objects[i]));
    }
    return spawns;
}

tw_status tw_spawn_place_named(const tw_map *map, const char *name, tw_spawn_place *out,
                               tw_error *err) {
    TW_EACH (layer, &map->layers) {
        for (size_t i = 0; i < layer->object_count; i++) {
            if (strcmp(layer->objects[i].name, name) != 0) continue;
            *out = place_of(map, layer, &layer->objects[i]);
            return TW_OK;
        }
    }
    return tw_fail(err, TW_ERR_NOT_FOUND, "map %s has no object named \"%s\"", map->name, name);
}

struct tw_kept_area {
    tw_point size;
    tw_open_area area;
};

void tw_spawns_prepare(tw_map *map, tw_point size) {
    tw_spawns spawns = tw_spawns_of_objects(map);
    if (spawns.rule == TW_SPAWN_OPEN_AREA) {
        spawns.area = tw_open_area_find(map, size);
        struct tw_kept_area *kept = tw_arena_alloc(&map->arena, 1, sizeof *kept);
        *kept = (struct tw_kept_area){size, spawns.area};
        struct tw_open_run *run = tw_arena_alloc(&map->arena, spawns.area.runs.count, sizeof *run);
        kept->area.runs.items = run;
        TW_EACH (found, &spawns.area.runs) *run++ = *found;
        map->kept_area = kept;
    }
    tw_spawns_clear(&spawns);
}

tw_status tw_spawns_init(tw_spawns *spawns, const tw_map *map, tw_point size, tw_error *err) {
    tw_spawns found = tw_spawns_of_objects(map);
    if (found.rule == TW_SPAWN_OPEN_AREA) {
        found.area_is_kept = map->kept_area && tw_point_equal(map->kept_area->size, size);
        found.area = found.area_is_kept ? map->kept_area->area : tw_open_area_find(map, size);
        if (found.area.cell_count == 0)
            return tw_fail_at(err, TW_ERR_BLOCKED, ((tw_place){map->path, 0}),
                              "no cell has room for a player");
    }
    *spawns = found;
    return TW_OK;
}

void tw_spawns_clear(tw_spawns *spawns) {
    tw_vec_clear(&spawns->places);
    if (!spawns->area_is_kept) tw_open_area_clear(&spawns->area);
}

static tw_point middle_on_map(const tw_spawn_place *place, const tw_map *map) {
    return tw_rect_nearest(tw_grid_extent(&map->grid, map->cells), place->middle);
}

static tw_point any_cell(tw_rect cells, tw_random *random) {
    int32_t x = tw_random_between(random, cells.left, cells.right);
    return (tw_point){x, tw_random_between(random, cells.top, cells.bottom)};
}

static bool has_room(const tw_spawn_place *place, const tw_map *map, tw_walls *walls, tw_point size,
                     tw_point cell, tw_point *out) {
    *out = tw_grid_centre(&map->grid, cell);
    return !tw_walls_overlap(walls, tw_rect_around(*out, size)) &&
           tw_map_object_contains(map, place->layer, place->object, *out);
}

/* Chance alone gives every free cell the same share of players. */
static bool try_by_chance(const tw_spawn_place *place, const tw_map *map, tw_walls *walls,
                          tw_point size, tw_random *random, tw_point *out) {
    for (int i = 0; i < TRIES; i++)
        if (has_room(place, map, walls, size, any_cell(place->cells, random), out)) return true;
    return false;
}

static bool try_in_turn(const tw_spawn_place *place, const tw_map *map, tw_walls *walls,
                        tw_point size, tw_random *random, tw_point *out) {
    tw_rect cells = place->cells;
    tw_point first = any_cell(cells, random);
    if (tw_rect_area(cells) > SEARCH_SIDE * SEARCH_SIDE)
        cells =
            tw_rect_intersect(cells, tw_rect_around(first, (tw_point){SEARCH_SIDE, SEARCH_SIDE}));
    uint32_t count = (uint32_t)tw_rect_area(cells), start = tw_rect_index(cells, first);
    for (uint32_t i = 0; i < count; i++)
        if (has_room(place, map, walls, size, tw_rect_cell(cells, (start + i) % count), out))
            return true;
    return false;
}

bool tw_spawn_place_search(const tw_spawn_place *place, const tw_map *map, tw_walls *walls,
                           tw_point size, tw_random *random, tw_point *out) {
    if (!tw_rect_is_empty(place->cells) && (try_by_chance(place, map, walls, size, random, out) ||
                                            try_in_turn(place, map, walls, size, random, out)))
        return true;
    *out = middle_on_map(place, map);
    return !tw_walls_overlap(walls, tw_rect_around(*out, size));
}

tw_point tw_spawns_pick(const tw_spawns *spawns, const tw_map *map, tw_walls *walls, tw_point size,
                        tw_random *random) {
    tw_point position = {0};
    uint32_t count = (uint32_t)spawns->places.count;
    if (count == 0) {
        /* Walls may have been built since the area was found. */
        for (int i = 0; i < TRIES; i++) {
            position = tw_grid_centre(&map->grid, tw_open_area_pick(&spawns->area, random));
            if (!tw_walls_overlap(walls, tw_rect_around(position, size))) break;
        }
        return position;
    }
    uint32_t first = tw_random_below(random, count);
    for (uint32_t i = 0; i < count; i++)
        if (tw_spawn_place_search(&spawns->places.items[(first + i) % count], map, walls, size,
                                  random, &position))
            break;
    return position;
}
