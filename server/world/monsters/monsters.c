#include "world/monsters/monsters.h"

#include "world/world.h"

void tw_monsters_note_damage(tw_world *world, tw_entity *entity, tw_entity *attacker,
                             int64_t amount) {
    (void)world, (void)entity, (void)attacker, (void)amount;
}

void tw_monsters_note_death(tw_world *world, tw_entity *entity) {
    (void)world, (void)entity;
}

void tw_monsters_attach(tw_world *world, tw_entity *entity, const tw_monster_traits *traits,
                        const struct tw_placement *placement) {
    (void)world, (void)entity, (void)traits, (void)placement;
}

void tw_monsters_detach(tw_world *world, tw_entity *entity) {
    (void)world, (void)entity;
}

void tw_monsters_step(tw_world *world) {
    (void)world;
}

void tw_monsters_clear(tw_world *world) {
    (void)world;
}
