/* Combat in checkpoints and saves. A save drops what is under way: orders, projectiles, trails. */
#include "world/combat/fighter.h"
#include "world/combat/health.h"
#include "world/modules.h"

static void archive_traits(tw_archive *archive, const tw_keeping *keeping,
                           tw_combat_traits *traits) {
    TW_ARCHIVE_WITHIN(archive, 1, traits->health, 0, INT32_MAX);
    TW_ARCHIVE_WITHIN(archive, 2, traits->regeneration, 0, INT32_MAX);
    tw_keep_ticks(archive, 3, keeping, &traits->regeneration_delay_ticks);
    tw_keep_ticks(archive, 4, keeping, &traits->corpse_ticks);
    TW_ARCHIVE_WITHIN(archive, 5, traits->fate, TW_FATE_USUAL, TW_FATE_STAY);
    TW_ARCHIVE(archive, 6, traits->invulnerable);
    TW_ARCHIVE(archive, 7, traits->unstoppable);
    TW_ARCHIVE_WITHIN(archive, 8, traits->ability_count, 0, TW_MAX_ABILITIES);
    for (uint32_t i = 0; i < traits->ability_count; i++)
        TW_ARCHIVE_PART (part, archive, 9, true) TW_ARCHIVE(part, 1, traits->abilities[i]);
}

static void archive_shares(tw_archive *archive, uint32_t tag, tw_credit_shares *shares) {
    uint32_t last = 0;
    TW_ARCHIVE_EACH (part, archive, tag, share, shares) {
        TW_ARCHIVE(part, 1, share->id);
        TW_ARCHIVE_WITHIN(part, 2, share->damage, 0, INT64_MAX / 2);
        tw_archive_require(part, share->id > last && shares->count <= TW_CREDIT_MAX_SHARES,
                           "shares of damage are out of order, or too many");
        last = share->id;
    }
}

/* What follows a player from body to body. */
static void archive_timing(tw_archive *archive, const tw_keeping *keeping, tw_fighter *fighter) {
    TW_ARCHIVE_EACH (part, archive, 1, cooldown, &fighter->cooldowns) {
        TW_ARCHIVE(part, 1, cooldown->ability);
        tw_keep_ticks(part, 2, keeping, &cooldown->ready_tick);
    }
    tw_keep_ticks(archive, 2, keeping, &fighter->regeneration_tick);
    tw_keep_ticks(archive, 3, keeping, &fighter->fate_tick);
}

/* Of the ring, only the part that can still be looked at. */
static void archive_trail(tw_archive *archive, const tw_keeping *keeping, tw_fighter *fighter) {
    uint64_t now = keeping->world->tick, length = keeping->world->combat->trail_ticks;
    tw_keep_ticks(archive, 1, keeping, &fighter->arrived_tick);
    tw_keep_ticks(archive, 2, keeping, &fighter->moved_tick);
    if (!tw_archive_require(archive, fighter->moved_tick <= now, "a trail is in the future"))
        return;
    for (uint64_t tick = TW_MAX(fighter->arrived_tick, now - TW_MIN(now, length));
         tick < fighter->moved_tick; tick++)
        TW_ARCHIVE_PART (part, archive, 3, true)
            tw_keep_point(part, 1, &fighter->trail[tick % length], TW_WORLD_UNITS);
}

/* Only a fighter has health or is hindered, and only one with health dies. */
static void check_health(tw_archive *archive, const tw_entity *entity) {
    bool dead = entity->status & TW_STATUS_DEAD;
    tw_archive_require(archive,
                       (entity->fighter || !(entity->max_health || entity->health ||
                                             tw_body_is_hindered(&entity->body))) &&
                           dead == (entity->max_health && !entity->health),
                       "an entity's health does not fit the rest of it");
}

void tw_combat_archive_entity(tw_archive *archive, const tw_keeping *keeping, tw_entity *entity) {
    tw_world *world = keeping->world;
    bool reads = tw_archive_reads(archive);
    tw_fighter *fighter = reads ? tw_fighter_of(world, entity) : entity->fighter;
    archive_timing(archive, keeping, fighter);
    TW_ARCHIVE_PART (part, archive, 4, true) archive_traits(part, keeping, &fighter->traits);
    archive_shares(archive, 5, &fighter->credit.players);
    archive_shares(archive, 6, &fighter->credit.guilds);
    tw_keep_place(archive, 7, keeping, &fighter->respawn_point);
    TW_ARCHIVE(archive, 8, fighter->has_respawn_point);
    tw_keep_deadline(archive, 9, keeping, &fighter->vulnerable_tick);
    if (!tw_keeping_is_exact(keeping)) {
        if (reads) tw_health_review(world, entity);
        return;
    }
    tw_keep_ticks(archive, 10, keeping, &fighter->peace_tick);
    TW_ARCHIVE_PART (part, archive, 11, true) archive_trail(part, keeping, fighter);
    const tw_agenda_item *item = tw_agenda_find(&world->combat->agenda, entity->id);
    uint64_t due = tw_archive_unsigned(archive, 12, item ? item->due : 0);
    if (reads && due) tw_agenda_set(&world->combat->agenda, entity->id, due);
}

static void archive_carried(tw_archive *archive, const tw_keeping *keeping, tw_entity *body) {
    tw_hindrance *left = &body->body.hindrance;
    archive_timing(archive, keeping, body->fighter);
    TW_ARCHIVE_WITHIN(archive, 4, body->max_health, 0, INT32_MAX);
    TW_ARCHIVE_WITHIN(archive, 5, body->health, 0, body->max_health);
    left->stun_ticks =
        (uint16_t)tw_keep_duration(archive, 6, keeping, left->stun_ticks, UINT16_MAX);
    left->slow_ticks =
        (uint16_t)tw_keep_duration(archive, 7, keeping, left->slow_ticks, UINT16_MAX);
    TW_ARCHIVE_WITHIN(archive, 8, left->slow_percent, 0, 100);
}

void tw_combat_archive_carried(tw_archive *archive, const tw_keeping *keeping, tw_entity *body) {
    bool reads = tw_archive_reads(archive);
    if (!reads && !body->fighter) return;
    TW_ARCHIVE_PART (part, archive, 1, true) {
        if (!reads) {
            archive_carried(part, keeping, body);
            continue;
        }
        tw_fighter fighter = {0};
        tw_entity old = {.fighter = &fighter};
        archive_carried(part, keeping, &old);
        if (old.max_health && !old.health) old.status = TW_STATUS_DEAD;
        tw_combat_carry(keeping->world, &old, keeping->world, body);
        tw_vec_clear(&fighter.cooldowns);
    }
}

void tw_combat_archive_respawn(tw_archive *archive, const tw_keeping *keeping, tw_entity *body) {
    TW_ARCHIVE_PART (part, archive, 1, body->fighter && body->fighter->has_respawn_point) {
        if (tw_archive_reads(part)) tw_fighter_of(keeping->world, body)->has_respawn_point = true;
        tw_keep_place(part, 1, keeping, &body->fighter->respawn_point);
    }
}

void tw_action_archive(tw_archive *archive, tw_action *action) {
    TW_ARCHIVE(archive, 1, action->ability);
    TW_ARCHIVE(archive, 2, action->target);
    TW_ARCHIVE_WITHIN(archive, 3, action->aim.x, INT32_MIN, INT32_MAX);
    TW_ARCHIVE_WITHIN(archive, 4, action->aim.y, INT32_MIN, INT32_MAX);
    TW_ARCHIVE(archive, 5, action->seen_tick);
    TW_ARCHIVE(archive, 6, action->sequence);
}

static void archive_order(tw_archive *archive, tw_order *order) {
    tw_action_archive(archive, &order->action);
    TW_ARCHIVE(archive, 7, order->actor);
}

/* Those of actors who have gone are left out, as the next step would drop them. */
static void archive_orders(tw_archive *archive, uint32_t tag, tw_world *world) {
    if (!tw_archive_reads(archive)) {
        TW_EACH (order, &world->combat->orders)
            TW_ARCHIVE_PART (part, archive, tag, tw_entity_get(world, order->actor) != NULL)
                archive_order(part, order);
        return;
    }
    TW_ARCHIVE_EACH (part, archive, tag, order, &world->combat->orders) {
        archive_order(part, order);
        tw_entity *actor = tw_entity_get(world, order->actor);
        tw_archive_require(part,
                           actor && actor->avatar && actor->fighter &&
                               actor->fighter->orders++ < TW_MAX_ORDERS,
                           "an order is from nobody who could give it");
    }
}

static void archive_projectile(tw_archive *archive, tw_projectile *projectile) {
    TW_ARCHIVE(archive, 1, projectile->ability);
    TW_ARCHIVE(archive, 2, projectile->actor);
    TW_ARCHIVE(archive, 3, projectile->target);
    tw_keep_point(archive, 4, &projectile->offset, TW_WORLD_UNITS / 2);
    tw_keep_point(archive, 5, &projectile->at, TW_WORLD_UNITS);
    tw_point rest = tw_point_subtract(projectile->end, projectile->at);
    tw_keep_point(archive, 6, &rest, TW_WORLD_UNITS - 1);
    projectile->end = tw_point_add(projectile->at, rest);
    TW_ARCHIVE_WITHIN(archive, 7, projectile->reach, 0, INT32_MAX);
    TW_ARCHIVE(archive, 8, projectile->audience);
    TW_ARCHIVE(archive, 9, projectile->flown);
}

void tw_combat_archive(tw_archive *archive, const tw_keeping *keeping) {
    tw_world *world = keeping->world;
    if (tw_archive_reads(archive))
        TW_EACH (entity, &world->entities) check_health(archive, entity);
    if (!tw_keeping_is_exact(keeping)) return;
    TW_ARCHIVE_PART (whole, archive, 1, world->combat != NULL) {
        tw_combat *combat = tw_combat_of(world);
        archive_orders(whole, 1, world);
        TW_ARCHIVE_EACH (part, whole, 2, projectile, &combat->projectiles)
            archive_projectile(part, projectile);
        TW_ARCHIVE_EACH (part, whole, 3, fallen, &combat->fallen) {
            TW_ARCHIVE(part, 1, fallen->player);
            TW_ARCHIVE(part, 2, fallen->killer);
            TW_ARCHIVE(part, 3, fallen->attacker);
        }
        for (uint32_t i = 0; i < combat->trail_ticks; i++)
            TW_ARCHIVE_PART (part, whole, 4, true) {
                tw_keep_ticks(part, 1, keeping, &combat->strides[i].tick);
                TW_ARCHIVE_WITHIN(part, 2, combat->strides[i].longest, 0, TW_WORLD_UNITS);
            }
    }
}
