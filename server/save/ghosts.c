/* Players who were in play when their map stopped. Each has a presence on record. The next start
 * tells the backend that they left, and makes them ghosts, which wait for their map to be in play
 * so that its rules can be told too.
 *
 * In a cluster they have not left: the node that takes the map is to put them back on it. Only the
 * rules hear of that, since the bodies that they knew are gone. */
#include "map/projection.h"
#include "save/body.h"
#include "save/saver.h"
#include "world/contact/trigger.h"
#include "world/keeping.h"

typedef struct {
    tw_player_id player;
    tw_entity_id entity;
    char *name, *guild;
    tw_ids regions; /* Those that the rules have been told that it is in. */
    char *map, *account;
    /* Only a node writes these. The next to run the map reads just that map's records. */
    bool returns;
    tw_saved_spot spot;
    json_t *fields;
} presence;

static void archive_presence(tw_archive *archive, presence *it) {
    TW_ARCHIVE_WITHIN(archive, 1, it->player, 1, INT32_MAX);
    TW_ARCHIVE_WITHIN(archive, 2, it->entity, 0, INT64_MAX);
    tw_keep_text(archive, 3, &it->name);
    tw_archive_text(archive, 4, &it->guild);
    TW_ARCHIVE_EACH (part, archive, 5, region, &it->regions)
        TW_ARCHIVE_WITHIN(part, 1, *region, 0, INT64_MAX);
    tw_keep_text(archive, 6, &it->map);
    tw_archive_text(archive, 7, &it->account);
    if (!TW_ARCHIVE(archive, 8, it->returns)) return;
    tw_keep_spot(archive, 9, &it->spot);
    tw_archive_json(archive, 10, &it->fields);
    tw_archive_require(archive, !it->fields || json_is_object(it->fields), "fields are no object");
}

void tw_save_write_presence(tw_saver *saver, const tw_player *player) {
    const tw_entity *body = tw_player_body(player);
    presence it = {player->id,
                   body->id,
                   body->name,
                   (char *)tw_guilds_name(&saver->realm->guilds, player->guild),
                   body->contact ? tw_triggers_around(body) : (tw_ids){0},
                   (char *)player->world->map->name,
                   (char *)tw_player_account(player),
                   saver->realm->roster.shared,
                   tw_saved_spot_at(&player->world->map->grid, body->body.position),
                   body->fields.values};
    tw_archive archive = tw_save_begin(saver);
    archive_presence(&archive, &it);
    tw_save_numbered(saver, it.map, "presence", player->id, true);
    tw_vec_clear(&it.regions);
}

static json_t *ghosts_of(tw_saver *saver, const char *map) {
    json_t *list = json_object_get(saver->ghosts, map);
    if (!list) json_object_set_new(saver->ghosts, map, list = json_array());
    return list;
}

static void put_spot(json_t *ghost, tw_saved_spot spot) {
    json_object_update_new(ghost,
                           json_pack("{s:i, s:i}", "x", spot.position.x, "y", spot.position.y));
    if (spot.has_cell)
        json_object_set_new(ghost, "cell", json_pack("[i, i]", spot.cell.x, spot.cell.y));
}

static tw_saved_spot spot_of(const json_t *ghost) {
    tw_saved_spot spot = {0};
    json_unpack((json_t *)ghost, "{s:i, s:i}", "x", &spot.position.x, "y", &spot.position.y);
    spot.has_cell =
        json_unpack((json_t *)ghost, "{s:[i, i]}", "cell", &spot.cell.x, &spot.cell.y) == 0;
    return spot;
}

/* It is `fresh` for as long as its presence is on record. */
static void raise_ghost(tw_saver *saver, const presence *it, tw_saved_spot spot, json_t *fields) {
    json_t *regions = json_array();
    TW_EACH (id, &it->regions) json_array_append_new(regions, json_integer((json_int_t)*id));
    bool returns = it->returns && tw_store_is_shared(saver->store);
    json_t *ghost =
        json_pack("{s:I, s:s, s:s*, s:s*, s:I, s:O*, s:o, s:o*, s:b}", "player",
                  (json_int_t)it->player, "name", it->name, "account", it->account, "guild",
                  it->guild, "entity", (json_int_t)it->entity, "fields", fields, "regions", regions,
                  "handover", returns ? json_true() : NULL, "fresh", true);
    put_spot(ghost, spot);
    json_array_append_new(ghosts_of(saver, it->map), ghost);
}

static void raise_from_body(tw_archive *archive, tw_saver *saver, const presence *it) {
    uint8_t room[8];
    tw_error err;
    saver->scratch.count = 0;
    tw_status status =
        tw_store_get(saver->store, (tw_record_id){"", "body", tw_key_of_number(it->player, room)},
                     &saver->scratch, &err);
    tw_archive its_body = tw_archive_reader(tw_save_written(saver));
    tw_saved_body body = {0};
    tw_saved_body_read(&its_body, &body);
    if (tw_archive_require(archive, status == TW_OK && !its_body.problem, "its body is unreadable"))
        raise_ghost(saver, it, body.spot, body.fields);
    tw_saved_body_clear(&body);
}

static void read_presence(tw_archive *archive, void *saver) {
    presence it = {0};
    archive_presence(archive, &it);
    if (it.returns)
        raise_ghost(saver, &it, it.spot, it.fields);
    else
        raise_from_body(archive, saver, &it);
    free(it.name);
    free(it.guild);
    tw_vec_clear(&it.regions);
    free(it.map);
    free(it.account);
    json_decref(it.fields);
}

static void archive_ghosts(tw_archive *archive, char **map, json_t **list) {
    tw_keep_text(archive, 1, map);
    tw_archive_json(archive, 2, list);
}

static void read_ghosts(tw_archive *archive, void *saver) {
    char *map = NULL;
    json_t *list = NULL;
    archive_ghosts(archive, &map, &list);
    if (tw_archive_require(archive, json_is_array(list), "it is of the wrong type"))
        json_array_extend(ghosts_of(saver, map), list);
    free(map);
    json_decref(list);
}

static void note_leaving(tw_realm *realm, const char *map, const json_t *ghost) {
    json_t *data =
        json_pack("{s:O*, s:O*, s:O*, s:O*}", "player", json_object_get(ghost, "player"), "name",
                  json_object_get(ghost, "name"), "account", json_object_get(ghost, "account"),
                  "guild", json_object_get(ghost, "guild"));
    tw_error too_large; /* Only in damaged data. */
    tw_journal_add(&realm->journal,
                   &(tw_entry){"player.left", map, realm->tick, realm->time_ms, data}, &too_large);
    json_decref(data);
}

/* Deletes the presences of a map's fresh ghosts, and returns whether it had any. */
static bool settle(tw_saver *saver, const char *map, const json_t *list) {
    bool any = false;
    size_t at;
    json_t *ghost;
    json_array_foreach (list, at, ghost) {
        if (json_object_del(ghost, "fresh") != 0) continue;
        any = true;
        uint64_t id = (uint64_t)json_integer_value(json_object_get(ghost, "player"));
        tw_save_numbered(saver, map, "presence", id, false);
        if (json_object_get(ghost, "handover")) continue;
        note_leaving(saver->realm, map, ghost);
        if (!json_object_get(ghost, "account")) tw_save_numbered(saver, "", "body", id, false);
    }
    return any;
}

tw_status tw_save_read_ghosts(tw_saver *saver, const char *map, tw_error *err) {
    if (map) json_object_del(saver->ghosts, map);
    TW_TRY(tw_save_read(saver, map, "ghosts", read_ghosts, saver, err));
    TW_TRY(tw_save_read(saver, map, "presence", read_presence, saver, err));
    if (map) return TW_OK; /* A node writes nothing of a map that may yet fail to open. */
    const char *name;
    json_t *list;
    json_object_foreach (saver->ghosts, name, list) {
        if (!settle(saver, name, list)) continue;
        tw_archive archive = tw_save_begin(saver);
        archive_ghosts(&archive, &(char *){(char *)name}, &list);
        tw_save_single(saver, name, "ghosts", NULL);
    }
    return TW_OK;
}

/* The hooks that a leaving player's world queues, in the same order. */
static void lay(tw_world *world, const json_t *ghost) {
    tw_happening going = {
        .hook = TW_ON_LEAVE,
        .entity = (tw_entity_id)json_integer_value(json_object_get(ghost, "entity")),
        .player = (tw_player_id)json_integer_value(json_object_get(ghost, "player")),
        .name = json_string_value(json_object_get(ghost, "name"))};
    tw_pixels at = tw_map_to_tiles(world->map, tw_saved_spot_on(&world->map->grid, spot_of(ghost)));
    json_t *fields = json_object_get(ghost, "fields");
    going.more =
        json_pack("{s:O*, s:O*, s:f, s:f, s:o, s:O*}", "account", json_object_get(ghost, "account"),
                  "guild", json_object_get(ghost, "guild"), "x", at.x, "y", at.y, "fields",
                  fields ? json_incref(fields) : json_object(), "handover",
                  json_object_get(ghost, "handover"));
    tw_hooks_tell(&world->hooks, going);

    const json_t *regions = json_object_get(ghost, "regions");
    for (size_t i = 0; i < json_array_size(regions); i++) {
        tw_entity_id id = (tw_entity_id)json_integer_value(json_array_get(regions, i));
        const tw_entity *region = tw_entity_get(world, id);
        tw_hooks_tell(&world->hooks, (tw_happening){TW_ON_EXIT, going.entity, id, going.player,
                                                    .name = region ? region->name : ""});
    }
}

void tw_save_lay_ghosts(tw_saver *saver, tw_world *world) {
    const char *map = world->map->name;
    const json_t *list = json_object_get(saver->ghosts, map);
    if (!list) return;
    settle(saver, map, list);
    for (size_t i = 0; i < json_array_size(list); i++) lay(world, json_array_get(list, i));
    tw_commit_delete(saver->commit, (tw_record_id){map, "ghosts"});
    json_object_del(saver->ghosts, map);
}
