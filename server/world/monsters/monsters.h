/* Entities that move and fight by themselves, and the spawners that make them. */
#pragma once
#include "motion/geometry.h"
#include "world/types.h"

struct tw_placement;

typedef struct {
    tw_name spawns; /* A spawner's prefab. */
} tw_monster_traits;

/* Combat calls these. `attacker` may be NULL. */
void tw_monsters_note_damage(tw_world *world, tw_entity *entity, tw_entity *attacker,
                             int64_t amount);
void tw_monsters_note_death(tw_world *world, tw_entity *entity);

/* For the world. */
void tw_monsters_attach(tw_world *world, tw_entity *entity, const tw_monster_traits *traits,
                        const struct tw_placement *placement);
void tw_monsters_detach(tw_world *world, tw_entity *entity);
void tw_monsters_step(tw_world *world);
void tw_monsters_clear(tw_world *world);
