#include "recording/checks.h"

#include "realm/archive.h"
#include "world/archive.h"
#include "world/edits.h"
#include "world/timers.h"

#include <inttypes.h>
#include <xxhash.h>

enum {
    ENTITIES_PER_TICK = 1024,  /* Of one world, that are hashed in full. */
    BYTES_PER_TICK = 64 << 10, /* On average, for each other aspect, shared among the worlds. */
    MAX_BYTES = 256 << 10,     /* One that is larger would take over 5 ms, and is left out. */
};

static const char *const descriptions[TW_ASPECT_COUNT] = {
    [TW_ASPECT_BODIES] = "position, health or status",
    [TW_ASPECT_ENTITIES] = "fields, cooldowns, route or mind",
    [TW_ASPECT_RULES] = "tw.state",
    [TW_ASPECT_TIMERS] = "timers",
    [TW_ASPECT_TILES] = "tiles",
    [TW_ASPECT_REST] = "randomness, weather, projectiles or waiting hooks",
    [TW_ASPECT_REALM] = "the guilds, accounts or bans",
    [TW_ASPECT_PLAYERS] = "the players or instances",
    [TW_ASPECT_EVENTS] = "the events for the backend",
};

void tw_checker_clear(tw_checker *checker) {
    tw_vec_clear(&checker->due_ticks);
    tw_vec_clear(&checker->scratch);
}

static uint64_t hash_body(const tw_entity *entity) {
    tw_point at = entity->body.position;
    return tw_mix(tw_mix(tw_mix(entity->id) + tw_table_key(at.x, at.y)) +
                  tw_table_key(entity->health, entity->status));
}

static uint64_t hash_entity(tw_world *world, tw_entity *entity, tw_buffer *scratch) {
    scratch->count = 0;
    tw_archive archive = tw_archive_writer(scratch);
    tw_entity_archive(&archive, &(tw_keeping){world, TW_CHECKPOINT}, &entity);
    return XXH3_64bits(scratch->items, scratch->count);
}

/* Sums, since a restored world may have its entities in another order. */
static void hash_entities(tw_world *world, tw_check *check, tw_buffer *scratch) {
    uint64_t turns = (world->entity_count + ENTITIES_PER_TICK - 1) / ENTITIES_PER_TICK;
    bool in_full = check->aspect == TW_ASPECT_ENTITIES;
    TW_EACH (entity, &world->entities) {
        if (!entity->alive || (in_full && (entity->id + world->tick) % turns != 0)) continue;
        uint64_t hash = in_full ? hash_entity(world, entity, scratch) : hash_body(entity);
        check->hash += hash;
        check->locator += hash * entity->id;
    }
}

static void write_aspect(tw_game *game, tw_world *world, tw_aspect aspect, tw_buffer *out) {
    tw_archive archive = tw_archive_writer(out);
    tw_keeping keeping = {world, TW_CHECKPOINT};
    tw_rules *rules = aspect == TW_ASPECT_RULES ? tw_game_stage(game, world)->rules : NULL;
    tw_error not_plain; /* Such a state is hashed as nothing, in a replay too. */
    if (rules) tw_rules_dump(rules, out, &not_plain);
    if (aspect == TW_ASPECT_TIMERS) tw_timers_archive_all(&archive, &keeping);
    if (aspect == TW_ASPECT_TILES && world->edits)
        tw_archive_unsigned(&archive, 1, world->edits->history);
    if (aspect == TW_ASPECT_REST) tw_world_archive_rest(&archive, &keeping);
    if (aspect == TW_ASPECT_REALM) tw_realm_archive_rolls(&archive, &game->realm);
    if (aspect == TW_ASPECT_PLAYERS) tw_realm_archive_play(&archive, &game->realm);
    if (aspect == TW_ASPECT_EVENTS) tw_journal_archive(&archive, &game->realm.journal, false);
}

/* Leaves in `scratch` what it has hashed, unless that is entities. */
static tw_check measure(tw_game *game, tw_aspect aspect, uint32_t place, tw_buffer *scratch) {
    tw_world *world = aspect < TW_ASPECT_REALM ? game->realm.worlds.items[place] : NULL;
    tw_check check = {aspect, place};
    if (aspect <= TW_ASPECT_ENTITIES) hash_entities(world, &check, scratch);
    scratch->count = 0;
    if (aspect <= TW_ASPECT_ENTITIES) return check;
    write_aspect(game, world, aspect, scratch);
    check.hash = scratch->count ? (uint32_t)XXH3_64bits(scratch->items, scratch->count) : 0;
    return check;
}

static void take(tw_checker *checker, tw_game *game, tw_aspect aspect, uint32_t place,
                 tw_checks *checks) {
    size_t index = (size_t)place * TW_ASPECT_COUNT + aspect;
    tw_vec_extend(&checker->due_ticks, index + 1);
    uint64_t *due_tick = &checker->due_ticks.items[index];
    if (game->realm.tick < *due_tick) return;
    tw_vec_push(checks, measure(game, aspect, place, &checker->scratch));
    size_t size = checker->scratch.count;
    size_t sharers = aspect < TW_ASPECT_REALM ? game->realm.worlds.count : 1;
    *due_tick = game->realm.tick + 1 + size * sharers / BYTES_PER_TICK;
    /* Each large one has its own tick in a round, so that their times do not add up. */
    while (size > BYTES_PER_TICK && (*due_tick + place) % TW_ASPECT_COUNT != aspect) ++*due_tick;
    if (size > MAX_BYTES) *due_tick = UINT64_MAX;
}

void tw_checker_take(tw_checker *checker, tw_game *game, tw_checks *checks) {
    checks->count = 0;
    for (uint32_t place = 0; place < game->realm.worlds.count; place++)
        for (tw_aspect aspect = 0; aspect < TW_ASPECT_REALM; aspect++)
            take(checker, game, aspect, place, checks);
    for (tw_aspect aspect = TW_ASPECT_REALM; aspect < TW_ASPECT_COUNT; aspect++)
        take(checker, game, aspect, 0, checks);
}

/* If one entity's hash is off by some amount, the locator is off by that times its id. */
static const tw_entity *find_culprit(const tw_world *world, tw_check a, tw_check b) {
    TW_EACH (entity, &world->entities)
        if (entity->alive && (a.hash - b.hash) * entity->id == a.locator - b.locator) return entity;
    return NULL;
}

static void describe(const tw_realm *realm, tw_check recorded, tw_check found, tw_error *what) {
    const char *aspect = descriptions[recorded.aspect];
    if (recorded.aspect >= TW_ASPECT_REALM) {
        tw_error_set(what, (tw_place){0}, "%s", aspect);
        return;
    }
    const tw_world *world = realm->worlds.items[recorded.world];
    bool of_entities = recorded.aspect <= TW_ASPECT_ENTITIES;
    const tw_entity *culprit = of_entities ? find_culprit(world, recorded, found) : NULL;
    if (culprit)
        tw_error_set(what, (tw_place){0}, "the %s of entity %" PRIu64 " (%s) on map %s", aspect,
                     culprit->id, culprit->avatar ? "player" : culprit->kind, world->map->name);
    else
        tw_error_set(what, (tw_place){0}, "the %s%s on map %s", aspect,
                     of_entities ? " of entities" : "", world->map->name);
}

bool tw_checker_verify(tw_checker *checker, tw_game *game, const tw_checks *checks,
                       tw_error *what) {
    TW_EACH (check, checks) {
        if (check->aspect < TW_ASPECT_REALM && check->world >= game->realm.worlds.count) {
            tw_error_set(what, (tw_place){0}, "the number of maps");
            return false;
        }
        tw_check found = measure(game, check->aspect, check->world, &checker->scratch);
        if (found.hash == check->hash) continue;
        describe(&game->realm, *check, found, what);
        return false;
    }
    return true;
}
