#include "world/combat/health.h"

#include "world/combat/fighter.h"
#include "world/fog/fog.h"
#include "world/room.h"
#include "world/route.h"
#include "world/units.h"

#include <assert.h>

#define KNOCKBACK_S 0.2

enum { MAX_TENDED_PER_TICK = 1 << 13 }; /* A wave of deaths is cleared over several ticks. */

static bool is_dead(const tw_entity *entity) {
    return entity->status & TW_STATUS_DEAD;
}

static tw_fate fate_of(const tw_entity *entity) {
    tw_fate fate = entity->fighter->traits.fate;
    if (entity->avatar) return fate == TW_FATE_STAY ? TW_FATE_STAY : TW_FATE_RESPAWN;
    if (fate != TW_FATE_USUAL) return fate;
    return entity->status & TW_STATUS_FIXED ? TW_FATE_STAY : TW_FATE_REMOVE;
}

static bool is_regenerating(const tw_entity *entity) {
    return entity->fighter->traits.regeneration && tw_fighter_is_standing(entity) &&
           entity->health < entity->max_health;
}

void tw_health_review(tw_world *world, tw_entity *entity) {
    const tw_fighter *fighter = entity->fighter;
    const tw_hindrance *left = &entity->body.hindrance;
    tw_entity_set_status(world, entity, TW_STATUS_STUNNED, left->stun_ticks);
    tw_entity_set_status(world, entity, TW_STATUS_SLOWED, left->slow_ticks);
    uint64_t due = UINT64_MAX;
    if (is_dead(entity) && fate_of(entity) != TW_FATE_STAY) due = fighter->fate_tick;
    if (is_regenerating(entity)) due = fighter->regeneration_tick;
    if (left->stun_ticks) due = TW_MIN(due, world->tick + left->stun_ticks);
    if (left->slow_ticks) due = TW_MIN(due, world->tick + left->slow_ticks);
    if (due == UINT64_MAX)
        tw_agenda_cancel(&world->combat->agenda, entity->id);
    else
        tw_agenda_set(&world->combat->agenda, entity->id, TW_MAX(due, world->tick + 1));
}

static void set_health(tw_world *world, tw_entity *entity, int32_t health) {
    tw_fighter *fighter = entity->fighter;
    if (health == entity->max_health) tw_credit_clear(&fighter->credit);
    if (health == entity->health) return;
    if (health < entity->health) {
        /* With no delay, a stream of blows must not put regeneration off for ever. */
        uint64_t delay = fighter->traits.regeneration_delay_ticks;
        if (delay || !is_regenerating(entity))
            fighter->regeneration_tick = world->tick + (delay ? delay : world->config.tick_rate);
    }
    entity->health = health;
    tw_entity_touch(world, entity, TW_CHANGED_HEALTH);
}

static void lay_down(tw_world *world, tw_entity *entity, uint64_t fate_tick) {
    entity->fighter->fate_tick = fate_tick;
    tw_entity_set_status(world, entity, TW_STATUS_DEAD, true);
    tw_route_cancel(world, entity);
    tw_entity_steer(world, entity, (tw_point){0});
    entity->body.hindrance = (tw_hindrance){0};
    tw_entity_disturb(world, entity);
}

static void die(tw_world *world, tw_entity *entity, const tw_entity *attacker, tw_happening blow) {
    lay_down(world, entity, world->tick + entity->fighter->traits.corpse_ticks);
    if (entity->avatar)
        tw_vec_push(&world->combat->fallen, (tw_fallen){entity->owner, blow.player, blow.other});
    tw_monsters_note_death(world, entity);
    if (!tw_hooks_want(&world->hooks, TW_ON_DEATH)) return;
    blow.hook = TW_ON_DEATH;
    blow.more = tw_credit_describe(world, &entity->fighter->credit);
    json_object_set_new(blow.more, "kind", json_string(entity->avatar ? "player" : entity->kind));
    const char *guild = attacker ? tw_guilds_name(world->guilds, attacker->guild) : NULL;
    if (guild) json_object_set_new(blow.more, "guild", json_string(guild));
    tw_hooks_tell(&world->hooks, blow);
}

static int32_t wound(tw_world *world, tw_entity *entity, int32_t amount, tw_entity *attacker,
                     const char *ability) {
    amount = tw_min(amount, entity->health);
    if (amount <= 0) return 0;
    set_health(world, entity, entity->health - amount);
    tw_fighter_note_fight(world, entity);
    tw_fighter_note_fight(world, attacker);
    tw_happening blow = {TW_ON_DAMAGE, entity->id, .amount = amount, .name = ability};
    if (attacker) {
        blow.other = attacker->id;
        blow.player = attacker->owner;
        tw_credit_add(&entity->fighter->credit, attacker->owner, attacker->guild, amount);
    }
    tw_hooks_tell(&world->hooks, blow);
    bool seen = attacker && attacker->audience == TW_EVERYONE;
    tw_monsters_note_damage(world, entity, seen ? attacker : NULL, amount);
    if (!entity->health) die(world, entity, attacker, blow);
    tw_health_review(world, entity);
    return amount;
}

int32_t tw_health_damage(tw_world *world, tw_entity *entity, int32_t amount, tw_entity *attacker,
                         const char *ability) {
    if (tw_fighter_is_invulnerable(world, entity)) return 0;
    return wound(world, entity, amount, attacker, ability);
}

void tw_health_kill(tw_world *world, tw_entity *entity, tw_entity *attacker) {
    wound(world, entity, entity->health, attacker, NULL);
}

int32_t tw_health_heal(tw_world *world, tw_entity *entity, int32_t amount) {
    if (!tw_fighter_is_standing(entity)) return 0;
    amount = tw_min(amount, entity->max_health - entity->health);
    set_health(world, entity, entity->health + amount);
    return amount;
}

void tw_combat_restore(tw_world *world, tw_entity *entity) {
    tw_health_heal(world, entity, entity->max_health);
}

void tw_health_set(tw_world *world, tw_entity *entity, int32_t health, int32_t max_health) {
    assert(health > 0 && health <= max_health);
    tw_fighter *fighter = tw_fighter_of(world, entity);
    if (max_health != entity->max_health) tw_entity_touch(world, entity, TW_CHANGED_MAX_HEALTH);
    entity->max_health = max_health;
    set_health(world, entity, health);
    if (is_dead(entity)) {
        tw_credit_clear(&fighter->credit);
        tw_entity_set_status(world, entity, TW_STATUS_DEAD, false);
        tw_entity_disturb(world, entity);
        tw_hooks_tell(&world->hooks, (tw_happening){TW_ON_RESPAWN, entity->id,
                                                    .player = entity->avatar ? entity->owner : 0});
    }
    tw_health_review(world, entity);
}

void tw_health_hinder(tw_world *world, tw_entity *entity, const tw_effects *effects,
                      tw_point away) {
    if (!tw_effects_any(effects) || entity->status & (TW_STATUS_FIXED | TW_STATUS_DEAD)) return;
    if (tw_fighter_of(world, entity)->traits.unstoppable) return;
    tw_body *body = &entity->body;
    tw_body_stun(body, effects->stun_ticks);
    tw_body_slow(body, effects->slow_percent, effects->slow_ticks);
    if (effects->knockback)
        tw_body_push(body, &world->physics, tw_point_resize(away, effects->knockback),
                     (uint8_t)TW_MIN(tw_ticks_of(world, KNOCKBACK_S), UINT8_MAX));
    tw_entity_disturb(world, entity);
    tw_health_review(world, entity);
}

void tw_health_cleanse(tw_world *world, tw_entity *entity) {
    if (!tw_body_is_hindered(&entity->body)) return;
    entity->body.hindrance = (tw_hindrance){0};
    tw_entity_disturb(world, entity);
    tw_health_review(world, entity);
}

void tw_combat_carry(const tw_world *from, const tw_entity *old, tw_world *to, tw_entity *body) {
    assert(from->config.tick_rate == to->config.tick_rate);
    if (!old->fighter) return;
    tw_fighter *fighter = tw_fighter_of(to, body);
    fighter->peace_tick = old->fighter->peace_tick;
    TW_EACH (cooldown, &old->fighter->cooldowns)
        tw_fighter_set_ready_tick(to, body, cooldown->ability, cooldown->ready_tick);
    if (old->max_health && body->max_health) {
        int64_t share = (int64_t)old->health * body->max_health / old->max_health;
        set_health(to, body, tw_max((int32_t)share, !is_dead(old)));
        fighter->regeneration_tick = TW_MAX(old->fighter->regeneration_tick, to->tick);
        if (is_dead(old)) lay_down(to, body, old->fighter->fate_tick);
    }
    const tw_hindrance *left = &old->body.hindrance;
    tw_health_hinder(to, body,
                     &(tw_effects){left->stun_ticks, left->slow_ticks, left->slow_percent},
                     (tw_point){0});
    tw_health_review(to, body);
}

/* False if there is no room for it anywhere that it may go. */
static bool respawn(tw_world *world, tw_entity *entity) {
    const tw_fighter *fighter = entity->fighter;
    tw_point size = entity->body.size, place = fighter->respawn_point;
    tw_error ignored;
    if (!(entity->status & TW_STATUS_FIXED)) {
        bool found = fighter->has_respawn_point && tw_entity_find_room(world, size, &place);
        if (!found && tw_entity_find_start(world, size, entity->id, &place, &ignored) != TW_OK)
            return false;
        if (tw_entity_teleport(world, entity, place, &ignored) != TW_OK) return false;
    }
    tw_health_set(world, entity, entity->max_health, entity->max_health);
    return true;
}

static void tend(tw_world *world, tw_entity *entity) {
    tw_fighter *fighter = entity->fighter;
    uint64_t in_a_second = world->tick + world->config.tick_rate;
    if (is_dead(entity) && fighter->fate_tick <= world->tick) {
        if (fate_of(entity) == TW_FATE_REMOVE) {
            tw_entity_remove(world, entity);
            return;
        }
        if (!respawn(world, entity)) fighter->fate_tick = in_a_second;
    } else if (is_regenerating(entity) && fighter->regeneration_tick <= world->tick) {
        tw_health_heal(world, entity, fighter->traits.regeneration);
        fighter->regeneration_tick = in_a_second;
    }
    tw_health_review(world, entity);
}

/* However late the rules hear of a death, the body must still be there. */
static void keep_unannounced_corpses(tw_world *world) {
    TW_EACH (happening, &world->hooks.waiting) {
        if (happening->hook != TW_ON_DEATH) continue;
        const tw_entity *entity = tw_entity_get(world, happening->entity);
        if (entity && entity->fighter)
            entity->fighter->fate_tick = TW_MAX(entity->fighter->fate_tick, world->tick + 1);
    }
}

void tw_health_step(tw_world *world) {
    keep_unannounced_corpses(world);
    tw_agenda_item item;
    for (uint32_t tended = 0; tended < MAX_TENDED_PER_TICK &&
                              tw_agenda_take(&world->combat->agenda, world->tick, &item);) {
        tw_entity *entity = tw_entity_get(world, item.key);
        tended += entity->audience == TW_EVERYONE && !tw_fog_veils(world, entity);
        tend(world, entity);
    }
}
