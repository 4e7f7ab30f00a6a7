/* Where players start: at the objects that spawn_rule.h picks, else in the largest open area. */
#pragma once
#include "map/open_area.h"
#include "map/spawn_rule.h"
#include "motion/walls.h"

typedef struct {
    const tw_layer *layer;
    const tw_object *object;
    tw_point middle; /* In units. It may be off the map. */
    tw_rect cells;   /* Around those that players are spread over. Empty for a marker. */
} tw_spawn_place;

/* It points into its map, which must outlive it. */
typedef struct {
    tw_spawn_rule rule;
    TW_VEC(tw_spawn_place) places;
    tw_open_area area;
    bool area_is_kept; /* It is the map's. */
} tw_spawns;

/* Finding the open area is slow on a large map. This does so now, if the map needs one, and keeps
 * it for tw_spawns_init on the map and its copies. */
void tw_spawns_prepare(tw_map *map, tw_point size);

/* Fails if the map has no spawn object and no room for a body of `size`. */
tw_status tw_spawns_init(tw_spawns *spawns, const tw_map *map, tw_point size, tw_error *err);
void tw_spawns_clear(tw_spawns *spawns);

/* The rule and the places alone, which is quick on any map. Nothing may be picked from these. */
tw_spawns tw_spawns_of_objects(const tw_map *map);

/* A starting position. It is clear of `walls` unless no place has room. */
tw_point tw_spawns_pick(const tw_spawns *spawns, const tw_map *map, tw_walls *walls, tw_point size,
                        tw_random *random);

/* The first object with this name, as a place to start at. Fails with TW_ERR_NOT_FOUND. */
tw_status tw_spawn_place_named(const tw_map *map, const char *name, tw_spawn_place *out,
                               tw_error *err);

/* Finds a position in `place` that is clear of `walls`, if any is. Of a place with over 2^18 cells,
 * it tries that many. */
bool tw_spawn_place_search(const tw_spawn_place *place, const tw_map *map, tw_walls *walls,
                           tw_point size, tw_random *random, tw_point *out);
