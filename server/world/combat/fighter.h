/* What combat keeps for each entity that takes part, and for the world. */
#pragma once
#include "base/agenda.h"
#include "world/combat/ability.h"
#include "world/combat/credit.h"
#include "world/world.h"

typedef struct {
    tw_name ability;
    uint64_t ready_tick;
} tw_cooldown;

typedef struct tw_fighter {
    tw_combat_traits traits; /* But health and invulnerability only say how it began. */
    TW_VEC(tw_cooldown) cooldowns;
    tw_credit credit;
    uint64_t regeneration_tick; /* When it next gains health, if it lacks any. */
    uint64_t fate_tick;         /* When its corpse has lain long enough. */
    tw_point respawn_point;
    bool has_respawn_point;
    uint32_t orders; /* Waiting. */
    uint64_t vulnerable_tick;
    uint64_t peace_tick; /* From when it no longer counts as fighting. */

    /* See trail.h. */
    uint64_t arrived_tick, moved_tick;
    tw_point trail[];
} tw_fighter;

typedef struct {
    tw_entity_id actor;
    tw_action action;
} tw_order;

typedef struct {
    tw_name ability;
    tw_entity_id actor;
    tw_entity_id target; /* That it follows, or 0. */
    tw_point offset;     /* Of its end from the target's centre. */
    tw_point at, end;
    int32_t reach; /* How much further it can fly. */
    tw_audience audience;
    bool flown; /* It was in the air when bodies last moved. */
} tw_projectile;

typedef struct {
    uint64_t rank;
    tw_entity *entity;
} tw_ranked_entity;

typedef struct tw_combat {
    tw_agenda agenda; /* By entity id: when each next needs tending. The idle are not in it. */
    TW_VEC(tw_order) orders;
    TW_VEC(tw_projectile) projectiles; /* Oldest first. */
    TW_VEC(tw_fallen) fallen;

    /* These last only for one action. */
    TW_VEC(tw_ranked_entity) candidates;
    tw_verdict verdict;
    uint64_t work; /* In looks at a body. Hidden ones are not counted. */

    /* See trail.h. */
    uint32_t trail_ticks;
    struct tw_trail_stride {
        uint64_t tick;
        int32_t longest;
    } strides[];
} tw_combat;

/* Each makes it if need be. The second is for changing it, and notes that it must be saved. */
tw_combat *tw_combat_of(tw_world *world);
tw_fighter *tw_fighter_of(tw_world *world, tw_entity *entity);

/* See tw_combat_is_fighting. `entity` may be NULL. */
void tw_fighter_note_fight(const tw_world *world, const tw_entity *entity);

void tw_fighter_set_abilities(tw_world *world, tw_entity *entity, const tw_name *abilities,
                              uint32_t count);
bool tw_fighter_knows(const tw_entity *entity, tw_name ability);

/* The first tick on which the ability can be used. That may be long past. */
uint64_t tw_fighter_ready_tick(const tw_entity *entity, tw_name ability);
void tw_fighter_set_ready_tick(tw_world *world, tw_entity *entity, tw_name ability, uint64_t tick);

static inline bool tw_fighter_is_invulnerable(const tw_world *world, const tw_entity *entity) {
    return entity->fighter && world->tick < entity->fighter->vulnerable_tick;
}

/* Whether it is alive, and has health to lose. */
static inline bool tw_fighter_is_standing(const tw_entity *entity) {
    return entity->health > 0;
}
