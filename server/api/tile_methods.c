#include "api/api.h"
#include "map/walls/collision.h"
#include "world/edit.h"

enum { QUERY_MAX_CELLS = 1 << 16 };

// clang-format off
#define CELL_PARAMS                                                                                \
    TW_MAP_PARAM,                                                                                  \
    {"layer", TW_PARAM_TEXT, false, 0, 1000,                                                       \
     "A tile layer's name, `group/name` or `#number`, if there are several."},                     \
    TW_CELL_PARAMS(true, TW_REACH_CELLS)
#define SIZE_PARAMS                                                                                \
    {"width", TW_PARAM_INTEGER, true, 1, TW_EDIT_MAX_CELLS, "Columns, from x."},                   \
    {"height", TW_PARAM_INTEGER, true, 1, TW_EDIT_MAX_CELLS, "Rows, from y."}
#define GID_PARAM                                                                                  \
    {"gid", TW_PARAM_INTEGER, true, 0, UINT32_MAX,                                                 \
     "The tile's global id, with any flip bits. 0 erases."}
// clang-format on

typedef struct {
    tw_world *world;
    size_t layer;
    tw_rect cells;
} target;

static tw_status find_cells(tw_caller *caller, const json_t *params, target *out, tw_error *err) {
    TW_TRY(tw_api_world(caller, params, &out->world, err));
    out->cells = tw_api_cells(params);
    caller->work += 4 * TW_MIN(tw_rect_area(out->cells), TW_EDIT_MAX_CELLS);
    return TW_OK;
}

static tw_status find_target(tw_caller *caller, const json_t *params, target *out, tw_error *err) {
    TW_TRY(find_cells(caller, params, out, err));
    return tw_map_find_layer(out->world->map, tw_rpc_text(params, "layer", NULL), &out->layer, err);
}

static tw_status run_get(void *context, const json_t *params, json_t **result, tw_error *err) {
    target at;
    TW_TRY(find_target(context, params, &at, err));
    const tw_map *map = at.world->map;
    tw_point cell = {at.cells.left, at.cells.top};
    if (!tw_rect_contains(map->cells, cell)) {
        *result = json_null();
        return TW_OK;
    }
    bool solid;
    tw_collision_solid_cells(map, at.cells, &solid);
    *result = json_pack("{s:I, s:b}", "gid",
                        (json_int_t)tw_tiles_get(map->layers.items[at.layer].tiles, cell), "solid",
                        solid);
    return TW_OK;
}

static tw_status run_fill(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    target at;
    TW_TRY(find_target(context, params, &at, err));
    return tw_edit_fill(at.world, at.layer, at.cells, (uint32_t)tw_rpc_number(params, "gid", 0),
                        err);
}

static tw_status run_revert(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    target at;
    bool of_one = tw_rpc_text(params, "layer", NULL) != NULL;
    TW_TRY((of_one ? find_target : find_cells)(context, params, &at, err));
    return tw_edit_revert(at.world, of_one ? (ptrdiff_t)at.layer : -1, at.cells, err);
}

static tw_status run_query(void *context, const json_t *params, json_t **result, tw_error *err) {
    target at;
    TW_TRY(find_target(context, params, &at, err));
    const tw_map *map = at.world->map;
    tw_rect cells = tw_rect_intersect(at.cells, map->cells);
    if (tw_rect_is_empty(cells)) {
        *result = json_null();
        return TW_OK;
    }
    size_t count = tw_rect_area(cells);
    if (count > QUERY_MAX_CELLS)
        return tw_fail(err, TW_ERR_LIMIT, "one query may cover at most %d cells", QUERY_MAX_CELLS);
    uint32_t *gids = tw_alloc(count, sizeof *gids);
    bool *solid = tw_alloc(count, sizeof *solid);
    tw_tiles_read(map->layers.items[at.layer].tiles, cells, gids);
    tw_collision_solid_cells(map, cells, solid);

    json_t *gid_rows = json_array(), *solid_rows = json_array();
    json_t *gid = NULL; /* A run of one tile shares it. */
    for (size_t row = 0, i = 0; i < count; row++) {
        json_array_append_new(gid_rows, json_array());
        json_array_append_new(solid_rows, json_array());
        for (int32_t x = cells.left; x < cells.right; x++, i++) {
            gid = i && gids[i] == gids[i - 1] ? json_incref(gid) : json_integer(gids[i]);
            json_array_append_new(json_array_get(gid_rows, row), gid);
            json_array_append_new(json_array_get(solid_rows, row), json_boolean(solid[i]));
        }
    }
    free(gids);
    free(solid);
    *result = json_pack("{s:i, s:i, s:i, s:i, s:o, s:o}", "x", cells.left, "y", cells.top, "width",
                        tw_rect_width(cells), "height", tw_rect_height(cells), "gids", gid_rows,
                        "solid", solid_rows);
    return TW_OK;
}

const tw_method tw_tile_methods[] = {
    {.name = "tile.get",
     .summary = "A cell's `gid` on one layer, and whether any layer makes any of it `solid`. Null "
                "off the map.",
     .example = "layer=walls x=0 y=0",
     .params = {CELL_PARAMS},
     .returns = "{gid: integer, solid: boolean}?",
     .effect = TW_READS,
     .run = run_get},
    {.name = "tile.set",
     .summary =
         "Change one cell. Bodies meet it on the next tick, and any that it covers are moved out.",
     .example = "layer=walls x=5 y=4 gid=2",
     .params = {CELL_PARAMS, GID_PARAM},
     .run = run_fill},
    {.name = "tile.fill",
     .summary = "Change a rectangle of up to 1,048,576 cells and 65,536 on a side, all on the map.",
     .example = "layer=walls x=5 y=5 width=3 height=2 gid=0",
     .params = {CELL_PARAMS, SIZE_PARAMS, GID_PARAM},
     .run = run_fill},
    {.name = "tile.revert",
     .summary =
         "Put a rectangle, as large as a fill, back as the map's file has it, and forget its "
         "damage and its edits that have no place. With no `layer`, on every layer.",
     .example = "layer=walls x=5 y=5 width=3 height=2",
     .params = {CELL_PARAMS, SIZE_PARAMS},
     .run = run_revert},
    {.name = "tile.query",
     .summary = "Rows of `gids` and `solid` for the part of a rectangle that is on the map, up to "
                "65,536 cells. Null if none is.",
     .example = "layer=walls x=0 y=0 width=8 height=4",
     .params = {CELL_PARAMS, SIZE_PARAMS},
     .returns = "{x: integer, y: integer, width: integer, height: integer, gids: integer[][], "
                "solid: boolean[][]}?",
     .effect = TW_READS,
     .run = run_query},
    {0},
};
