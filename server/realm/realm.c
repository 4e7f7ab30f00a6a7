#include "realm/realm.h"

#include "base/shortlist.h"
#include "base/text.h"
#include "map/projection.h"
#include "realm/instance.h"
#include "realm/membership.h"
#include "realm/watchers.h"

#include <assert.h>
#include <inttypes.h>

static void destroy_player(tw_player *player) {
    free(player->trip);
    free(player);
}

void tw_realm_clear(tw_realm *realm) {
    tw_player *player;
    for (size_t at = 0; (player = tw_table_next(&realm->players, &at));) destroy_player(player);
    tw_watchers_clear(realm);
    TW_EACH (world, &realm->worlds) tw_world_destroy(*world);
    TW_EACH (instance, &realm->instances) tw_instance_destroy(*instance);
    tw_vec_clear(&realm->seats);
    tw_vec_clear(&realm->worlds);
    tw_table_clear(&realm->players);
    tw_table_clear(&realm->logins);
    tw_table_clear(&realm->guest_names);
    tw_rolls_clear(&realm->guests);
    tw_agenda_clear(&realm->absences);
    tw_accounts_clear(&realm->accounts);
    tw_bans_clear(&realm->bans);
    tw_vec_clear(&realm->travellers);
    tw_vec_clear(&realm->dismissals);
    tw_realm_forget_passages(realm);
    tw_roster_clear(&realm->roster);
    tw_vec_clear(&realm->instances);
    tw_table_clear(&realm->instance_named);
    tw_guilds_clear(&realm->guilds);
    tw_changes_clear(&realm->changes);
    tw_journal_clear(&realm->journal);
    tw_table_clear(&realm->chat.lines);
    tw_table_clear(&realm->masks.noted);
    tw_vec_clear(&realm->masks.waiting);
}

static tw_world *world_named(const tw_realm *realm, const char *name) {
    TW_EACH (world, &realm->worlds)
        if (strcmp((*world)->map->name, name) == 0) return *world;
    return NULL;
}

static tw_status check_no_world(const tw_realm *realm, const char *name, tw_place place,
                                tw_error *err) {
    const tw_world *namesake = world_named(realm, name);
    if (!namesake) return TW_OK;
    return tw_fail_at(err, TW_ERR_ARGUMENT, place, "the name %s is taken by %s", name,
                      namesake->map->path);
}

tw_status tw_realm_check_name(const tw_realm *realm, const char *name, tw_error *err) {
    if (tw_instance_named(realm, name))
        return tw_fail(err, TW_ERR_ARGUMENT, "the name %s is taken by an instance", name);
    if (tw_realm_is_elsewhere(realm, name))
        return tw_fail(err, TW_ERR_ARGUMENT, "the name %s is taken by a map of the cluster", name);
    return check_no_world(realm, name, (tw_place){0}, err);
}

tw_status tw_realm_add_world(tw_realm *realm, tw_world *world, tw_error *err) {
    tw_status status =
        check_no_world(realm, world->map->name, (tw_place){world->map->path, 0}, err);
    if (status != TW_OK) {
        tw_world_destroy(world);
        return status;
    }
    world->guilds = &realm->guilds;
    tw_vec_push(&realm->worlds, world);
    return TW_OK;
}

void tw_realm_remove_world(tw_realm *realm, tw_world *world) {
    assert(world->avatars.count == 0);
    tw_watchers_evict(realm, world);
    size_t kept = 0;
    TW_EACH (each, &realm->worlds)
        if (*each != world) realm->worlds.items[kept++] = *each;
    realm->worlds.count = kept;
    world->guilds = NULL;
}

static tw_status no_such_map(const tw_realm *realm, const char *name, tw_error *err) {
    if (!name || !*name) return tw_fail(err, TW_ERR_NOT_FOUND, "no map is loaded");
    if (!tw_realm_is_elsewhere(realm, name))
        return tw_fail(err, TW_ERR_NOT_FOUND, "no map is named \"%s\"", name);
    const char *node = tw_roster_find(&realm->roster, name).node;
    if (!node) return tw_fail(err, TW_ERR_NOT_FOUND, "map %s is between nodes; try again", name);
    return tw_fail(err, TW_ERR_NOT_FOUND, "map %s runs on node %s", name, node);
}

bool tw_realm_is_elsewhere(const tw_realm *realm, const char *name) {
    return tw_roster_find(&realm->roster, name).name && !world_named(realm, name) &&
           !tw_instance_named(realm, name);
}

const char *tw_realm_entrance_name(const tw_realm *realm, const char *name) {
    tw_listing listed =
        *name ? tw_roster_find(&realm->roster, name) : tw_roster_first(&realm->roster);
    if (listed.name) return listed.instance ? NULL : listed.name;
    TW_EACH (world, &realm->worlds) {
        const char *its_name = (*world)->map->name;
        if ((!*name || strcmp(its_name, name) == 0) && !tw_instance_named(realm, its_name))
            return its_name;
    }
    return NULL;
}

tw_status tw_realm_find_entrance(const tw_realm *realm, const char *name, tw_world **out,
                                 tw_error *err) {
    const char *entrance = tw_realm_entrance_name(realm, name);
    tw_world *world = entrance ? world_named(realm, entrance) : NULL;
    if (!world) return no_such_map(realm, entrance ? entrance : name, err);
    *out = world;
    return TW_OK;
}

static size_t count_maps(const tw_realm *realm) {
    size_t count = realm->worlds.count, at;
    TW_EACH (instance, &realm->instances) count -= (*instance)->world != NULL;
    const json_t *map;
    json_array_foreach (realm->roster.maps, at, map) {
        const char *name = json_string_value(json_object_get(map, "name"));
        count += name && tw_realm_is_elsewhere(realm, name) && tw_realm_entrance_name(realm, name);
    }
    return count;
}

tw_status tw_realm_find_world(const tw_realm *realm, const char *name, tw_world **out,
                              tw_error *err) {
    if (!name) {
        size_t count = count_maps(realm);
        if (count <= 1) return tw_realm_find_entrance(realm, "", out, err);
        return tw_fail(err, TW_ERR_ARGUMENT, "say which map: %zu are running", count);
    }
    tw_world *world = world_named(realm, name);
    if (!world)
        return no_such_map(realm, realm->worlds.count || realm->roster.shared ? name : NULL, err);
    *out = world;
    return TW_OK;
}

void tw_realm_note_passage(tw_realm *realm, tw_passage passage) {
    if (!realm->roster.shared) return;
    if (passage.map) passage.map = tw_strdup(passage.map);
    tw_vec_push(&realm->passages, passage);
}

void tw_realm_forget_passages(tw_realm *realm) {
    TW_EACH (passage, &realm->passages) free(passage->map);
    tw_vec_clear(&realm->passages);
}

static tw_happening happening_to(const tw_player *player, tw_hook hook, json_t *more) {
    const tw_entity *body = tw_player_body(player);
    return (tw_happening){
        .hook = hook, .entity = body->id, .player = player->id, .name = body->name, .more = more};
}

/* `from` and `to` are NULL unless the player is changing maps. */
static void tell_of_arrival(const tw_player *player, const char *from, bool handover) {
    tw_hooks_tell(&player->world->hooks,
                  happening_to(player, TW_ON_JOIN,
                               json_pack("{s:s*, s:s*, s:s*, s:o*}", "from", from, "account",
                                         tw_player_account(player), "role",
                                         player->role ? tw_role_name(player->role) : NULL,
                                         "handover", handover ? json_true() : NULL)));
}

static void depart(tw_realm *realm, const tw_player *player, tw_going going, const char *to) {
    static const enum tw_passage_kind kinds[] = {[TW_GOING_OUT] = TW_PASSAGE_LEFT,
                                                 [TW_GOING_NEARBY] = TW_PASSAGE_MOVED,
                                                 [TW_GOING_TO_NODE] = TW_PASSAGE_SENT};
    tw_world *world = player->world;
    if (realm->host.leaving) realm->host.leaving(realm->host.context, player, going);
    tw_realm_note_passage(realm,
                          (tw_passage){kinds[going], player->id, player->login, player->role,
                                       player->avatar->seat, (char *)(to ? to : world->map->name)});
    const tw_entity *body = tw_player_body(player);
    tw_pixels at = tw_map_to_tiles(world->map, body->body.position);
    json_t *more = json_pack(
        "{s:s*, s:s*, s:s*, s:f, s:f, s:o}", "to", to, "account", tw_player_account(player),
        "guild", tw_guilds_name(&realm->guilds, player->guild), "x", at.x, "y", at.y, "fields",
        body->fields.values ? json_incref(body->fields.values) : json_object());
    if (going == TW_GOING_TO_NODE && !to) json_object_set_new(more, "handover", json_true());
    tw_hooks_tell(&world->hooks, happening_to(player, TW_ON_LEAVE, more));
    tw_avatar_destroy(world, player->avatar);
}

static void grant_rights(const tw_player *player) {
    player->avatar->rights = tw_role_rights(player->role);
}

void tw_realm_enrol(tw_realm *realm, tw_player *player) {
    grant_rights(player);
    tw_table_put(&realm->players, player->id, player);
    if (!player->account) tw_rolls_add(&realm->guests, player->guild, player->id);
    if (player->login) tw_table_put(&realm->logins, player->login, player);
    if (!player->account)
        tw_table_put(&realm->guest_names, tw_login_name_key(tw_player_body(player)->name), player);
    if (tw_player_is_away(player)) {
        tw_agenda_set(&realm->absences, player->id, player->leave_tick);
        return;
    }
    tw_agenda_cancel(&realm->absences, player->id);
    uint32_t index = player->avatar->seat.index;
    tw_vec_extend(&realm->seats, (size_t)index + 1);
    assert(!realm->seats.items[index]);
    realm->seats.items[index] = player;
}

static void note_move(tw_realm *realm, const tw_player *player, const char *from) {
    tw_realm_note_player(realm, player, "player.moved", json_pack("{s:s}", "from", from));
}

tw_player *tw_realm_add_player(tw_realm *realm, const tw_player *player, bool returns,
                               const char *from) {
    tw_player *added = tw_alloc(1, sizeof *added);
    *added = *player;
    tw_realm_enrol(realm, added);
    tell_of_arrival(added, from, returns && !from);
    if (!returns) tw_realm_note_player(realm, added, "player.joined", NULL);
    if (from) note_move(realm, added, from);
    if (tw_player_is_away(added))
        tw_realm_note_player(realm, added, "player.away", NULL);
    else if (returns && !from)
        tw_realm_note_player(realm, added, "player.resumed", NULL);
    return added;
}

static void remove_player(tw_realm *realm, tw_player *player, tw_going going, const char *to) {
    if (!tw_player_is_away(player)) realm->seats.items[player->avatar->seat.index] = NULL;
    tw_table_remove(&realm->players, player->id);
    tw_rolls_remove(&realm->guests, player->guild, player->id);
    tw_table_remove(&realm->logins, player->login);
    if (!player->account)
        tw_table_remove(&realm->guest_names, tw_login_name_key(tw_player_body(player)->name));
    tw_agenda_cancel(&realm->absences, player->id);
    depart(realm, player, going, to);
    destroy_player(player);
}

void tw_realm_leave(tw_realm *realm, tw_player *player) {
    tw_realm_note_deaths(realm, player->world);
    tw_realm_note_player(realm, player, "player.left", NULL);
    remove_player(realm, player, TW_GOING_OUT, NULL);
}

void tw_realm_send(tw_realm *realm, tw_player *player, const char *to) {
    tw_realm_note_deaths(realm, player->world);
    remove_player(realm, player, TW_GOING_TO_NODE, to);
}

void tw_realm_dismiss(tw_realm *realm, tw_seat seat, enum tw_dismissal_cause cause,
                      const char *text) {
    if (!seat.serial) return; /* The player is away. */
    tw_dismissal dismissal = {.seat = seat, .cause = cause};
    tw_text_format(dismissal.text, sizeof dismissal.text, "%s", text);
    tw_vec_push(&realm->dismissals, dismissal);
}

void tw_realm_kick(tw_realm *realm, tw_player *player, const char *text) {
    tw_realm_dismiss(realm, player->avatar->seat, TW_DISMISSED_KICKED, text);
    tw_realm_leave(realm, player);
}

void tw_realm_reseat(tw_realm *realm, tw_player *player, tw_world *world, tw_avatar *avatar) {
    const char *from = player->world->map->name;
    tw_realm_note_deaths(realm, player->world);
    depart(realm, player, TW_GOING_NEARBY, world->map->name);
    player->world = world;
    player->avatar = avatar;
    grant_rights(player);
    tell_of_arrival(player, from, false);
    note_move(realm, player, from);
}

tw_player *tw_realm_seated(const tw_realm *realm, tw_seat seat) {
    tw_player *player = seat.index < realm->seats.count ? realm->seats.items[seat.index] : NULL;
    return player && player->avatar->seat.serial == seat.serial ? player : NULL;
}

tw_player *tw_realm_player_of(const tw_realm *realm, const char *account) {
    const tw_account *found = account ? tw_accounts_find(&realm->accounts, account) : NULL;
    return found ? tw_table_get(&realm->players, found->id) : NULL;
}

tw_status tw_realm_find_player(const tw_realm *realm, uint64_t id, tw_player **out, tw_error *err) {
    tw_player *player = tw_table_get(&realm->players, id);
    if (!player) return tw_fail(err, TW_ERR_NOT_FOUND, "no player has the id %" PRIu64, id);
    *out = player;
    return TW_OK;
}

static int compare_ids(const void *a, const void *b) {
    tw_player_id left = (*(tw_player *const *)a)->id, right = (*(tw_player *const *)b)->id;
    return TW_ORDER(left, right);
}

tw_players tw_realm_page_players(const tw_realm *realm, const tw_world *world, uint64_t after,
                                 size_t most) {
    tw_players players = {0};
    tw_player *player;
    for (size_t at = 0; (player = tw_table_next(&realm->players, &at));)
        if (player->id > after && (!world || player->world == world)) tw_vec_push(&players, player);
    tw_vec_shortlist(&players, most, compare_ids);
    return players;
}

tw_players tw_realm_players(const tw_realm *realm, const tw_world *world) {
    return tw_realm_page_players(realm, world, 0, SIZE_MAX);
}

tw_status tw_realm_emit(tw_realm *realm, const tw_world *world, const char *type,
                        const json_t *data, tw_error *err) {
    tw_entry entry = {type, world ? world->map->name : NULL, realm->tick, realm->time_ms, data};
    return tw_journal_add(&realm->journal, &entry, err);
}

void tw_realm_note(tw_realm *realm, const tw_world *world, const char *type, json_t *data) {
    tw_error too_large;
    tw_status status = tw_realm_emit(realm, world, type, data, &too_large);
    assert(status == TW_OK);
    (void)status;
    json_decref(data);
}

void tw_realm_note_player(tw_realm *realm, const tw_player *player, const char *type,
                          json_t *data) {
    json_t *all = json_pack("{s:I, s:s, s:s*, s:s*}", "player", (json_int_t)player->id, "name",
                            tw_player_body(player)->name, "account", tw_player_account(player),
                            "guild", tw_guilds_name(&realm->guilds, player->guild));
    if (data) json_object_update_new(all, data);
    tw_realm_note(realm, player->world, type, all);
}

void tw_realm_note_deaths(tw_realm *realm, tw_world *world) {
    size_t count;
    const tw_fallen *fallen = tw_combat_take_fallen(world, &count);
    for (size_t i = 0; i < count; i++) {
        const tw_player *player = tw_table_get(&realm->players, fallen[i].player);
        json_t *data = json_object();
        if (fallen[i].killer) json_object_set_new(data, "killer", json_integer(fallen[i].killer));
        if (fallen[i].attacker)
            json_object_set_new(data, "attacker", json_integer((json_int_t)fallen[i].attacker));
        tw_realm_note_player(realm, player, "player.died", data);
    }
}

tw_status tw_realm_find_guild(const tw_realm *realm, const char *name, tw_guild_id *out,
                              tw_error *err) {
    return tw_guilds_find(&realm->guilds, name, out, err);
}

tw_status tw_realm_found_guild(tw_realm *realm, const char *name, tw_guild_id *out, tw_error *err) {
    if (tw_realm_find_guild(realm, name, out, err) == TW_OK) return TW_OK;
    return tw_membership_found(realm, name, out, err);
}
