#include "api/definitions.h"
#include "world/terrain.h"
#include "world/units.h"

#include <math.h>

enum { MAX_GIDS = 1024, DAMAGE_MAX_CELLS = 1 << 12, LIST_MAX_CELLS = 1 << 12, CELL_WORK = 100 };

// clang-format off
#define SIZE_PARAMS                                                                                \
    {"width", TW_PARAM_INTEGER, false, 1, INT32_MAX / 2, "Columns, from x; 1 by default."},        \
    {"height", TW_PARAM_INTEGER, false, 1, INT32_MAX / 2, "Rows, from y; likewise."}
#define SEARCH_PARAMS                                                                              \
    TW_MAP_PARAM,                                                                                  \
    TW_CELL_PARAMS(false, TW_REACH_CELLS),                                                         \
    SIZE_PARAMS,                                                                                   \
    TW_NAME_PARAM("terrain", false, "Only cells that are of this terrain when whole.")
#define CELL_TYPE                                                                                  \
    "{terrain: string, layer: string, x: integer, y: integer, health: integer, "                   \
    "max_health: integer, broken: boolean, regrows_in: number?}"
// clang-format on

static bool is_gid(const json_t *value, double limit) {
    double number = json_number_value(value);
    return json_is_number(value) && number >= 0 && number <= limit && number == floor(number);
}

static tw_status read_gids(const json_t *params, tw_terrain_kind *kind, tw_error *err) {
    if (!tw_rpc_has(params, "gids")) return TW_OK;
    kind->gids = json_object_get(params, "gids");
    size_t count = json_array_size(kind->gids), good = 0;
    while (good < count && is_gid(json_array_get(kind->gids, good), TW_GID_TILE)) good++;
    if (count == 0 || count > MAX_GIDS || good < count)
        return tw_fail(err, TW_ERR_ARGUMENT, "gids must be a list of 1 to %d gids, with no flips",
                       MAX_GIDS);
    return TW_OK;
}

static tw_status read_remains(const json_t *params, tw_terrain_kind *kind, tw_error *err) {
    if (!tw_rpc_has(params, "becomes")) return TW_OK;
    const json_t *becomes = json_object_get(params, "becomes");
    if (json_string_length(becomes) > 0)
        kind->becomes_class = json_string_value(becomes);
    else if (is_gid(becomes, UINT32_MAX))
        kind->becomes = (uint32_t)json_number_value(becomes);
    else
        return tw_fail(err, TW_ERR_ARGUMENT, "becomes must be a gid, or the class of a tile");
    return TW_OK;
}

static tw_status check_layer(const tw_map *map, const char *name, tw_error *err) {
    if (!name) return TW_OK;
    TW_EACH (layer, &map->layers)
        if (layer->tiles && (!strcmp(layer->name, name) || !strcmp(layer->path, name)))
            return TW_OK;
    return tw_fail(err, TW_ERR_ARGUMENT, "map %s has no tile layer \"%s\"", map->name, name);
}

static tw_status check_fit(const tw_map *map, const tw_terrain_kind *kind, tw_error *err) {
    uint32_t gid;
    TW_TRY(tw_terrain_remains(map, kind, &gid, err));
    return check_layer(map, kind->layer, err);
}

tw_status tw_api_check_terrains(const tw_world *world, tw_error *err) {
    TW_EACH (each, &world->catalog.shelves[TW_TERRAINS].in_order)
        if (check_fit(world->map, (const tw_terrain_kind *)*each, err) != TW_OK)
            return tw_fail(err, TW_ERR_ARGUMENT,
                           "terrain %s no longer fits, and cannot be defined at the next start: %s",
                           (*each)->text, err->message);
    return TW_OK;
}

static tw_status run_define(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_world *world;
    TW_TRY(tw_api_world(context, params, &world, err));
    tw_terrain_kind kind = {.class_name = tw_rpc_text(params, "class", NULL),
                            .property = tw_rpc_text(params, "property", NULL),
                            .layer = tw_rpc_text(params, "layer", NULL),
                            .health = (int32_t)tw_rpc_number(params, "health", 1),
                            .regrow_ticks = tw_api_ticks(world, params, "regrow", 0)};
    TW_TRY(read_gids(params, &kind, err));
    TW_TRY(read_remains(params, &kind, err));
    if (!world->redefining) TW_TRY(check_fit(world->map, &kind, err));
    if (!kind.class_name && !kind.property && !kind.gids && !kind.layer)
        kind.class_name = tw_rpc_text(params, "name", "");
    return tw_api_define(context, world, TW_TERRAINS, params, &kind, sizeof kind, err);
}

/* NULL if the cell has no terrain on that layer, and has lost none. */
static json_t *describe(const tw_world *world, size_t index, tw_point cell) {
    const tw_layer *layer = &world->map->layers.items[index];
    if (!layer->tiles) return NULL;
    const tw_wound *wound = tw_terrain_wound(world, index, cell);
    const tw_terrain_kind *kind =
        tw_terrain_kind_of(world, index, tw_tiles_get(layer->tiles, cell));
    if (!kind && !wound) return NULL;
    int32_t health = kind ? tw_max(kind->health - (wound ? wound->damage : 0), 1) : 0;
    if (!kind) kind = tw_catalog_get(&world->catalog, TW_TERRAINS, wound->kind);
    uint64_t due = wound ? tw_terrain_regrow_tick(world, wound) : 0;
    return json_pack("{s:s, s:s, s:i, s:i, s:i, s:i, s:b, s:o*}", "terrain",
                     kind ? kind->head.text : "", "layer", layer->path, "x", cell.x, "y", cell.y,
                     "health", health, "max_health", kind ? kind->health : 0, "broken",
                     wound && wound->is_broken, "regrows_in",
                     due ? json_real(tw_ticks_to_seconds(world, due - world->tick)) : NULL);
}

static tw_status run_get(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    TW_TRY(tw_api_world(context, params, &world, err));
    tw_point cell = tw_api_cell(params, "x", "y");
    size_t first = 0, end = world->map->layers.count;
    if (tw_rpc_has(params, "layer")) {
        TW_TRY(tw_map_find_layer(world->map, tw_rpc_text(params, "layer", NULL), &first, err));
        end = first + 1;
    }
    json_t *found = NULL;
    while (!found && end > first && tw_rect_contains(world->map->cells, cell))
        found = describe(world, --end, cell);
    *result = found ? found : json_null();
    return TW_OK;
}

static tw_status run_damage(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_caller *caller = context;
    tw_world *world;
    TW_TRY(tw_api_world(caller, params, &world, err));
    tw_entity *attacker = NULL;
    if (tw_rpc_has(params, "attacker"))
        TW_TRY(tw_entity_find(world, (tw_entity_id)tw_rpc_number(params, "attacker", 0), &attacker,
                              err));
    tw_rect cells = tw_rect_intersect(tw_api_cells(params), world->map->cells);
    if (tw_rect_area(cells) > DAMAGE_MAX_CELLS)
        return tw_fail(err, TW_ERR_LIMIT, "one call may damage at most %d cells", DAMAGE_MAX_CELLS);
    caller->work += CELL_WORK * tw_rect_area(cells);
    uint32_t hits = tw_terrain_damage_cells(world, cells,
                                            (int64_t)tw_rpc_number(params, "amount", 0), attacker);
    *result = json_integer(hits);
    return TW_OK;
}

typedef struct {
    tw_world *world;
    tw_rect cells;
    tw_name kind;
} search;

static tw_status read_search(tw_caller *caller, const json_t *params, search *out, tw_error *err) {
    TW_TRY(tw_api_world(caller, params, &out->world, err));
    bool placed = tw_rpc_has(params, "x");
    if (placed != tw_rpc_has(params, "y") ||
        (!placed && (tw_rpc_has(params, "width") || tw_rpc_has(params, "height"))))
        return tw_fail(err, TW_ERR_ARGUMENT, "an area needs both x and y");
    out->cells = placed ? tw_api_cells(params) : out->world->map->cells;
    const char *name = tw_rpc_text(params, "terrain", NULL);
    if (name && !tw_catalog_find(&out->world->catalog, TW_TERRAINS, name, err))
        return TW_ERR_ARGUMENT;
    out->kind = name ? tw_name_of(name) : 0;
    caller->work += 10 * TW_MIN(tw_terrain_wound_count(out->world), tw_rect_area(out->cells));
    return TW_OK;
}

static tw_status run_list(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_caller *caller = context;
    search at;
    TW_TRY(read_search(caller, params, &at, err));
    tw_wounds found = {0};
    tw_terrain_search(at.world, at.cells, at.kind, &found);
    found.count = TW_MIN(found.count, LIST_MAX_CELLS);
    caller->work += CELL_WORK * found.count;
    *result = json_array();
    TW_EACH (wound, &found)
        json_array_append_new(*result, describe(at.world, (*wound)->layer, (*wound)->cell));
    tw_vec_clear(&found);
    return TW_OK;
}

static tw_status run_repair(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_caller *caller = context;
    search at;
    TW_TRY(read_search(caller, params, &at, err));
    size_t count = tw_terrain_repair(at.world, at.cells, at.kind);
    caller->work += CELL_WORK * TW_MIN(count, TW_TERRAIN_REPAIR_AT_ONCE);
    *result = json_integer((json_int_t)count);
    return TW_OK;
}

const tw_method tw_terrain_methods[] = {
    {.name = "terrain.define",
     .summary = "Make tiles breakable: those that pass each of the tests `class`, `property`, "
                "`gids` and `layer` that is given, or else those whose class is its name.",
     .example = "name=rampart layer=walls health=50 regrow=60",
     .effect = TW_DEFINES,
     .params = {TW_MAP_PARAM,
                TW_NAME_PARAM("name", true, "The terrain."),
                TW_NAME_PARAM("class", false, "Tiles of this class."),
                TW_NAME_PARAM("property", false, "Tiles with this property, unless false or 0."),
                {"gids", TW_PARAM_ANY, false, 0, 0, "Tiles in this list, however flipped."},
                {"layer", TW_PARAM_TEXT, false, 1, 1000, "Tiles on layers of this name or path."},
                {"health", TW_PARAM_INTEGER, false, 1, INT32_MAX, "Of each cell; 1 by default."},
                {"becomes", TW_PARAM_ANY, false, 0, 0,
                 "The gid, or class of tile, that it breaks into; by default, none."},
                TW_SECONDS_PARAM("regrow", false,
                                 "From the last blow until it is whole; by default, never.")},
     .run = run_define},
    {.name = "terrain.damage",
     .summary = "Damage the top breakable tile in each of up to 4,096 cells. Gives how many were.",
     .example = "x=0 y=0 amount=50",
     .returns = "integer",
     .params = {TW_MAP_PARAM,
                TW_CELL_PARAMS(true, TW_REACH_CELLS),
                {"amount", TW_PARAM_INTEGER, true, 1, INT32_MAX, "To each."},
                SIZE_PARAMS,
                TW_ID_PARAM("attacker", false, "The entity to name in the `broken` hook.")},
     .run = run_damage},
    {.name = "terrain.get",
     .summary = "The top terrain that a cell has or has lost. Null if there is none.",
     .example = "x=0 y=0",
     .returns = CELL_TYPE "?",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM,
                TW_CELL_PARAMS(true, TW_REACH_CELLS),
                {"layer", TW_PARAM_TEXT, false, 1, 1000, "Look only at this layer."}},
     .run = run_get},
    {.name = "terrain.list",
     .summary = "The first 4,096 cells that are damaged or broken, by layer, row and column. With "
                "no `x` and `y`, on the whole map.",
     .example = "terrain=rampart",
     .returns = CELL_TYPE "[]",
     .effect = TW_READS,
     .params = {SEARCH_PARAMS},
     .run = run_list},
    {.name = "terrain.repair",
     .summary = "Make cells whole: 1,024 at once, and 128 more on each tick. Gives how many. With "
                "no `x` and `y`, on the whole map.",
     .example = "x=0 y=0 width=12 height=12",
     .returns = "integer",
     .params = {SEARCH_PARAMS},
     .run = run_repair},
    {0},
};
