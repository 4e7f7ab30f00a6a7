#include "world/combat/combat.h"

#include "world/world.h"

void tw_combat_order(tw_world *world, tw_avatar *avatar, const tw_action *action) {
    (void)world, (void)avatar, (void)action;
}

tw_result tw_combat_act(tw_world *world, tw_entity *actor, const tw_action *action) {
    (void)world, (void)actor, (void)action;
    return (tw_result){0};
}

tw_outcome tw_combat_attack(tw_world *world, tw_entity *actor, tw_entity *target, int32_t *reach) {
    (void)world, (void)actor, (void)target, (void)reach;
    return (tw_outcome){0};
}

void tw_combat_restore(tw_world *world, tw_entity *entity) {
    (void)world, (void)entity;
}

void tw_combat_attach(tw_world *world, tw_entity *entity, const tw_combat_traits *traits) {
    (void)world, (void)entity, (void)traits;
}

void tw_combat_detach(tw_world *world, tw_entity *entity) {
    (void)world, (void)entity;
}

void tw_combat_step(tw_world *world) {
    (void)world;
}

void tw_combat_clear(tw_world *world) {
    (void)world;
}

void tw_combat_follow(tw_world *world, tw_entity *entity, tw_point from) {
    (void)world, (void)entity, (void)from;
}
