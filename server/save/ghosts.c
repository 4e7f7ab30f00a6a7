/* Players who were in play when the server stopped. Each has a presence on record. The next start
 * tells the backend that they left, and makes them ghosts, which wait for their map to be in play
 * so that its rules can be told too. */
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
} presence;

static void archive_presence(tw_archive *archive, presence *it) {
    TW_ARCHIVE_WITHIN(archive, 1, it->player, 1, INT32_MAX);
    TW_ARCHIVE_WITHIN(archive, 2, it->entity, 0, INT64_MAX);
    tw_keep_text(archive, 3, &it->name);
    tw_archive_text(archive, 4, &it->guild);
    TW_ARCHIVE_EACH (part, archive, 5, region, &it->regions)
        TW_ARCHIVE_WITHIN(part, 1, *region, 0, INT64_MAX);
}

void tw_save_write_presence(tw_saver *saver, const tw_player *player) {
    const tw_entity *body = tw_player_body(player);
    presence it = {player->id, body->id, body->name,
                   (char *)tw_guilds_name(&saver->realm->guilds, player->guild),
                   body->contact ? tw_triggers_around(body) : (tw_ids){0}};
    tw_archive archive = tw_save_begin(saver);
    archive_presence(&archive, &it);
    tw_save_numbered(saver, "", "presence", player->id, true);
    tw_vec_clear(&it.regions);
}

static void raise_ghost(tw_saver *saver, const presence *it, const tw_saved_body *body) {
    tw_realm *realm = saver->realm;
    const tw_account *account = tw_accounts_get(&realm->accounts, it->player);
    json_t *ghost =
        json_pack("{s:I, s:s, s:s*, s:s*}", "player", (json_int_t)it->player, "name", it->name,
                  "account", account ? account->key : NULL, "guild", it->guild);
    tw_error too_large; /* Only in damaged data. */
    tw_journal_add(&realm->journal,
                   &(tw_entry){"player.left", body->map, realm->tick, realm->time_ms, ghost},
                   &too_large);

    json_t *regions = json_array(), *list = json_object_get(saver->ghosts, body->map);
    TW_EACH (id, &it->regions) json_array_append_new(regions, json_integer((json_int_t)*id));
    json_object_update_new(ghost,
                           json_pack("{s:I, s:i, s:i, s:O*, s:o}", "entity", (json_int_t)it->entity,
                                     "x", body->position.x, "y", body->position.y, "fields",
                                     body->fields, "regions", regions));
    if (!list) json_object_set_new(saver->ghosts, body->map, list = json_array());
    json_array_append_new(list, ghost);
    saver->ghosts_changed = true;
    tw_save_numbered(saver, "", "presence", it->player, false);
    if (!account) tw_save_numbered(saver, "", "body", it->player, false);
}

static void read_presence(tw_archive *archive, void *context) {
    tw_saver *saver = context;
    presence it = {0};
    archive_presence(archive, &it);
    uint8_t room[8];
    tw_error err;
    saver->scratch.count = 0;
    tw_status status =
        tw_store_get(saver->store, (tw_record_id){"", "body", tw_key_of_number(it.player, room)},
                     &saver->scratch, &err);
    tw_archive its_body = tw_archive_reader(tw_save_written(saver));
    tw_saved_body body = {0};
    tw_saved_body_read(&its_body, &body);
    if (tw_archive_require(archive, status == TW_OK && !its_body.problem, "its body is unreadable"))
        raise_ghost(saver, &it, &body);
    tw_saved_body_clear(&body);
    free(it.name);
    free(it.guild);
    tw_vec_clear(&it.regions);
}

tw_status tw_save_read_ghosts(tw_saver *saver, tw_error *err) {
    TW_TRY(tw_save_read_json(saver, "", "ghosts", &saver->ghosts, err));
    return tw_save_read(saver, "", "presence", read_presence, saver, err);
}

void tw_save_write_ghosts(tw_saver *saver) {
    if (saver->ghosts_changed) tw_save_json(saver, "", "ghosts", saver->ghosts);
    saver->ghosts_changed = false;
}

/* The hooks that a leaving player's world queues, in the same order. */
static void lay(tw_world *world, const json_t *ghost) {
    tw_happening going = {
        .hook = TW_ON_LEAVE,
        .entity = (tw_entity_id)json_integer_value(json_object_get(ghost, "entity")),
        .player = (tw_player_id)json_integer_value(json_object_get(ghost, "player")),
        .name = json_string_value(json_object_get(ghost, "name"))};
    tw_pixels at = tw_map_to_tiles(
        world->map, (tw_point){(int32_t)json_integer_value(json_object_get(ghost, "x")),
                               (int32_t)json_integer_value(json_object_get(ghost, "y"))});
    json_t *fields = json_object_get(ghost, "fields");
    going.more =
        json_pack("{s:O*, s:O*, s:f, s:f, s:o}", "account", json_object_get(ghost, "account"),
                  "guild", json_object_get(ghost, "guild"), "x", at.x, "y", at.y, "fields",
                  fields ? json_incref(fields) : json_object());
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
    const json_t *list = json_object_get(saver->ghosts, world->map->name);
    for (size_t i = 0; i < json_array_size(list); i++) lay(world, json_array_get(list, i));
    saver->ghosts_changed |= json_object_del(saver->ghosts, world->map->name) == 0;
}
