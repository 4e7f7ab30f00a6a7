/* Health, abilities, death and return. */
#pragma once
#include "motion/geometry.h"
#include "world/post.h"

enum { TW_MAX_ABILITIES = 16 };

typedef struct {
    int32_t health; /* 0 if it cannot be hurt. */
    tw_name abilities[TW_MAX_ABILITIES];
    uint32_t ability_count;
} tw_combat_traits;

typedef struct {
    tw_name ability;
    tw_entity_id target; /* Or 0, to aim at `aim`. */
    tw_point aim;
    uint64_t seen_tick; /* When the attacker saw its target there. 0 for now. */
    uint32_t sequence;  /* The client's. */
} tw_action;

/* Queues a client's action for the next step, which posts its result. */
void tw_combat_order(tw_world *world, tw_avatar *avatar, const tw_action *action);

/* Acts at once. It spawns and removes no entity, so pointers to them stay good. */
tw_result tw_combat_act(tw_world *world, tw_entity *actor, const tw_action *action);

/* For a monster: uses on `target` the first of the actor's abilities that it can. If that fails,
 * *reach is how near its centre must come to the target's for one to be in range. */
tw_outcome tw_combat_attack(tw_world *world, tw_entity *actor, tw_entity *target, int32_t *reach);

/* Gives back all health, and forgets who did the damage. */
void tw_combat_restore(tw_world *world, tw_entity *entity);

/* For the world. */
void tw_combat_attach(tw_world *world, tw_entity *entity, const tw_combat_traits *traits);
void tw_combat_detach(tw_world *world, tw_entity *entity);
void tw_combat_step(tw_world *world);
void tw_combat_clear(tw_world *world);
void tw_combat_follow(tw_world *world, tw_entity *entity, tw_point from);
