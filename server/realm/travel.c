#include "realm/travel.h"

#include "base/json.h"
#include "base/text.h"
#include "map/projection.h"
#include "realm/instance.h"
#include "realm/watchers.h"
#include "world/contact/portal.h"
#include "world/edit.h"
#include "world/keeping_parts.h"
#include "world/quirks.h"
#include "world/room.h"

/* Looking through this many objects for a name takes as long as a move. */
enum { OBJECTS_PER_MOVE = 1024 };

struct tw_trip {
    enum { MOVE, JOURNEY, KICK } kind;
    tw_destination to; /* Of a journey, just the names that it goes by. */
    tw_journey journey;
    char texts[]; /* Those of `to`, or the reason for a kick. */
};

/* Where a body of this size is to stand. */
static tw_status aim(tw_world *world, tw_player_id player, const tw_destination *to, tw_point size,
                     tw_point *out, tw_error *err) {
    if (to->object && *to->object) {
        tw_spawn_place place;
        TW_TRY(tw_spawn_place_named(world->map, to->object, &place, err));
        tw_edit_settle(world);
        tw_walls walls = tw_chunk_walls(world, NULL);
        tw_random random = {tw_mix(world->config.seed ^ player) ^ world->tick};
        tw_spawn_place_search(&place, world->map, &walls, size, &random, out);
    } else if (to->placed) {
        *out = tw_map_from_tiles(world->map, to->tiles);
        if (!tw_rect_contains(tw_grid_extent(&world->map->grid, world->map->cells), *out))
            return tw_fail(err, TW_ERR_BLOCKED, "%g,%g is off map %s", to->tiles.x, to->tiles.y,
                           world->map->name);
    } else if (world->config.commanders) {
        *out = tw_camera_at_spawn(world).at;
    } else {
        return tw_entity_find_start(world, size, player, out, err);
    }
    if (world->config.commanders || tw_entity_find_room(world, size, out)) return TW_OK;
    tw_pixels at = tw_map_to_tiles(world->map, *out);
    return tw_fail(err, TW_ERR_BLOCKED, "map %s has no room for a player near %g,%g",
                   world->map->name, at.x, at.y);
}

static tw_status put(tw_realm *realm, tw_player *player, tw_world *world, tw_point position,
                     tw_error *err) {
    tw_entity *old = tw_player_body(player);
    if (world == player->world) return tw_entity_teleport(world, old, position, err);
    tw_placement placement = {
        .position = position, .name = old->name, .guild = player->guild, .owner = player->id};
    tw_avatar *avatar;
    TW_TRY(tw_avatar_create(world, player->avatar->seat, placement, true, &avatar, err));
    tw_entity *body = tw_avatar_entity(world, avatar);
    tw_status status =
        old->fields.values ? tw_fields_update(world, body, old->fields.values, err) : TW_OK;
    if (status != TW_OK) {
        tw_avatar_destroy(world, avatar);
        return status;
    }
    tw_quirks quirks = tw_quirks_of(player->world, old);
    tw_quirks_give(world, body, &quirks);
    tw_combat_carry(player->world, old, world, body);

    /* As after a teleport, inputs that are under way were meant for somewhere else. */
    tw_avatar_halt(player->world, player->avatar);
    tw_combat_drop_orders(player->world, player->avatar);
    tw_post_forward(player->world, player->avatar, world, avatar);
    avatar->sequence = player->avatar->sequence;
    avatar->epoch = player->avatar->epoch + 1;
    tw_realm_reseat(realm, player, world, avatar);
    return TW_OK;
}

/* *out is NULL for an instance that has yet to open. */
static tw_status find_target(const tw_realm *realm, const char *name, tw_world **out,
                             tw_error *err) {
    const tw_instance *instance = tw_instance_named(realm, name);
    if (!instance) return tw_realm_find_world(realm, name, out, err);
    if (instance->ending) return tw_fail(err, TW_ERR_NOT_FOUND, "instance %s is ending", name);
    *out = instance->world;
    return TW_OK;
}

static struct tw_trip *make_move(const tw_destination *to) {
    const char *object = to->object ? to->object : "";
    size_t map_size = strlen(to->map) + 1, object_size = strlen(object) + 1;
    struct tw_trip *trip = tw_alloc(1, sizeof *trip + map_size + object_size);
    trip->to = *to;
    trip->to.map = memcpy(trip->texts, to->map, map_size);
    trip->to.object = memcpy(trip->texts + map_size, object, object_size);
    return trip;
}

static struct tw_trip *make_journey(const tw_journey *journey) {
    struct tw_trip *trip = tw_alloc(1, sizeof *trip);
    *trip =
        (struct tw_trip){JOURNEY, {trip->journey.link.map, trip->journey.link.object}, *journey};
    return trip;
}

static struct tw_trip *make_kick(const char *text) {
    size_t size = strlen(text) + 1;
    struct tw_trip *trip = tw_alloc(1, sizeof *trip + size);
    trip->kind = KICK;
    memcpy(trip->texts, text, size);
    return trip;
}

static void send_on(tw_realm *realm, tw_player *player, struct tw_trip *trip) {
    free(player->trip);
    player->trip = trip;
    tw_realm_send(realm, player, trip->to.map);
}

tw_status tw_travel_move(tw_realm *realm, tw_player *player, const tw_destination *to,
                         tw_error *err) {
    if (tw_realm_is_elsewhere(realm, to->map)) {
        send_on(realm, player, make_move(to));
        return TW_OK;
    }
    tw_world *world;
    TW_TRY(find_target(realm, to->map, &world, err));
    if (!world) return tw_fail(err, TW_ERR_BLOCKED, "instance %s has yet to open", to->map);
    tw_point size = world == player->world ? tw_player_body(player)->body.size
                                           : tw_prefab_of_players(world).size;
    tw_point position;
    TW_TRY(aim(world, player->id, to, size, &position, err));
    return put(realm, player, world, position, err);
}

static void plan(tw_realm *realm, tw_player *player, struct tw_trip *trip) {
    if (player->trip && player->trip->kind == KICK) {
        free(trip);
        return;
    }
    if (!player->trip) tw_vec_push(&realm->travellers, player->id);
    free(player->trip);
    player->trip = trip;
}

tw_status tw_travel_plan_move(tw_realm *realm, tw_player *player, const tw_destination *to,
                              tw_error *err) {
    tw_world *world;
    if (!tw_realm_is_elsewhere(realm, to->map)) TW_TRY(find_target(realm, to->map, &world, err));
    tw_instance_expect(realm, tw_instance_named(realm, to->map));
    plan(realm, player, make_move(to));
    return TW_OK;
}

void tw_travel_plan_kick(tw_realm *realm, tw_player *player, const char *text) {
    plan(realm, player, make_kick(text));
}

void tw_travel_archive_trip(tw_archive *archive, struct tw_trip **trip, tw_player_id player,
                            tw_world *world) {
    bool reads = tw_archive_reads(archive);
    struct tw_trip it = reads ? (struct tw_trip){0} : **trip;
    char *text = reads ? NULL : (*trip)->texts, *object = (char *)it.to.object;
    bool is_from_here = it.journey.from == world;
    TW_ARCHIVE_WITHIN(archive, 1, it.kind, MOVE, KICK);
    if (it.kind == JOURNEY) {
        TW_ARCHIVE(archive, 2, is_from_here);
        TW_ARCHIVE(archive, 3, it.journey.entity);
        tw_keep_point(archive, 4, &it.journey.size, TW_BODY_MAX_SIZE);
        TW_ARCHIVE_WITHIN(archive, 5, it.journey.fall, -TW_BODY_MAX_SPEED, TW_BODY_MAX_SPEED);
        TW_ARCHIVE_PART (part, archive, 6, true) tw_link_archive(part, &it.journey.link);
        tw_archive_require(archive, it.journey.size.x > 0 && it.journey.size.y > 0,
                           "a traveller has no size");
        it.journey.player = player;
        it.journey.from = is_from_here ? world : NULL;
        if (reads) *trip = make_journey(&it.journey);
        return;
    }
    tw_keep_text(archive, 7, &text);
    tw_archive_text(archive, 8, &object);
    TW_ARCHIVE(archive, 9, it.to.placed);
    tw_keep_pixels(archive, 10, &it.to.tiles);
    if (!reads) return;
    *trip = it.kind == KICK ? make_kick(text)
                            : make_move(&(tw_destination){text, object, it.to.placed, it.to.tiles});
    free(text);
    free(object);
}

static void report_failure(tw_realm *realm, const tw_player *player, const char *to,
                           tw_error *err) {
    tw_realm_note_player(
        realm, player, "player.move_failed",
        json_pack("{s:o, s:o}", "to", tw_json_plain(to), "reason", tw_json_plain(err->message)));
    tw_error_set(err, (tw_place){0}, "a player cannot be moved from map %s: %s",
                 player->world->map->name, err->message);
    realm->host.complain(realm->host.context, err->message);
}

const char *tw_trip_map(const struct tw_trip *trip) {
    return trip->kind == KICK ? "" : trip->to.map;
}

tw_status tw_trip_locate(const struct tw_trip *trip, tw_world *world, tw_player_id player,
                         tw_point *out, tw_error *err) {
    tw_point size = tw_prefab_of_players(world).size;
    if (trip->kind != JOURNEY) return aim(world, player, &trip->to, size, out, err);
    tw_journey journey = trip->journey;
    journey.from = world;
    return tw_journey_locate(&journey, (tw_atlas){0}, &world, out, err);
}

void tw_trip_finish(tw_realm *realm, const struct tw_trip *trip, const tw_player *player,
                    tw_error *failure) {
    if (failure)
        report_failure(realm, player, tw_trip_map(trip), failure);
    else if (trip->kind == JOURNEY)
        tw_journey_arrive(&trip->journey, player->world, tw_player_body(player));
}

void tw_travel_follow_portals(tw_realm *realm, tw_world *world) {
    for (tw_journey journey; tw_portal_next_journey(world, &journey);) {
        tw_player *player = tw_table_get(&realm->players, journey.player);
        if (player->trip) continue; /* What the rules have asked for comes first. */
        plan(realm, player, make_journey(&journey));
    }
}

/* It may have been moved otherwise while it waited its turn. */
static bool is_overtaken(const tw_player *player, const tw_journey *journey) {
    return player->world != journey->from || tw_player_body(player)->id != journey->entity;
}

static tw_status go_through(tw_realm *realm, tw_player *player, const tw_journey *journey,
                            tw_error *err) {
    if (is_overtaken(player, journey)) return TW_OK;
    if (tw_realm_is_elsewhere(realm, journey->link.map)) {
        send_on(realm, player, make_journey(journey));
        return TW_OK;
    }
    tw_world *world;
    tw_point position;
    TW_TRY(tw_journey_locate(journey, (tw_atlas){realm->worlds.items, realm->worlds.count}, &world,
                             &position, err));
    TW_TRY(find_target(realm, world->map->name, &world, err));
    TW_TRY(put(realm, player, world, position, err));
    tw_journey_arrive(journey, world, tw_player_body(player));
    return TW_OK;
}

const tw_link *tw_travel_is_lost(const tw_realm *realm, const tw_player *player) {
    const struct tw_trip *trip = player->trip;
    bool lost = realm->roster.shared && trip && trip->kind == JOURNEY && !*trip->to.map &&
                trip->journey.link.on_any_map;
    return lost ? &trip->journey.link : NULL;
}

void tw_travel_direct(tw_realm *realm, tw_player *player, const char *map) {
    if (!tw_travel_is_lost(realm, player)) return;
    tw_link *link = &player->trip->journey.link;
    link->on_any_map = false; /* With no map, it then fails as one to its own would. */
    if (map) tw_text_format(link->map, sizeof link->map, "%s", map);
}

/* In moves. */
static int64_t cost_of(const tw_realm *realm, const tw_destination *to) {
    tw_world *world;
    tw_error missing;
    size_t objects = 0;
    if (*to->object && tw_realm_find_world(realm, to->map, &world, &missing) == TW_OK)
        TW_EACH (layer, &world->map->layers) objects += layer->object_count;
    return 1 + (int64_t)(objects / OBJECTS_PER_MOVE);
}

/* False if the player must wait. */
static bool take_trip(tw_realm *realm, tw_player *player, int64_t *moves_left) {
    struct tw_trip *trip = player->trip;
    if (trip->kind == KICK) {
        tw_realm_kick(realm, player, trip->texts);
        return true;
    }
    tw_instance *instance = tw_instance_named(realm, trip->to.map);
    tw_instance_expect(realm, instance);
    if (*moves_left <= 0 || (instance && !instance->world) || tw_travel_is_lost(realm, player))
        return false;
    *moves_left -= cost_of(realm, &trip->to);
    player->trip = NULL; /* The player may not outlast it. */
    tw_error err;
    tw_status status = trip->kind == MOVE ? tw_travel_move(realm, player, &trip->to, &err)
                                          : go_through(realm, player, &trip->journey, &err);
    if (status != TW_OK) report_failure(realm, player, trip->to.map, &err);
    free(trip);
    return true;
}

/* To the instance's home; or to that map's spawn, or the first map's, if it comes to that. */
static void send_home(tw_realm *realm, const tw_instance *instance, tw_player *player,
                      int64_t *moves_left) {
    tw_destination home = {instance->home, instance->home_object};
    const char *first = tw_realm_entrance_name(realm, "");
    tw_error err;
    *moves_left -= cost_of(realm, &home);
    if (tw_travel_move(realm, player, &home, &err) == TW_OK) return;
    report_failure(realm, player, home.map, &err);
    if (tw_travel_move(realm, player, &(tw_destination){.map = home.map}, &err) == TW_OK) return;
    if (first && tw_travel_move(realm, player, &(tw_destination){.map = first}, &err) == TW_OK)
        return;
    tw_realm_kick(realm, player, "the instance has ended, and no map has room");
}

void tw_travel_hand_over(tw_realm *realm, tw_world *world) {
    tw_players players = tw_realm_players(realm, world);
    TW_EACH (each, &players) {
        tw_player *player = *each;
        struct tw_trip *trip = player->trip;
        if (trip && trip->kind == JOURNEY && is_overtaken(player, &trip->journey)) {
            free(trip);
            trip = player->trip = NULL;
        }
        if (trip && trip->kind == KICK)
            tw_realm_kick(realm, player, trip->texts);
        else if (trip && *trip->to.map && strcmp(trip->to.map, world->map->name) != 0)
            tw_realm_send(realm, player, trip->to.map);
        else
            tw_realm_send(realm, player, NULL);
    }
    tw_vec_clear(&players);
    tw_watchers_send(realm, world);
}

void tw_travel_settle(tw_realm *realm) {
    tw_instances_settle(realm);

    int64_t moves_left = TW_TRAVEL_MOVES_PER_TICK;
    size_t waiting = 0;
    TW_EACH (id, &realm->travellers) {
        tw_player *player = tw_table_get(&realm->players, *id);
        if (player && player->trip && !take_trip(realm, player, &moves_left))
            realm->travellers.items[waiting++] = *id;
    }
    realm->travellers.count = waiting;

    TW_EACH (each, &realm->instances) {
        const tw_instance *instance = *each;
        if (!instance->ending || !instance->world || moves_left <= 0) continue;
        tw_players players = tw_realm_players(realm, instance->world);
        TW_EACH (player, &players)
            if (moves_left > 0) send_home(realm, instance, *player, &moves_left);
        tw_vec_clear(&players);
    }
}
