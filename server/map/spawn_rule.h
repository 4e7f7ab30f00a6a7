/* Which of a map's objects players start at: those named `spawn`, else those of class
 * `player_spawn`, else those whose name or class is another usual word for it. */
#pragma once
#include "map/map.h"

/* In order of preference. */
typedef enum { TW_SPAWN_NAMED, TW_SPAWN_CLASS, TW_SPAWN_USUAL, TW_SPAWN_OPEN_AREA } tw_spawn_rule;

/* The first rule that any of its objects fits, or TW_SPAWN_OPEN_AREA. */
tw_spawn_rule tw_spawn_rule_of_map(const tw_map *map);

/* Whether players start at `object`, on a map whose rule that is. */
bool tw_spawn_rule_picks(tw_spawn_rule rule, const tw_object *object);
