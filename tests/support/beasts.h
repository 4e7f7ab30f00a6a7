/* Monsters, and players for them to fight. */
#pragma once
#include "support/worlds.h"

enum { BEAST_HEALTH = 100, HUNTER_HEALTH = 1000000, BITE_TICKS = 8 };

/* A world with the ability "bite", which has a tile's range and does 1 damage. */
tw_world *test_wilds(tw_map *map, tw_gait gait);

/* Of the kind "beast", which bites. Its distances are in tiles. */
tw_prefab test_beast(int32_t wander, int32_t aggro, int32_t leash);

void test_define_prefab(tw_world *world, const tw_prefab *prefab);
tw_entity_id test_place(tw_world *world, const tw_prefab *prefab, tw_point position);

/* The body of a new player. */
tw_entity_id test_hunter(tw_world *world, tw_point position);

/* Fails the test if there is none. */
tw_entity *test_living(const tw_world *world, tw_entity_id id);

void test_put(tw_world *world, tw_entity_id id, tw_point position);
tw_monster_report test_report(const tw_world *world, tw_entity_id id);
