/* From the record of a player's body to a player in play. It needs no saver. */
#include "realm/travel.h"
#include "save/body.h"
#include "save/save.h"

static const char damaged[] = "the player's saved body is damaged";

/* Where a record puts its player, on whichever node. */
typedef struct {
    const char *map;
    enum { AT_SPAWN, WHERE_IT_WAS, AT_HOME, AT_TRIPS_END } place;
} landing;

/* NULL unless it is in play and takes players; otherwise its name, as the realm has that. */
static const char *find_map(const tw_realm *realm, const char *name, uint64_t *instance_number) {
    const tw_instance *instance = tw_instance_named(realm, name);
    tw_listing listed = tw_roster_find(&realm->roster, name);
    *instance_number = instance ? instance->number : listed.instance;
    if (instance) return instance->ending ? NULL : instance->name;
    return listed.name || !*name ? listed.name : tw_realm_entrance_name(realm, name);
}

static const tw_stay *stay_of(const tw_login *login, const tw_saved_body *saved) {
    return login->returns && saved->stay.name ? &saved->stay : NULL;
}

/* Where it is bound for; else where it was, if that is still in play; else at the home of the
 * instance that it was in; but at the spawn of any other map that a new login names. */
static landing find_landing(const tw_realm *realm, const tw_login *login,
                            const tw_saved_body *saved) {
    const tw_stay *stay = stay_of(login, saved);
    const char *named = login->map && !stay ? login->map : "";
    uint64_t number;
    landing found = {stay && stay->trip ? find_map(realm, tw_trip_map(stay->trip), &number) : NULL,
                     AT_TRIPS_END};
    if (!found.map && saved->map) {
        const char *map = find_map(realm, saved->map, &number);
        found = (landing){number == saved->instance ? map : NULL, WHERE_IT_WAS};
    }
    if (!found.map && saved->home)
        found = (landing){tw_realm_entrance_name(realm, saved->home), AT_HOME};
    if (found.map && (!*named || strcmp(named, found.map) == 0)) return found;
    const char *map = tw_realm_entrance_name(realm, named);
    return (landing){map, map && saved->home && strcmp(map, saved->home) == 0 ? AT_HOME : AT_SPAWN};
}

const char *tw_save_bound_for(const tw_realm *realm, const tw_login *login, tw_bytes record) {
    tw_archive archive = tw_archive_reader(record);
    tw_saved_body saved = {0};
    if (record.size) tw_saved_body_read(&archive, &saved);
    const char *map = find_landing(realm, login, &saved).map;
    tw_saved_body_clear(&saved);
    return map;
}

/* Fails if the player has a trip, and is not to be put at its end. */
static tw_status find_position(const tw_login *login, const tw_saved_body *saved, landing found,
                               tw_whereabouts *at, tw_error *err) {
    const tw_map *map = at->world->map;
    if (found.place == AT_TRIPS_END) {
        TW_TRY(tw_trip_locate(at->stay->trip, at->world, login->player, &at->position, err));
        at->placed = true;
        return TW_OK;
    }
    at->position = tw_saved_spot_on(&map->grid, saved->spot);
    at->placed = found.place == WHERE_IT_WAS &&
                 tw_rect_contains(tw_grid_extent(&map->grid, map->cells), at->position);
    if (!at->stay || !at->stay->trip) return TW_OK;
    return tw_fail(err, TW_ERR_NOT_FOUND, "map %s is no longer in play",
                   tw_trip_map(at->stay->trip));
}

/* One that is in the game already is let past the map's limit of entities, since it has nowhere to
 * go back to. */
static tw_player *join_at(tw_realm *realm, tw_seat seat, const tw_login *login,
                          const tw_whereabouts *at) {
    uint32_t *limit = &at->world->config.max_entities, usual = *limit;
    if (at->stay) *limit = TW_ENTITY_MAX_COUNT - 1;
    tw_player *player = tw_presence_join(realm, seat, login, at);
    *limit = usual;
    return player;
}

static void come_back(tw_realm *realm, tw_seat seat, const tw_login *login, tw_archive *archive,
                      const tw_saved_body *saved) {
    landing found = find_landing(realm, login, saved);
    tw_whereabouts at = {.stay = stay_of(login, saved)};
    tw_error err;
    if (!found.map || tw_realm_find_world(realm, found.map, &at.world, &err) != TW_OK) {
        tw_presence_join(realm, seat, login, NULL);
        return;
    }
    bool is_same_map = strcmp(found.map, saved->map) == 0;
    if (at.stay && !is_same_map) at.from = saved->map;
    tw_status aimed = find_position(login, saved, found, &at, &err);
    tw_player *player = join_at(realm, seat, login, &at);
    if (!player) return;
    tw_saved_body_dress(archive, saved, player, at.placed && is_same_map);
    if (archive->problem) {
        tw_player_body(player)->lasting = false; /* So its record is left as it is. */
        tw_realm_kick(realm, player, damaged);
        return;
    }
    if (at.stay && at.stay->trip)
        tw_trip_finish(realm, at.stay->trip, player, aimed == TW_OK ? NULL : &err);
    if (found.place == AT_HOME) /* If this fails, it stays at the spawn. */
        tw_travel_move(realm, player, &(tw_destination){saved->home, saved->home_object}, &err);
}

/* Ends the login of a player that a cluster has given to this node, and that could not come in. */
static void turn_back(tw_realm *realm, const tw_login *login, const tw_saved_body *saved) {
    tw_realm_note_passage(realm, (tw_passage){TW_PASSAGE_LEFT, login->player});
    if (!stay_of(login, saved)) return;
    tw_realm_note(realm, NULL, "player.left",
                  json_pack("{s:I, s:s, s:s*}", "player", (json_int_t)login->player, "name",
                            saved->stay.name, "account", login->account));
}

void tw_save_join(tw_realm *realm, tw_seat seat, const tw_login *login, tw_bytes record) {
    tw_archive archive = tw_archive_reader(record);
    tw_saved_body saved = {0};
    size_t passages = realm->passages.count;
    if (record.size) tw_saved_body_read(&archive, &saved);
    if (!record.size)
        tw_presence_join(realm, seat, login, NULL);
    else if (archive.problem)
        tw_realm_dismiss(realm, seat, TW_DISMISSED_REFUSED, damaged);
    else
        come_back(realm, seat, login, &archive, &saved);
    if (login->player && login->role != TW_ROLE_WATCHER && realm->passages.count == passages &&
        !tw_table_get(&realm->players, login->player))
        turn_back(realm, login, &saved);
    tw_saved_body_clear(&saved);
}
