#include "api/land_methods.h"

#include "world/land/building.h"
#include "world/march/march.h"

#include <math.h>

enum { MAX_RADIUS = 128, MAX_LISTED_CELLS = 1 << 16, MAX_PAGES = 4096, CELLS_PER_ANSWER = 4096 };
enum { WORK_PER_CELL = 40, WORK_PER_ROW = 6, WORK_PER_PAGE = 300 };

json_t *tw_api_describe_cell(tw_point cell) {
    return json_pack("{s:i, s:i}", "x", cell.x, "y", cell.y);
}

json_t *tw_api_describe_cells(tw_caller *caller, const tw_point *cells, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) json_array_append_new(list, tw_api_describe_cell(cells[i]));
    caller->work += count * WORK_PER_CELL;
    return list;
}

static json_t *describe_some(tw_caller *caller, const tw_cellset *set, tw_point after) {
    tw_cells cells = tw_cellset_list(set, after, CELLS_PER_ANSWER);
    json_t *list = tw_api_describe_cells(caller, cells.items, cells.count);
    tw_vec_clear(&cells);
    return list;
}

static bool is_coordinate(const json_t *value) {
    return json_is_number(value) && fabs(json_number_value(value)) <= TW_REACH_TILES;
}

static bool read_cell(const json_t *object, tw_point *cell) {
    if (!is_coordinate(json_object_get(object, "x")) ||
        !is_coordinate(json_object_get(object, "y")))
        return false;
    *cell = tw_api_cell(object, "x", "y");
    return true;
}

static tw_status read_listed(const json_t *list, tw_cellset *area, tw_error *err) {
    /* Lua has one empty table, for lists and objects alike. */
    if (!json_is_array(list) && !(json_is_object(list) && !json_object_size(list)))
        return tw_fail(err, TW_ERR_ARGUMENT, "`cells` must be a list of objects with `x` and `y`");
    if (json_array_size(list) > MAX_LISTED_CELLS)
        return tw_fail(err, TW_ERR_LIMIT, "`cells` may list at most %d", MAX_LISTED_CELLS);
    for (size_t i = 0; i < json_array_size(list); i++) {
        tw_point cell;
        if (!read_cell(json_array_get(list, i), &cell))
            return tw_fail(
                err, TW_ERR_ARGUMENT,
                "item %zu of `cells` must have numbers `x` and `y`, each within %.0f of 0", i + 1,
                TW_REACH_TILES);
        tw_cellset_add(area, tw_rect_at(cell));
        if (area->pages.count > MAX_PAGES)
            return tw_fail(err, TW_ERR_LIMIT, "`cells` may lie in at most %d pages of 32 x 32",
                           MAX_PAGES);
    }
    return TW_OK;
}

static void add_around(tw_caller *caller, const tw_world *world, tw_point cell, int32_t radius,
                       tw_cellset *area) {
    tw_cellset_add_around(area, &world->map->grid, cell, radius);
    caller->work += (uint64_t)(2 * radius + 1) * WORK_PER_ROW;
}

static void add_around_entity(tw_caller *caller, const tw_world *world, const tw_entity *entity,
                              int32_t radius, tw_cellset *area) {
    const tw_grid *grid = &world->map->grid;
    tw_cellset_add(area, tw_rect_at(tw_grid_cell_at(grid, tw_march_position(world, entity))));
    size_t count = 0;
    const tw_point *cells = entity->building ? tw_building_cells(entity, &count) : NULL;
    for (size_t i = 0; i < count; i++) tw_cellset_add(area, tw_rect_at(cells[i]));
    caller->work += count;
    if (!radius) return;
    tw_cellset border = tw_cellset_border(area, grid);
    tw_cells rim = tw_cellset_list(&border, TW_BEFORE_ALL_CELLS, SIZE_MAX);
    TW_EACH (cell, &rim) add_around(caller, world, *cell, radius, area);
    tw_vec_clear(&rim);
    tw_cellset_clear(&border);
}

/* A checked call of a row that has AREA_PARAMS. */
typedef struct {
    tw_world *world;
    tw_guild_id guild; /* 0 if it names none. */
    bool has_area;
    tw_cellset area;
} request;

static tw_status read_area(tw_caller *caller, const json_t *params, request *it, tw_error *err) {
    bool listed = tw_rpc_has(params, "cells"), placed = tw_rpc_has(params, "x");
    int given = listed + placed + tw_rpc_has(params, "id");
    if (placed != tw_rpc_has(params, "y"))
        return tw_fail(err, TW_ERR_ARGUMENT, "give both `x` and `y`, or neither");
    if (given > 1)
        return tw_fail(err, TW_ERR_ARGUMENT, "give only one of `x` and `y`, `id` and `cells`");
    if (tw_rpc_has(params, "radius") && (listed || !given))
        return tw_fail(err, TW_ERR_ARGUMENT, "`radius` goes with `x` and `y`, or with `id`");
    it->has_area = given;
    int32_t radius = (int32_t)tw_rpc_number(params, "radius", 0);
    if (listed) return read_listed(json_object_get(params, "cells"), &it->area, err);
    if (placed) add_around(caller, it->world, tw_api_cell(params, "x", "y"), radius, &it->area);
    if (placed || !given) return TW_OK;
    tw_entity *entity;
    TW_TRY(tw_api_entity(caller, params, &it->world, &entity, err));
    add_around_entity(caller, it->world, entity, radius, &it->area);
    return TW_OK;
}

static tw_status read_guild(const tw_caller *caller, const json_t *params, tw_world **world,
                            tw_guild_id *guild, tw_error *err) {
    TW_TRY(tw_api_world(caller, params, world, err));
    return tw_api_guild(caller, params, "guild", guild, err);
}

/* On success, the caller clears the area. */
static tw_status read_request(tw_caller *caller, const json_t *params, bool needs_area,
                              request *out, tw_error *err) {
    *out = (request){0};
    TW_TRY(read_guild(caller, params, &out->world, &out->guild, err));
    tw_status status = read_area(caller, params, out, err);
    if (status == TW_OK && needs_area && !out->has_area)
        status =
            tw_fail(err, TW_ERR_ARGUMENT, "say which cells: give `x` and `y`, `id` or `cells`");
    caller->work += out->area.pages.count * WORK_PER_PAGE;
    if (status != TW_OK) tw_cellset_clear(&out->area);
    return status;
}

/* For a row that goes through all of a guild's land. */
static const tw_cellset *whole_land(tw_caller *caller, const tw_world *world, tw_guild_id guild) {
    const tw_cellset *land = tw_territory_of(world, guild);
    caller->work += land->pages.count * WORK_PER_PAGE;
    return land;
}

static tw_status run_get(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    TW_TRY(tw_api_world(context, params, &world, err));
    tw_guild_id owner = tw_territory_owner(world, tw_api_cell(params, "x", "y"));
    *result = owner ? json_string(tw_guilds_name(world->guilds, owner)) : json_null();
    return TW_OK;
}

static tw_status run_claim(void *context, const json_t *params, json_t **result, tw_error *err) {
    request it;
    TW_TRY(read_request(context, params, true, &it, err));
    *result = json_integer((json_int_t)tw_territory_claim(it.world, it.guild, &it.area,
                                                          tw_rpc_flag(params, "force", false)));
    tw_cellset_clear(&it.area);
    return TW_OK;
}

static tw_status run_release(void *context, const json_t *params, json_t **result, tw_error *err) {
    request it;
    TW_TRY(read_request(context, params, !tw_rpc_has(params, "guild"), &it, err));
    *result = json_integer((json_int_t)tw_territory_release(
        it.world, it.guild, it.has_area ? &it.area : whole_land(context, it.world, it.guild)));
    tw_cellset_clear(&it.area);
    return TW_OK;
}

static tw_status run_count(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    tw_guild_id guild;
    TW_TRY(read_guild(context, params, &world, &guild, err));
    *result = json_integer((json_int_t)tw_territory_count(world, guild));
    return TW_OK;
}

static tw_status run_list(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_caller *caller = context;
    request it;
    TW_TRY(read_request(caller, params, false, &it, err));
    tw_tallies tallies = tw_territory_tally(it.world, it.has_area ? &it.area : NULL);
    *result = json_array();
    TW_EACH (tally, &tallies)
        json_array_append_new(*result, json_pack("{s:s, s:I}", "guild",
                                                 tw_guilds_name(it.world->guilds, tally->guild),
                                                 "cells", (json_int_t)tally->count));
    caller->work += tallies.count * WORK_PER_CELL;
    tw_vec_clear(&tallies);
    tw_cellset_clear(&it.area);
    return TW_OK;
}

static tw_status run_touches(void *context, const json_t *params, json_t **result, tw_error *err) {
    request it;
    TW_TRY(read_request(context, params, true, &it, err));
    const tw_cellset *land = tw_territory_of(it.world, it.guild);
    tw_cellset around = tw_cellset_neighbours(&it.area, &it.world->map->grid);
    tw_cellset_keep(&around, land);
    tw_cellset_keep(&it.area, land);
    *result = json_boolean(tw_cellset_count(&around) || tw_cellset_count(&it.area));
    tw_cellset_clear(&around);
    tw_cellset_clear(&it.area);
    return TW_OK;
}

static tw_status run_border(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    tw_guild_id guild, other;
    tw_point after = TW_BEFORE_ALL_CELLS;
    TW_TRY(read_guild(context, params, &world, &guild, err));
    TW_TRY(tw_api_guild(context, params, "other", &other, err));
    if (other == guild) return tw_fail(err, TW_ERR_ARGUMENT, "`other` must be another guild");
    if (tw_rpc_has(params, "after") && !read_cell(json_object_get(params, "after"), &after))
        return tw_fail(err, TW_ERR_ARGUMENT, "`after` must be a cell, with `x` and `y`");
    const tw_grid *grid = &world->map->grid;
    const tw_cellset *land = whole_land(context, world, guild);
    tw_cellset border = other ? tw_cellset_neighbours(whole_land(context, world, other), grid)
                              : tw_cellset_border(land, grid);
    tw_cellset_keep(&border, land);
    *result = describe_some(context, &border, after);
    tw_cellset_clear(&border);
    return TW_OK;
}

/* The guild's land that is not joined to the cell in `x` and `y`. */
static tw_cellset cut_off_land(tw_caller *caller, const tw_world *world, tw_guild_id guild,
                               const json_t *params) {
    tw_cellset land = tw_cellset_copy(whole_land(caller, world, guild));
    tw_cellset_drop_connected(&land, &world->map->grid, tw_api_cell(params, "x", "y"));
    return land;
}

static tw_status run_connected(void *context, const json_t *params, json_t **result,
                               tw_error *err) {
    tw_world *world;
    tw_guild_id guild;
    TW_TRY(read_guild(context, params, &world, &guild, err));
    tw_point to = tw_api_cell(params, "to_x", "to_y");
    tw_cellset rest = cut_off_land(context, world, guild, params);
    *result = json_boolean(tw_territory_owner(world, to) == guild && !tw_cellset_has(&rest, to));
    tw_cellset_clear(&rest);
    return TW_OK;
}

static tw_status run_cut_off(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_caller *caller = context;
    tw_world *world;
    tw_guild_id guild;
    TW_TRY(read_guild(caller, params, &world, &guild, err));
    tw_cellset lost = cut_off_land(caller, world, guild, params);
    tw_found buildings = {0};
    tw_buildings_on(world, &lost, &buildings);
    json_t *ids = json_array();
    TW_EACH (building, &buildings)
        if ((*building)->guild == guild)
            json_array_append_new(ids, json_integer((json_int_t)(*building)->id));
    caller->work += buildings.count * WORK_PER_ROW;
    *result = json_pack("{s:I, s:o, s:o}", "count", (json_int_t)tw_cellset_count(&lost), "cells",
                        describe_some(caller, &lost, TW_BEFORE_ALL_CELLS), "buildings", ids);
    if (tw_rpc_flag(params, "release", false)) tw_territory_release(world, guild, &lost);
    tw_vec_clear(&buildings);
    tw_cellset_clear(&lost);
    return TW_OK;
}

// clang-format off
#define GUILD_PARAM TW_NAME_PARAM("guild", true, "The guild's name.")
#define AREA_PARAMS                                                                                \
    TW_CELL_PARAMS(false, TW_REACH_TILES),                                                         \
    TW_ID_PARAM("id", false, "In place of those: an entity's cell, or all of a building's."),      \
    {"radius", TW_PARAM_INTEGER, false, 0, MAX_RADIUS, "With all cells within so many steps."},    \
    {"cells", TW_PARAM_ANY, false, 0, 0, "Or a list of up to 65,536 cells, each with `x` and `y`."}
// clang-format on

const tw_method tw_land_methods[] = {
    {.name = "territory.claim",
     .summary = "Give a guild those of some cells that are free, and return how many it gained.",
     .example = "guild=Wolves x=5 y=5 radius=2",
     .returns = "integer",
     .params = {TW_MAP_PARAM,
                GUILD_PARAM,
                AREA_PARAMS,
                {"force", TW_PARAM_BOOL, false, 0, 0, "Take those of other guilds too."}},
     .run = run_claim},
    {.name = "territory.get",
     .summary = "The guild that owns a cell.",
     .example = "x=5 y=5",
     .returns = "string?",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM, TW_CELL_PARAMS(true, TW_REACH_TILES)},
     .run = run_get},
    {.name = "territory.count",
     .summary = "How many cells a guild owns.",
     .example = "guild=Wolves",
     .returns = "integer",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM, GUILD_PARAM},
     .run = run_count},
    {.name = "territory.list",
     .summary = "The guilds that own any of some cells, or of the whole map, with how many. The "
                "largest comes first.",
     .example = "",
     .returns = "{guild: string, cells: integer}[]",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM, AREA_PARAMS},
     .run = run_list},
    {.name = "territory.touches",
     .summary = "Whether a guild owns any of some cells, or one that shares an edge with any.",
     .example = "guild=Wolves x=8 y=5",
     .returns = "boolean",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM, GUILD_PARAM, AREA_PARAMS},
     .run = run_touches},
    {.name = "territory.border",
     .summary = "A guild's cells that share an edge with one that is not its own, in rows from the "
                "top. Up to 4,096.",
     .example = "guild=Wolves",
     .returns = TW_LAND_CELL_TYPE "[]",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM,
                GUILD_PARAM,
                TW_NAME_PARAM("other", false, "Only those next to this guild's land."),
                {"after", TW_PARAM_OBJECT, false, 0, 0, "Only those that come after this cell."}},
     .run = run_border},
    {.name = "territory.connected",
     .summary = "Whether two cells are a guild's, and are joined edge to edge through its land.",
     .example = "guild=Wolves x=5 y=5 to_x=6 to_y=6",
     .returns = "boolean",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM, GUILD_PARAM, TW_CELL_PARAMS(true, TW_REACH_TILES),
                TW_COORDINATE_PARAM("to_x", true, "The other cell's column."),
                TW_COORDINATE_PARAM("to_y", true, "Its row.")},
     .run = run_connected},
    {.name = "territory.cut_off",
     .summary = "A guild's land that is not connected to a cell: how much, its first 4,096 cells, "
                "and the guild's buildings whose own cells are among it, oldest first. If the cell "
                "is not the guild's, that is all of its land.",
     .example = "guild=Wolves x=5 y=5 release=true",
     .returns = "{count: integer, cells: " TW_LAND_CELL_TYPE "[], buildings: integer[]}",
     .params = {TW_MAP_PARAM,
                GUILD_PARAM,
                TW_CELL_PARAMS(true, TW_REACH_TILES),
                {"release", TW_PARAM_BOOL, false, 0, 0, "Free that land. The buildings stay."}},
     .run = run_cut_off},
    {.name = "territory.release",
     .summary = "Free some cells, or all of a guild's land, and return how many were owned.",
     .example = "guild=Wolves",
     .returns = "integer",
     .params = {TW_MAP_PARAM, TW_NAME_PARAM("guild", false, "Only those that are this guild's."),
                AREA_PARAMS},
     .run = run_release},
    {0},
};
