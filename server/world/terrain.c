#include "world/terrain.h"

#include "world/world.h"

uint32_t tw_terrain_damage(tw_world *world, tw_point at, int32_t radius, int64_t amount,
                           const tw_entity *attacker) {
    (void)world, (void)at, (void)radius, (void)amount, (void)attacker;
    return (uint32_t){0};
}

void tw_terrain_step(tw_world *world) {
    (void)world;
}

void tw_terrain_clear(tw_world *world) {
    (void)world;
}
