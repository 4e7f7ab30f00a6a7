#include "world/quirks.h"

#include "world/combat/fighter.h"
#include "world/combat/health.h"
#include "world/units.h"

#include <math.h>

#define MILLION 1e6

static bool has_abilities(const tw_entity *body, const tw_combat_traits *traits) {
    uint32_t count;
    const tw_name *abilities = tw_combat_abilities(body, &count);
    return count == traits->ability_count &&
           (!count || memcmp(abilities, traits->abilities, count * sizeof *abilities) == 0);
}

static uint64_t vulnerable_tick_of(const tw_entity *body) {
    return body->fighter ? body->fighter->vulnerable_tick : 0;
}

static bool is_usual(const tw_entity *body, const tw_prefab *prefab, tw_quirk quirk) {
    switch (quirk) {
    case TW_QUIRK_SPEED: return body->body.speed == prefab->speed;
    case TW_QUIRK_HIDDEN: return (bool)(body->status & TW_STATUS_HIDDEN) == prefab->hidden;
    case TW_QUIRK_MAX_HEALTH: return body->max_health == prefab->combat.health;
    case TW_QUIRK_ABILITIES: return has_abilities(body, &prefab->combat);
    default: return vulnerable_tick_of(body) == (prefab->combat.invulnerable ? TW_NEVER : 0);
    }
}

void tw_quirks_review(tw_world *world, tw_entity *entity, tw_quirk quirk) {
    if (!entity->avatar) return;
    tw_prefab prefab = tw_prefab_of_players(world);
    entity->avatar->quirks &= ~(uint32_t)quirk;
    if (!is_usual(entity, &prefab, quirk)) entity->avatar->quirks |= quirk;
    tw_unsaved_note_change(world, entity);
}

tw_quirks tw_quirks_of(const tw_world *world, const tw_entity *body) {
    double units_per_s = (double)body->body.speed * world->config.tick_rate;
    tw_quirks quirks = {.which = body->avatar->quirks,
                        .speed =
                            llround(tw_units_to_tiles(&world->map->grid, units_per_s) * MILLION),
                        .hidden = body->status & TW_STATUS_HIDDEN,
                        .max_health = body->max_health,
                        .vulnerable_tick = vulnerable_tick_of(body)};
    const tw_name *abilities = tw_combat_abilities(body, &quirks.ability_count);
    for (uint32_t i = 0; i < quirks.ability_count; i++) quirks.abilities[i] = abilities[i];
    return quirks;
}

void tw_quirks_give(tw_world *world, tw_entity *body, const tw_quirks *quirks) {
    uint32_t which = quirks->which;
    /* A shield that has run out must not undo one that the prefab gives. */
    if (quirks->vulnerable_tick && quirks->vulnerable_tick <= world->tick)
        which &= ~(uint32_t)TW_QUIRK_INVULNERABLE;
    body->avatar->quirks = which;
    if (which & TW_QUIRK_SPEED)
        tw_entity_set_speed(world, body,
                            tw_units_of_speed(&world->map->grid, world->config.tick_rate,
                                              (double)quirks->speed / MILLION));
    if (which & TW_QUIRK_HIDDEN)
        tw_entity_set_status(world, body, TW_STATUS_HIDDEN, quirks->hidden);
    if (which & TW_QUIRK_MAX_HEALTH && quirks->max_health)
        tw_health_set(world, body, quirks->max_health, quirks->max_health);
    if (which & TW_QUIRK_ABILITIES)
        tw_fighter_set_abilities(world, body, quirks->abilities, quirks->ability_count);
    if (which & TW_QUIRK_INVULNERABLE)
        tw_fighter_of(world, body)->vulnerable_tick = quirks->vulnerable_tick;
}

void tw_quirks_archive(tw_archive *archive, const tw_keeping *keeping, tw_quirks *quirks) {
    TW_ARCHIVE_WITHIN(archive, 1, quirks->which, 0, TW_ALL_QUIRKS);
    TW_ARCHIVE_WITHIN(archive, 2, quirks->speed, 0, INT64_MAX);
    TW_ARCHIVE(archive, 3, quirks->hidden);
    TW_ARCHIVE_WITHIN(archive, 4, quirks->max_health, 0, INT32_MAX);
    TW_ARCHIVE_WITHIN(archive, 5, quirks->ability_count, 0, TW_MAX_ABILITIES);
    for (uint32_t i = 0; i < quirks->ability_count; i++)
        TW_ARCHIVE_PART (part, archive, 6, true) TW_ARCHIVE(part, 1, quirks->abilities[i]);
    tw_keep_deadline(archive, 7, keeping, &quirks->vulnerable_tick);
}
