#include "recording/checks.h"

#include "realm/archive.h"
#include "world/archive.h"
#include "world/edits.h"
#include "world/timers.h"

#include <inttypes.h>
#include <xxhash.h>

/* A kibibyte takes about 15 microseconds to write and hash, and an entity about 1.5. */
enum {
    ENTITIES_PER_TICK = 256, /* That are hashed in full, shared among the worlds, */
    MIN_ENTITIES = 16,       /* though each has this many. */
    LIGHT_BYTES = 8 << 10,   /* For each other aspect on an average tick, shared likewise. */
    BUSY_BYTES = 64 << 10,   /* Once a tick has had these, what is not light waits for the next. */
    MAX_BYTES = 256 << 10,   /* An aspect that is larger is left to audits. */
    ITEM_BYTES = 32,         /* Roughly, of a timer, guild, account, ban or player. */
    RESPITE_TICKS = 8, /* Before a first turn that is not light: ticks after a fork are slow. */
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
    tw_vec_clear(&checker->turns);
    tw_vec_clear(&checker->scratch);
    checker->leaves_out = false;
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

/* Sums, so that the locator works. */
static void hash_entities(tw_world *world, tw_check *check, tw_buffer *scratch) {
    size_t end = TW_MIN((size_t)check->first + check->count, world->entities.count);
    bool in_full = check->aspect == TW_ASPECT_ENTITIES;
    for (size_t i = check->first; i < end; i++) {
        tw_entity *entity = &world->entities.items[i];
        if (!entity->alive) continue;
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

static size_t weigh_timers(const tw_world *world, size_t most) {
    size_t bytes = 0, cursor = 0;
    for (const tw_timer *timer; bytes <= most && (timer = tw_timers_next(world, &cursor));)
        bytes += ITEM_BYTES + (timer->data ? strlen(timer->data) : 0);
    return bytes;
}

/* Guesses the size of an aspect that may be vast, and stops once past `most`. */
static size_t weigh(tw_game *game, const tw_world *world, tw_aspect aspect, size_t most) {
    const tw_realm *realm = &game->realm;
    tw_rules *rules = aspect == TW_ASPECT_RULES ? tw_game_stage(game, world)->rules : NULL;
    switch (aspect) {
    case TW_ASPECT_RULES: return rules ? tw_rules_weigh(rules, most) : 0;
    case TW_ASPECT_TIMERS: return weigh_timers(world, most);
    case TW_ASPECT_REALM:
        return ITEM_BYTES * (realm->guilds.in_order.count + realm->accounts.by_id.count +
                             realm->bans.in_order.count);
    case TW_ASPECT_PLAYERS: return ITEM_BYTES * realm->players.count;
    default: return 0;
    }
}

static tw_world *world_of(const tw_game *game, tw_check check) {
    return check.aspect < TW_ASPECT_REALM ? game->realm.worlds.items[check.world] : NULL;
}

/* Gives the check its hash. Leaves in `scratch` what it has hashed, unless that is entities. */
static tw_check measure(tw_game *game, tw_check check, tw_buffer *scratch) {
    tw_world *world = world_of(game, check);
    check.hash = check.locator = 0;
    if (check.aspect <= TW_ASPECT_ENTITIES) hash_entities(world, &check, scratch);
    scratch->count = 0;
    if (check.aspect <= TW_ASPECT_ENTITIES) return check;
    write_aspect(game, world, check.aspect, scratch);
    check.hash = scratch->count ? (uint32_t)XXH3_64bits(scratch->items, scratch->count) : 0;
    return check;
}

/* Replaces `checks` with one of each whole aspect, as yet with no hash. */
static void list_all(const tw_game *game, tw_checks *checks) {
    checks->count = 0;
    for (uint32_t place = 0; place < game->realm.worlds.count; place++)
        for (tw_aspect aspect = 0; aspect < TW_ASPECT_REALM; aspect++)
            tw_vec_push(
                checks,
                (tw_check){aspect, place,
                           .count = aspect <= TW_ASPECT_ENTITIES ? TW_ENTITY_MAX_COUNT : 0});
    for (tw_aspect aspect = TW_ASPECT_REALM; aspect < TW_ASPECT_COUNT; aspect++)
        tw_vec_push(checks, (tw_check){aspect});
}

void tw_checker_audit(tw_checker *checker, tw_game *game, tw_checks *checks) {
    list_all(game, checks);
    TW_EACH (check, checks) *check = measure(game, *check, &checker->scratch);
}

static void narrow_to_next_entities(const tw_game *game, tw_check_turn *turn, tw_check *check) {
    if (turn->next_index >= world_of(game, *check)->entities.count) turn->next_index = 0;
    check->first = turn->next_index;
    check->count = TW_MAX(ENTITIES_PER_TICK / (uint32_t)game->realm.worlds.count, MIN_ENTITIES);
    turn->next_index += check->count;
}

/* Hashes an aspect if it is its turn, and returns whether it was. Adds to this tick's bytes. */
static bool take(tw_checker *checker, tw_game *game, tw_check *check, size_t *bytes) {
    size_t index = (size_t)check->world * TW_ASPECT_COUNT + check->aspect;
    tw_vec_extend(&checker->turns, index + 1);
    tw_check_turn *turn = &checker->turns.items[index];
    if (game->realm.tick < turn->due_tick || (*bytes > BUSY_BYTES && !turn->is_light)) return false;
    if (check->aspect == TW_ASPECT_ENTITIES) narrow_to_next_entities(game, turn, check);

    const tw_world *world = world_of(game, *check);
    if (!turn->due_tick && weigh(game, world, check->aspect, LIGHT_BYTES) > LIGHT_BYTES) {
        turn->due_tick = game->realm.tick + RESPITE_TICKS;
        *bytes += LIGHT_BYTES;
        return false;
    }
    size_t size = turn->is_light ? 0 : weigh(game, world, check->aspect, MAX_BYTES);
    bool fits = size <= MAX_BYTES;
    if (fits) {
        *check = measure(game, *check, &checker->scratch);
        size = checker->scratch.count;
    }
    size_t sharers = check->aspect < TW_ASPECT_REALM ? game->realm.worlds.count : 1;
    turn->is_light = size < LIGHT_BYTES;
    turn->due_tick =
        size > MAX_BYTES ? UINT64_MAX : game->realm.tick + 1 + size * sharers / LIGHT_BYTES;
    checker->leaves_out |= size > MAX_BYTES;
    *bytes += size;
    return fits;
}

void tw_checker_take(tw_checker *checker, tw_game *game, tw_checks *checks) {
    list_all(game, checks);
    size_t taken = 0, bytes = 0;
    TW_EACH (check, checks)
        if (take(checker, game, check, &bytes)) checks->items[taken++] = *check;
    checks->count = taken;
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
        tw_check found = measure(game, *check, &checker->scratch);
        if (found.hash == check->hash) continue;
        describe(&game->realm, *check, found, what);
        return false;
    }
    return true;
}
