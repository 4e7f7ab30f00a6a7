/* Starting a game from what was saved. The config's maps must load. Any other map or instance that
 * cannot is reported, and its records are left for a later start. */
#include "base/log.h"
#include "game/game.h"

static tw_status load_again(tw_game *game, const tw_config *config, const char *name,
                            const json_t *origin, tw_error *err) {
    const char *path = json_string_value(json_object_get(origin, "path"));
    if (!path) return tw_fail(err, TW_ERR_NOT_FOUND, "it is not among this server's maps");
    tw_config own;
    tw_config_copy(&own, config);
    tw_world *world;
    tw_status status = tw_config_override(&own, json_object_get(origin, "settings"), err);
    if (status == TW_OK) status = tw_stage_read(&own, path, name, &world, err);
    if (status == TW_OK) status = tw_game_add_world(game, &own, world, err);
    tw_config_clear(&own);
    return status;
}

static void restore_maps(tw_game *game, const tw_config *config) {
    json_t *maps = tw_save_maps(game->saver), *origin;
    const char *name;
    json_object_foreach (maps, name, origin) {
        tw_world *world;
        tw_error err;
        if (tw_realm_find_world(&game->realm, name, &world, &err) == TW_OK)
            tw_save_note_origin(game->saver, name, NULL, NULL);
        else if (load_again(game, config, name, origin, &err) != TW_OK)
            tw_log(TW_LOG_WARNING, "map %s is not in play, and what is saved of it is kept: %s",
                   name, err.message);
    }
    json_decref(maps);
}

/* The oldest `count` are those that were saved; load hooks may have planned more since. */
static void restore_instances(tw_game *game, size_t count) {
    tw_realm *realm = &game->realm;
    for (size_t at = 0; at < count;) {
        tw_instance *instance = realm->instances.items[at];
        const char *name = tw_save_source_of(game->saver, instance);
        tw_world *source;
        tw_error err;
        if (!tw_save_had_opened(game->saver, instance) ||
            (tw_realm_find_world(realm, name, &source, &err) == TW_OK &&
             realm->host.open(game, source, instance, &instance->world, &err) == TW_OK)) {
            at++;
            continue;
        }
        tw_log(TW_LOG_WARNING, "instance %s is not in play, and what is saved of it is kept: %s",
               instance->name, err.message);
        tw_save_shelve(game->saver, instance);
        count--;
    }
}

tw_status tw_game_restore(tw_game *game, const tw_config *config, tw_store *store, tw_error *err) {
    TW_TRY(tw_saver_create(&game->realm, store, tw_config_count(config, TW_KEY_TICK_RATE),
                           &game->saver, err));
    size_t saved_instances = game->realm.instances.count;
    TW_TRY(tw_game_load(game, config, err));
    restore_maps(game, config);
    restore_instances(game, saved_instances);
    return TW_OK;
}
