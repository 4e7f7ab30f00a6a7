#include "app/methods.h"
#include "app/settings.h"
#include "base/json.h"
#include "map/export.h"
#include "motion/ray.h"
#include "world/edit.h"
#include "world/reload.h"

#include <unistd.h>

enum { MAX_MAPS = 1024, MAX_RAY_TILES = 1024, MAX_PATH_BYTES = 4096 };

static json_t *describe(const tw_world *world) {
    const tw_map *map = world->map;

    return json_pack("{s:s, s:o, s:i, s:i, s:s, s:I, s:I}", "name", map->name, "path",
                     tw_json_plain(map->path), "width", tw_rect_width(map->cells), "height",
                     tw_rect_height(map->cells), "movement",
                     tw_settings_gait_name(world->physics.gait), "players",
                     (json_int_t)world->avatars.count, "entities", (json_int_t)world->entity_count);
}

static tw_status run_list(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)params, (void)err;
    *result = json_array();
    TW_EACH (world, &((tw_server *)context)->realm.worlds)
        json_array_append_new(*result, describe(*world));
    return TW_OK;
}

typedef struct {
    const tw_config *config;
    const char *path, *name;
    const tw_world *edited; /* Whose edits to carry over, or NULL. */
    tw_world *world;
    tw_carried_edits carried;
} reading;

static tw_status read_map(void *context, tw_error *err) {
    reading *job = context;
    TW_TRY(tw_stage_read(job->config, job->path, job->name, &job->world, err));
    if (job->edited) job->carried = tw_reload_carry_edits(job->edited, job->world);
    return TW_OK;
}

static tw_status run_load(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_server *server = context;
    if (server->realm.worlds.count == MAX_MAPS)
        return tw_fail(err, TW_ERR_LIMIT, "the server has its limit of %d maps", MAX_MAPS);
    tw_config config;
    tw_config_copy(&config, server->config);
    reading job = {.config = &config,
                   .path = tw_rpc_text(params, "path", ""),
                   .name = tw_rpc_text(params, "name", NULL)};
    tw_status status = job.name && !*job.name
                           ? tw_fail(err, TW_ERR_ARGUMENT, "name must not be empty")
                           : tw_config_override(&config, json_object_get(params, "set"), err);
    if (status == TW_OK) status = tw_server_keep_ticking(server, read_map, &job, err);
    if (status == TW_OK) status = tw_server_add_world(server, &config, job.world, err);
    tw_config_clear(&config);
    if (status != TW_OK) return status;
    tw_stage_announce(job.world);
    *result = describe(job.world);
    return TW_OK;
}

static tw_status run_reload(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    TW_TRY(tw_methods_world(context, params, &world, err));
    reading job = {.config = &tw_server_stage(context, world)->config,
                   .path = world->map->path,
                   .name = world->map->name,
                   .edited = json_is_true(json_object_get(params, "discard_edits")) ? NULL : world};
    TW_TRY(tw_server_keep_ticking(context, read_map, &job, err));
    if (job.carried.dropped) {
        tw_world_destroy(job.world);
        return tw_fail(err, TW_ERR_BLOCKED,
                       "%llu edited cells have no layer, tile or place in the new %s; "
                       "save them with map.export, then reload with discard_edits=true",
                       (unsigned long long)job.carried.dropped, job.path);
    }
    tw_reload_adopt(world, job.world);
    tw_stage_announce(world);
    *result = describe(world);
    json_object_set_new(*result, "edits_kept", json_integer((json_int_t)job.carried.kept));
    return TW_OK;
}

static tw_status run_unload(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    TW_TRY(tw_methods_world(context, params, &world, err));
    *result = describe(world);
    tw_server_remove_world(context, world);
    return TW_OK;
}

typedef struct {
    const tw_map *map;
    const char *path;
} writing;

static tw_status write_map(void *context, tw_error *err) {
    const writing *job = context;
    return tw_export_json(job->map, job->path, err);
}

static tw_status run_export(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    TW_TRY(tw_methods_world(context, params, &world, err));
    writing job = {world->map, tw_rpc_text(params, "path", "")};
    if (access(job.path, F_OK) == 0 && !json_is_true(json_object_get(params, "overwrite")))
        return tw_fail(err, TW_ERR_BLOCKED, "%s exists; to replace it, add overwrite=true",
                       job.path);
    TW_TRY(tw_server_keep_ticking(context, write_map, &job, err));
    *result = json_pack("{s:s, s:b}", "path", job.path, "whole", tw_export_is_whole(world->map));
    return TW_OK;
}

static tw_status run_raycast(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    TW_TRY(tw_methods_world(context, params, &world, err));
    tw_point from = tw_methods_position(world, params);
    tw_point to = tw_map_from_tiles(world->map, (tw_pixels){tw_rpc_number(params, "to_x", 0),
                                                            tw_rpc_number(params, "to_y", 0)});
    uint64_t longest = (uint64_t)MAX_RAY_TILES * TW_TILE_UNITS;
    if (tw_distance_squared(from, to) > longest * longest)
        return tw_fail(err, TW_ERR_LIMIT, "a ray may be at most %d tiles long", MAX_RAY_TILES);
    tw_edit_settle(world);
    tw_walls walls = tw_chunk_walls(world, NULL);
    walls.plane = json_is_true(json_object_get(params, "solid")) ? TW_PLANE_SOLID : TW_PLANE_SIGHT;
    bool clear = tw_ray_cast(&walls, from, to, &to);
    tw_pixels end = tw_map_to_tiles(world->map, to);
    *result = json_pack("{s:b, s:f, s:f}", "clear", clear, "x", end.x, "y", end.y);
    return TW_OK;
}

static tw_status run_layers(void *context, const json_t *params, json_t **result, tw_error *err) {
    static const char *const kinds[] = {"tiles", "objects", "group", "image"};
    tw_world *world;
    TW_TRY(tw_methods_world(context, params, &world, err));
    *result = json_array();
    for (size_t i = 0; i < world->layers.count; i++) {
        const tw_layer *layer = &world->map->layers.items[i];
        json_array_append_new(*result,
                              json_pack("{s:I, s:s, s:s, s:b, s:b, s:b}", "number", (json_int_t)i,
                                        "path", layer->path, "kind", kinds[layer->kind], "visible",
                                        !layer->hidden, "solid", layer->solid, "private",
                                        world->layers.items[i].number < 0));
    }
    return TW_OK;
}

static tw_status run_show(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_world *world;
    size_t layer;
    TW_TRY(tw_methods_world(context, params, &world, err));
    TW_TRY(tw_map_find_any_layer(world->map, tw_rpc_text(params, "layer", ""), &layer, err));
    tw_edit_hide_layer(world, layer, json_is_false(json_object_get(params, "visible")));
    return TW_OK;
}

const tw_method tw_map_methods[] = {
    {.name = "map.list",
     .summary = "The maps in play. Players who name none join the first.",
     .example = "",
     .run = run_list},
    {.name = "map.export",
     .summary = "Write a map as it now is, edits included, as Tiled JSON. Of a generated world "
                "over 4,096 cells across, only the edited parts are written, and `whole` is false.",
     .example = "path=live.tmj",
     .params = {TW_MAP_PARAM,
                {"path", TW_PARAM_PATH, true, 0, MAX_PATH_BYTES, "The file to write."},
                {"overwrite", TW_PARAM_BOOL, false, 0, 0, "Replace it if it exists."}},
     .run = run_export},
    {.name = "map.reload",
     .summary = "Read a map's file again, under its players. Edits are carried over, by layer and "
                "tileset name. If the file is bad, or an edit has no place in it, nothing changes.",
     .example = "",
     .params = {TW_MAP_PARAM,
                {"discard_edits", TW_PARAM_BOOL, false, 0, 0, "Take the file just as it is."}},
     .run = run_reload},
    {.name = "map.load",
     .summary = "Put another map in play. The others go on ticking while it is read.",
     .example = "path=live.tmj name=arena set='{\"movement.mode\": \"cells\"}'",
     .params = {{"path", TW_PARAM_PATH, true, 0, MAX_PATH_BYTES, "Its file, or `generated`."},
                {"name", TW_PARAM_TEXT, false, 0, 255, "By default, its file's."},
                {"set", TW_PARAM_ANY, false, 0, 0,
                 "An object of [settings](config.md) for this map alone."}},
     .run = run_load},
    {.name = "map.unload",
     .summary = "Take a map out of play, with its edits, and disconnect its players.",
     .example = "map=arena",
     .params = {TW_MAP_PARAM},
     .run = run_unload},
    {.name = "map.raycast",
     .summary = "Whether the line of sight between two points is `clear`, and the `x` and `y` "
                "where it ends.",
     .example = "x=1.5 y=1.5 to_x=9.5 to_y=4.5",
     .params = {TW_MAP_PARAM,
                {"x", TW_PARAM_NUMBER, true, -TW_REACH_TILES, TW_REACH_TILES,
                 "Where it starts, in tiles."},
                {"y", TW_PARAM_NUMBER, true, -TW_REACH_TILES, TW_REACH_TILES, "Likewise."},
                {"to_x", TW_PARAM_NUMBER, true, -TW_REACH_TILES, TW_REACH_TILES,
                 "Where it goes, up to 1,024 tiles away."},
                {"to_y", TW_PARAM_NUMBER, true, -TW_REACH_TILES, TW_REACH_TILES, "Likewise."},
                {"solid", TW_PARAM_BOOL, false, 0, 0, "Stop at transparent walls too."}},
     .run = run_raycast},
    {.name = "layer.list",
     .summary = "A map's layers, from the bottom up.",
     .example = "",
     .params = {TW_MAP_PARAM},
     .run = run_layers},
    {.name = "layer.show",
     .summary = "Have clients show or hide a layer. Walls are not affected.",
     .example = "layer=walls visible=false",
     .params = {TW_MAP_PARAM,
                {"layer", TW_PARAM_TEXT, true, 0, 1000, "Its name, `group/name` or `#number`."},
                {"visible", TW_PARAM_BOOL, false, 0, 0, "By default, true."}},
     .run = run_show},
    {0},
};
