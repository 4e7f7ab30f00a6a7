/* Where players start: at the objects named `spawn`, else at those of class `player_spawn`, else
 * anywhere in the largest open area. */
#pragma once
#include "map/open_area.h"
#include "motion/walls.h"

typedef enum { TW_SPAWN_NAMED, TW_SPAWN_CLASS, TW_SPAWN_OPEN_AREA } tw_spawn_rule;

typedef struct {
    tw_spawn_rule rule;
    TW_VEC(tw_rect) places; /* In units. An empty one is the point at its top left. */
    tw_open_area area;
} tw_spawns;

/* Fails if the map has no spawn object and no room for a body of `size`. */
tw_status tw_spawns_init(tw_spawns *spawns, const tw_map *map, tw_point size, tw_error *err);
void tw_spawns_clear(tw_spawns *spawns);

/* A starting position. It is clear of `walls` unless a few dozen tries found none that is. */
tw_point tw_spawns_pick(const tw_spawns *spawns, const tw_map *map, tw_walls *walls, tw_point size,
                        tw_random *random);
