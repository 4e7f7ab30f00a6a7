#include "api/definitions.h"
#include "app/methods/methods.h"
#include "app/recall.h"
#include "base/json.h"
#include "base/log.h"
#include "config/settings.h"
#include "map/export.h"
#include "map/fingerprint.h"
#include "realm/instance.h"
#include "save/unplaced.h"
#include "world/edits.h"
#include "world/reload.h"
#include "world/remap.h"
#include "world/route.h"

#include <unistd.h>

enum { MAX_MAPS = 1024, MAX_PATH_BYTES = 4096 };
enum { PAGES_AT_ONCE = 64 }; /* Between chances to tick. */

static json_t *describe(const tw_realm *realm, const tw_world *world) {
    const tw_map *map = world->map;
    const tw_instance *instance = tw_instance_named(realm, map->name);
    return json_pack("{s:s, s:o, s:i, s:i, s:s, s:I, s:I, s:s*}", "name", map->name, "path",
                     tw_json_plain(map->path), "width", tw_rect_width(map->cells), "height",
                     tw_rect_height(map->cells), "movement",
                     tw_settings_gait_name(world->physics.gait), "players",
                     (json_int_t)world->avatars.count, "entities", (json_int_t)world->entity_count,
                     "instance_of", instance ? instance->of : NULL);
}

static tw_status run_list(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)params, (void)err;
    const tw_realm *realm = &((tw_server *)context)->game.realm;
    *result = json_array();
    TW_EACH (world, &realm->worlds) json_array_append_new(*result, describe(realm, *world));
    return TW_OK;
}

/* Only an operator ends such a world, so it lasts through tw_server_let_tick. */
static tw_status find_loaded_world(const tw_game *game, const json_t *params, tw_world **out,
                                   tw_error *err) {
    TW_TRY(tw_api_world(&game->caller, params, out, err));
    const char *name = (*out)->map->name;
    if (!tw_instance_named(&game->realm, name)) return TW_OK;
    return tw_fail(err, TW_ERR_UNSUPPORTED,
                   "%s is an instance: end it with instance.destroy, or reload the map that it is "
                   "a copy of",
                   name);
}

typedef struct {
    tw_config config;
    char *path, *name;
    bool hashes;
    tw_world *world;
    uint64_t hash;
    tw_recall *recall; /* Of a load. */

    /* Of a reload: the stage's edition; and, unless the edits are to go, its file's map and those.
     */
    uint64_t edition;
    tw_map *before;
    tw_page_copies edits;
    tw_revision *revision;

    /* Without a revision, the walls in use are built ahead, and this encodes their chunks. */
    tw_wall_orders walls;
    tw_stage *understudy;
} reading;

static tw_status read_map(void *context, tw_error *err) {
    reading *job = context;
    TW_TRY(tw_stage_read(&job->config, job->path, job->name, &job->world, err));
    const tw_map *map = job->world->map->original;
    if (job->hashes) job->hash = tw_map_fingerprint(map);
    if (job->before) job->revision = tw_revision_between(job->before->original, map);
    if (!job->edition) tw_routes_prepare(job->world); /* A reload keeps only the map. */
    tw_reload_place_edits(job->world, &job->edits);
    tw_page_copies_clear(&job->edits);
    if (!job->walls.count || job->revision) return TW_OK;
    tw_remap_build_walls(job->world, &job->walls);
    job->understudy = tw_stage_create(&job->config, job->world);
    tw_encoder_pack_ahead(job->understudy->encoder);
    return TW_OK;
}

static void destroy_reading(void *context) {
    reading *job = context;
    tw_recall_destroy(job->recall);
    tw_stage_destroy(job->understudy);
    tw_wall_orders_clear(&job->walls);
    tw_world_destroy(job->world);
    tw_map_destroy(job->before);
    tw_page_copies_clear(&job->edits);
    tw_revision_destroy(job->revision);
    tw_config_clear(&job->config);
    free(job->path);
    free(job->name);
    free(job);
}

static reading *create_reading(tw_server *server, const tw_config *config, const char *path,
                               const char *name) {
    reading *job = tw_alloc(1, sizeof *job);
    *job = (reading){.path = tw_strdup(path),
                     .name = tw_strdup_or_null(name),
                     .hashes = tw_node_directory(server)};
    tw_config_copy(&job->config, config);
    return job;
}

static tw_status start_reading(tw_server *server, const json_t *params, reading *job) {
    tw_chores_start(&server->chores, params, (tw_chore_kind){read_map, destroy_reading}, job);
    return TW_NOT_YET;
}

static tw_world *take_world(reading *job) {
    tw_world *world = job->world;
    job->world = NULL;
    return world;
}

static tw_status put_in_play(tw_server *server, const json_t *params, reading *job, tw_world **out,
                             tw_error *err) {
    if (!job->recall) job->recall = tw_recall_create(&server->data, &job->config, take_world(job));
    tw_status status = tw_recall_collect(job->recall, out, err);
    if (status == TW_NOT_YET) tw_chores_keep(&server->chores, params);
    TW_TRY(status);
    return tw_game_load_map(&server->game, &job->config, json_object_get(params, "set"), *out, err);
}

static tw_status load_alone(tw_server *server, const json_t *params, tw_world **out,
                            tw_error *err) {
    void *job;
    TW_TRY(tw_chores_collect(&server->chores, params, &job, err));
    json_t *settings = json_object_get(params, "set");
    tw_config config;
    tw_config_copy(&config, server->config);
    tw_status status = tw_config_override(&config, settings, err);
    if (status == TW_OK && job)
        status = put_in_play(server, params, job, out, err);
    else if (status == TW_OK)
        status = start_reading(server, params,
                               create_reading(server, &config, tw_rpc_text(params, "path", ""),
                                              tw_rpc_text(params, "name", NULL)));
    tw_config_clear(&config);
    if (status == TW_OK) tw_stage_announce(tw_node_atlas(server), *out);
    return status;
}

static tw_status run_load(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_server *server = context;
    const tw_realm *realm = &server->game.realm;
    if (tw_node_atlas(server).count >= MAX_MAPS + (server->station ? 0 : realm->instances.count))
        return tw_fail(err, TW_ERR_LIMIT, "the server has its limit of %d maps", MAX_MAPS);
    const char *name = tw_rpc_text(params, "name", NULL);
    if (name && !*name) return tw_fail(err, TW_ERR_ARGUMENT, "name must not be empty");
    tw_world *world = NULL;
    TW_TRY((server->station ? tw_node_load_map : load_alone)(server, params, &world, err));
    *result = describe(realm, world);
    return TW_OK;
}

/* Rules that edit without pause could keep this going for ever, so after twice the rounds that it
 * should take, the rest is left for tw_reload_adopt. */
static void carry_edits(tw_server *server, tw_world *world, tw_world *fresh) {
    struct tw_edits *edits = tw_edits_of(world);
    size_t rounds = 2 * (edits->pages.count / PAGES_AT_ONCE + 1);
    edits->hold_count++;
    while (!tw_reload_carry_edits(world, fresh, PAGES_AT_ONCE) && rounds--)
        tw_server_let_tick(server);
    edits->hold_count--;
}

static reading *create_rereading(tw_server *server, const tw_stage *stage, bool keeps_edits) {
    const tw_map *map = stage->world->map;
    reading *job = create_reading(server, &stage->config, map->path, map->name);
    job->edition = stage->edition;
    job->walls = tw_remap_order_walls(stage->world);
    if (!keeps_edits) return job;
    job->before = tw_map_copy(map->original, map->name);
    job->edits = tw_reload_copy_edits(stage->world);
    return job;
}

static void destroy_map(void *map) {
    tw_map_destroy(map);
}

static tw_status run_reload(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_server *server = context;
    tw_game *game = &server->game;
    tw_world *world;
    TW_TRY(find_loaded_world(game, params, &world, err));
    tw_stage *stage = tw_game_stage(game, world);
    bool keeps_edits = !tw_rpc_flag(params, "discard_edits", false);
    /* While the file was read, the map may have been reloaded, or another have taken its name. */
    void *read;
    do TW_TRY(tw_chores_collect(&server->chores, params, &read, err));
    while (read && ((reading *)read)->edition != stage->edition);
    if (!read) return start_reading(server, params, create_rereading(server, stage, keeps_edits));
    reading *job = read;
    if (keeps_edits) carry_edits(server, world, job->world);
    if (job->understudy) tw_encoder_take_packed(stage->encoder, job->understudy->encoder);
    tw_game_reload(game, stage, take_world(job), job->revision);
    tw_chores_dispose(&server->chores, destroy_map, job->before);
    job->before = NULL;
    bool fits = tw_api_populate(&game->realm, world, err) == TW_OK &&
                tw_api_check_terrains(world, err) == TW_OK;
    tw_node_note_reload(context, world, &job->hash);
    tw_stage_announce(tw_node_atlas(context), world);
    *result = describe(&game->realm, world);
    json_t *edits = tw_unplaced_report(world, true);
    json_object_set(*result, "edits_kept", json_object_get(edits, "cells"));
    json_object_set(*result, "unplaced", json_object_get(edits, "unplaced"));
    json_decref(edits);
    if (!fits) {
        tw_log(TW_LOG_WARNING, "%s", err->message);
        json_object_set_new(*result, "warning", tw_json_plain(err->message));
    }
    return TW_OK;
}

static tw_status run_edits(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    TW_TRY(tw_api_world(&((tw_server *)context)->game.caller, params, &world, err));
    *result = tw_unplaced_report(world, false);
    return TW_OK;
}

static tw_status run_unload(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_game *game = &((tw_server *)context)->game;
    bool forget = tw_rpc_flag(params, "forget", false);
    const tw_directory *directory = tw_node_directory(context);
    const tw_lease *lease =
        directory ? tw_directory_lease(directory, tw_rpc_text(params, "map", "")) : NULL;
    if (lease && lease->orphaned) return tw_node_drop_orphan(context, lease, forget, err);
    tw_world *world;
    TW_TRY(find_loaded_world(game, params, &world, err));
    *result = describe(&game->realm, world);
    tw_game_remove_world(game, world, forget);
    return TW_OK;
}

typedef struct {
    tw_map *map;      /* A copy, since the game goes on editing the world's. */
    const char *path; /* The call's. */
} writing;

static tw_status write_map(void *context, tw_error *err) {
    const writing *job = context;
    return tw_export_json(job->map, job->path, err);
}

static void destroy_writing(void *job) {
    tw_map_destroy(((writing *)job)->map);
    free(job);
}

/* NULL if the world has ended, as an instance may on any tick. A namesake has no hold on it. */
static tw_world *find_held_world(const tw_server *server, const char *name) {
    tw_world *world;
    tw_error ended;
    bool found = tw_realm_find_world(&server->game.realm, name, &world, &ended) == TW_OK;
    return found && world->edits && world->edits->hold_count ? world : NULL;
}

/* Copies the map once all its saved pages are back in memory. */
static tw_status copy_whole_map(tw_server *server, tw_world *world, tw_map **out, tw_error *err) {
    char *name = tw_strdup(world->map->name);
    tw_edits_of(world)->hold_count++;
    tw_page_list saved = {0};
    tw_paging_list_saved(world, &saved);
    tw_status status = TW_OK;
    for (size_t i = 0; i < saved.count && status == TW_OK; i++) {
        status = tw_paging_require(world, tw_page_cells(saved.items[i]), err);
        if (status != TW_OK || (i + 1) % PAGES_AT_ONCE) continue;
        tw_server_let_tick(server);
        world = find_held_world(server, name);
        if (!world) status = tw_fail(err, TW_ERR_NOT_FOUND, "map %s has ended", name);
    }
    if (world) world->edits->hold_count--;
    if (status == TW_OK) *out = tw_map_copy(world->map, name);
    tw_vec_clear(&saved);
    free(name);
    return status;
}

static tw_status run_export(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_server *server = context;
    const char *path = tw_rpc_text(params, "path", "");
    void *written;
    TW_TRY(tw_chores_collect(&server->chores, params, &written, err));
    if (written) {
        *result = json_pack("{s:s, s:b}", "path", path, "whole",
                            tw_export_is_whole(((writing *)written)->map));
        return TW_OK;
    }
    tw_world *world;
    TW_TRY(tw_api_world(&server->game.caller, params, &world, err));
    if (access(path, F_OK) == 0 && !tw_rpc_flag(params, "overwrite", false))
        return tw_fail(err, TW_ERR_BLOCKED, "%s exists; to replace it, add overwrite=true", path);
    tw_map *copy;
    TW_TRY(copy_whole_map(server, world, &copy, err));
    writing *job = tw_alloc(1, sizeof *job);
    *job = (writing){copy, path};
    tw_chores_start(&server->chores, params, (tw_chore_kind){write_map, destroy_writing}, job);
    return TW_NOT_YET;
}

const tw_method tw_map_methods[] = {
    {.name = "map.list",
     .summary = "The maps in play here. Players who name none join the first.",
     .example = "",
     .effect = TW_READS,
     .run = run_list},
    {.name = "map.export",
     .summary = "Write a map as it now is, edits included, as Tiled JSON. Of a generated world "
                "over 4,096 cells across, only the edited parts are written, and `whole` is false.",
     .example = "path=live.tmj",
     .params = {TW_MAP_PARAM,
                {"path", TW_PARAM_PATH, true, 0, MAX_PATH_BYTES, "The file to write."},
                {"overwrite", TW_PARAM_BOOL, false, 0, 0, "Replace it if it exists."}},
     .effect = TW_OPERATES,
     .run = run_export},
    {.name = "map.reload",
     .summary = "Read a map's file again, under its players. Edits are carried over, and those "
                "with no place in it are kept and listed as `unplaced`. If the file is bad, "
                "nothing changes.",
     .example = "",
     .params = {TW_MAP_PARAM,
                {"discard_edits", TW_PARAM_BOOL, false, 0, 0,
                 "Take the file just as it is, and erase every edit."}},
     .run = run_reload},
    {.name = "map.edits",
     .summary =
         "How many edited `cells` a map has in memory, the edits that are `unplaced` and why, "
         "and whether a generated world's `generator_changed` under its edits.",
     .example = "",
     .params = {TW_MAP_PARAM},
     .effect = TW_READS,
     .run = run_edits},
    {.name = "map.load",
     .summary =
         "Put another map in play, with whatever is saved under its name, and at later starts "
         "too. The others go on ticking while its file is read.",
     .example = "path=live.tmj name=arena set='{\"movement.mode\": \"cells\"}'",
     .params = {{"path", TW_PARAM_PATH, true, 0, MAX_PATH_BYTES, "Its file, or `generated`."},
                {"name", TW_PARAM_TEXT, false, 0, 255, "By default, its file's."},
                {"set", TW_PARAM_ANY, false, 0, 0,
                 "An object of [settings](config.md) for this map alone."}},
     .run = run_load},
    {.name = "map.unload",
     .summary = "Take a map out of play, and disconnect its players. What is [saved](saving.md) of "
                "it is kept for the next map of its name.",
     .example = "map=arena",
     .params = {TW_MAP_PARAM, {"forget", TW_PARAM_BOOL, false, 0, 0, "Erase what is saved of it."}},
     .run = run_unload},
    {0},
};
