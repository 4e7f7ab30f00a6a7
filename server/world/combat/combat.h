/* Fighting: who can use which ability on whom, and when. health.h has what comes of it. */
#pragma once
#include "base/archive.h"
#include "motion/geometry.h"
#include "world/post.h"

enum {
    TW_MAX_ABILITIES = 16,
    TW_MAX_ORDERS = 8, /* Of one client's actions, how many may wait for a step. */
    TW_USUAL_CORPSE_S = 3,
    TW_FIGHT_S = 10,
};

/* What becomes of a corpse. Usually a player respawns, what is fixed stays, and the rest go. */
typedef enum { TW_FATE_USUAL, TW_FATE_REMOVE, TW_FATE_RESPAWN, TW_FATE_STAY } tw_fate;

typedef struct {
    int32_t health;       /* 0 if it cannot be hurt. */
    int32_t regeneration; /* Health a second. */
    uint64_t regeneration_delay_ticks, corpse_ticks;
    tw_fate fate;
    bool invulnerable;
    bool unstoppable; /* It cannot be slowed, stunned or knocked back. */
    uint32_t ability_count;
    tw_name abilities[TW_MAX_ABILITIES];
} tw_combat_traits;

typedef struct {
    tw_name ability;
    tw_entity_id target; /* Or 0, to aim at `aim`. */
    tw_point aim;        /* Any value will do. */
    uint64_t seen_tick;  /* When the attacker saw its target there. 0 for now. */
    uint32_t sequence;   /* The client's. */
} tw_action;

/* Uses tags 1 to 6. */
void tw_action_archive(tw_archive *archive, tw_action *action);

/* Queues a client's action for the next step, which posts its result; or for a later one, if that
 * step has too much to do. */
void tw_combat_order(tw_world *world, tw_avatar *avatar, const tw_action *action);

/* Answers those of its actions that are still queued as stale. */
void tw_combat_drop_orders(tw_world *world, tw_avatar *avatar);

/* Acts at once. It spawns and removes no entity, so pointers to them stay good. The result's reason
 * lasts until the next action. */
tw_result tw_combat_act(tw_world *world, tw_entity *actor, const tw_action *action);

/* For a monster: uses on `target` the first of the actor's abilities that it can. If that fails,
 * *reach is how near its centre must come to the target's for one to be in range. The outcome is
 * TW_COOLING_DOWN only if it need just stand and wait. */
tw_outcome tw_combat_attack(tw_world *world, tw_entity *actor, tw_entity *target, int32_t *reach);

/* Whether it has given or taken a blow, or shot or been shot at, in the last TW_FIGHT_S. */
bool tw_combat_is_fighting(const tw_world *world, const tw_entity *entity);

/* In the order of its prefab, or of tw_fighter_set_abilities. */
const tw_name *tw_combat_abilities(const tw_entity *entity, uint32_t *count);

/* Gives the living back all their health, and forgets who did the damage. */
void tw_combat_restore(tw_world *world, tw_entity *entity);

/* Gives a player's new `body` the share of health, cooldowns, slow, stun or death of its `old` one.
 * The two worlds must count ticks alike. */
void tw_combat_carry(const tw_world *from, const tw_entity *old, tw_world *to, tw_entity *body);

typedef struct {
    tw_player_id player, killer; /* The killer is the attacker's owner, or 0. */
    tw_entity_id attacker;       /* Or 0. */
} tw_fallen;

/* The players who have died since the last call. Valid until the next death. */
const tw_fallen *tw_combat_take_fallen(tw_world *world, size_t *count);

/* For the world. */
void tw_combat_attach(tw_world *world, tw_entity *entity, const tw_combat_traits *traits);
void tw_combat_detach(tw_world *world, tw_entity *entity);
void tw_combat_step(tw_world *world);
void tw_combat_clear(tw_world *world);

/* Called in a step for each fighter that has just moved from `from`, or whose `jumped` is set. */
void tw_combat_follow(tw_world *world, tw_entity *entity, tw_point from);
