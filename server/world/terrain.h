/* Tiles that can be destroyed, and grow back. */
#pragma once
#include "motion/geometry.h"
#include "world/types.h"

/* Damages the breakable cells within `radius` of `at` that no other wall shields from it; with a
 * radius of 0, just the one there. `attacker` may be NULL. Returns how many were hit. */
uint32_t tw_terrain_damage(tw_world *world, tw_point at, int32_t radius, int64_t amount,
                           const tw_entity *attacker);

/* For the world. */
void tw_terrain_step(tw_world *world);
void tw_terrain_clear(tw_world *world);
