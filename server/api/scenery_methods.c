#include "api/api.h"
#include "motion/ray.h"
#include "world/edit.h"

enum { MAX_RAY_TILES = 1024 };

static tw_status run_raycast(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    TW_TRY(tw_api_world(context, params, &world, err));
    tw_point from = tw_api_position(world, params);
    tw_point to = tw_map_from_tiles(world->map, (tw_pixels){tw_rpc_number(params, "to_x", 0),
                                                            tw_rpc_number(params, "to_y", 0)});
    uint64_t longest = (uint64_t)MAX_RAY_TILES * TW_TILE_UNITS;
    if (tw_distance_squared(from, to) > longest * longest)
        return tw_fail(err, TW_ERR_LIMIT, "a ray may be at most %d tiles long", MAX_RAY_TILES);
    ((tw_caller *)context)->work +=
        (uint64_t)(tw_abs(to.x - from.x) + tw_abs(to.y - from.y)) / TW_BIT_UNITS;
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
    TW_TRY(tw_api_world(context, params, &world, err));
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
    TW_TRY(tw_api_world(context, params, &world, err));
    TW_TRY(tw_map_find_any_layer(world->map, tw_rpc_text(params, "layer", ""), &layer, err));
    tw_edit_hide_layer(world, layer, json_is_false(json_object_get(params, "visible")));
    return TW_OK;
}

const tw_method tw_scenery_methods[] = {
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
     .returns = "{clear: boolean, x: number, y: number}",
     .effect = TW_READS,
     .run = run_raycast},
    {.name = "layer.list",
     .summary = "A map's layers, from the bottom up.",
     .example = "",
     .params = {TW_MAP_PARAM},
     .returns = "{number: integer, path: string, kind: string, visible: boolean, solid: boolean, "
                "private: boolean}[]",
     .effect = TW_READS,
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
