#include "app/node/opening.h"

#include "app/node/station.h"
#include "base/json.h"
#include "realm/watchers.h"

static tw_world *source_here(const tw_game *game, const tw_lease *lease) {
    tw_world *source = NULL;
    tw_realm_find_world(&game->realm, lease->source, &source, &(tw_error){0});
    return source;
}

/* A world as its file has it, and what it is to be opened with. */
typedef struct {
    tw_world *world;
    const tw_config *config;
    const tw_stage *original;
} blank;

static tw_status make_blank(const tw_game *game, const tw_lease *lease, const tw_volume *volume,
                            blank *out, tw_error *err) {
    const tw_world *source = lease->instance ? source_here(game, lease) : NULL;
    if (!source && !volume)
        return tw_fail(err, TW_ERR_BLOCKED, "this node has no map %s", lease->source);
    if (!source && !volume->world)
        return tw_fail(err, TW_ERR_FORMAT, "%s", volume->failure.message);
    out->original = source ? tw_game_stage(game, source) : NULL;
    out->config = source ? &out->original->config : &volume->config;
    return tw_stage_copy_world(source ? source : volume->world, lease->map, lease->instance,
                               &out->world, err);
}

static tw_status open_world(tw_game *game, const tw_lease *lease, const tw_volume *volume,
                            json_t *data, tw_world **out, tw_error *err) {
    blank it = {tw_game_coming_world(game, lease->map)};
    if (!it.world) TW_TRY(make_blank(game, lease, volume, &it, err));
    TW_TRY(tw_game_open_world(game, it.config, it.world, it.original, data, err));
    *out = it.world;
    return TW_OK;
}

static tw_status open_instance(tw_game *game, const tw_lease *lease, const tw_volume *volume,
                               tw_instance *instance, tw_error *err) {
    return open_world(game, lease, volume, instance->data, &instance->world, err);
}

static void tell_parts(tw_server *server, tw_world *world) {
    TW_EACH_PART(part, opened)(*part)->opened(server, world);
}

tw_status tw_open_planned(tw_server *server, const tw_lease *lease, const tw_volume *volume,
                          tw_error *err) {
    tw_game *game = &server->game;
    /* That needs no file, so a recording can do without a checkpoint. */
    if (source_here(game, lease))
        return tw_node_input(server, "instance.open",
                             json_pack("{s:s, s:s}", "name", lease->map, "source", lease->source),
                             err);
    tw_instance *instance = tw_instance_named(&game->realm, lease->map);
    tw_status status = open_instance(game, lease, volume, instance, err);
    if (status == TW_OK) {
        tw_instance_note_opened(&game->realm, instance);
        tell_parts(server, instance->world);
    } else {
        tw_instance_fail(&game->realm, instance, err->message);
    }
    tw_recorder_note_checkpoint(server->recorder);
    return status;
}

static tw_status restore_instance(tw_game *game, const tw_lease *lease, const tw_volume *volume,
                                  tw_bytes record, tw_world **out, tw_error *err) {
    tw_instance *instance;
    TW_TRY(tw_save_adopt_instance(game->saver, record, &instance, err));
    bool had_opened = tw_save_had_opened(game->saver, instance);
    tw_status status = open_instance(game, lease, volume, instance, err);
    if (status != TW_OK) {
        tw_save_shelve(game->saver, instance);
        return status;
    }
    if (!had_opened) tw_instance_note_opened(&game->realm, instance);
    *out = instance->world;
    return TW_OK;
}

static tw_status restore_map(tw_server *server, const tw_lease *lease, const tw_volume *volume,
                             tw_world **out, tw_error *err) {
    tw_game *game = &server->game;
    TW_TRY(open_world(game, lease, volume, NULL, out, err));
    tw_save_note_origin(game->saver, lease->map,
                        json_string_value(json_object_get(lease->origin, "path")),
                        json_object_get(lease->origin, "settings"));
    tw_stage_announce(tw_node_atlas(server), *out);
    return TW_OK;
}

static tw_status start_unpacking(tw_game *game, const tw_lease *lease, const tw_volume *volume,
                                 tw_error *err) {
    blank it;
    TW_TRY(make_blank(game, lease, volume, &it, err));
    TW_TRY(tw_game_unpack_world(game, it.config, it.world, it.original, err));
    return TW_NOT_YET;
}

tw_status tw_open_taken(tw_server *server, const tw_lease *lease, const tw_volume *volume,
                        tw_bytes record, tw_error *err) {
    tw_game *game = &server->game;
    if (tw_save_is_bulky(game->saver, lease->map) && !tw_game_coming_world(game, lease->map))
        return start_unpacking(game, lease, volume, err);
    tw_world *world = NULL;
    tw_status status = tw_save_adopt(game->saver, lease->map, err);
    if (status == TW_OK)
        status = lease->instance ? restore_instance(game, lease, volume, record, &world, err)
                                 : restore_map(server, lease, volume, &world, err);
    if (status == TW_OK) tell_parts(server, world);
    tw_recorder_note_checkpoint(server->recorder);
    return status;
}

static void dismiss(tw_server *server, const tw_avatar *avatar, const char *text) {
    if (avatar->seat.serial)
        tw_net_dismiss(server->net, avatar->seat, TILEWARD__REASON__REASON_UNAVAILABLE, text);
}

void tw_send_away(tw_server *server, const tw_world *world, const char *text) {
    TW_EACH (each, &server->game.realm.worlds) {
        if (world && *each != world) continue;
        TW_EACH (avatar, &(*each)->avatars) dismiss(server, *avatar, text);
        TW_EACH (avatar, &(*each)->watchers) dismiss(server, *avatar, text);
    }
}

void tw_close_for_heir(tw_server *server, tw_world *world) {
    tw_game *game = &server->game;
    TW_EACH_PART(part, handing_over)(*part)->handing_over(server, world);
    tw_send_away(server, world, "the map is moving to another node");
    tw_players players = tw_realm_players(&game->realm, world);
    TW_EACH (player, &players) tw_realm_leave(&game->realm, *player);
    tw_vec_clear(&players);
    tw_instance *instance = tw_instance_named(&game->realm, world->map->name);
    tw_game_close_world(game, world, TW_SAVE_HAND_OVER);
    if (instance) tw_save_shelve(game->saver, instance);
    tw_recorder_note_checkpoint(server->recorder);
}
