#include "api/land_methods.h"
#include "world/land/site.h"

enum { DEFAULT_WITHIN = 16, WORK_PER_CELL = 3 };

static tw_status run_at(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    TW_TRY(tw_api_world(context, params, &world, err));
    const tw_entity *building = tw_building_at(world, tw_api_cell(params, "x", "y"));
    *result = building ? json_integer((json_int_t)building->id) : json_null();
    return TW_OK;
}

static tw_status run_cells(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    tw_entity *entity;
    TW_TRY(tw_api_entity(context, params, &world, &entity, err));
    size_t count = 0;
    const tw_point *cells = entity->building ? tw_building_cells(entity, &count) : NULL;
    *result = tw_api_describe_cells(context, cells, count);
    return TW_OK;
}

static tw_status read_needs(const tw_caller *caller, const tw_world *world, const json_t *params,
                            tw_site_needs *out, tw_error *err) {
    const char *kind = tw_rpc_text(params, "kind", NULL),
               *land = tw_rpc_text(params, "land", "any");
    *out = (tw_site_needs){.steps = (int32_t)tw_rpc_number(params, "footprint", 0),
                           .spacing = (int32_t)tw_rpc_number(params, "spacing", 0),
                           .land = (tw_land_need)tw_rpc_choice(TW_LAND_NEED_CHOICES, land)};
    TW_TRY(tw_api_guild(caller, params, "guild", &out->guild, err));
    if (!out->guild && (out->land == TW_LAND_OWN || out->land == TW_LAND_OPEN))
        return tw_fail(err, TW_ERR_ARGUMENT, "`land` is \"%s\", so give a `guild`", land);
    if (!kind == !tw_rpc_has(params, "footprint"))
        return tw_fail(err, TW_ERR_ARGUMENT, "give either `kind` or `footprint`");
    if (!kind) return TW_OK;
    const tw_prefab *prefab = tw_catalog_find(&world->catalog, TW_PREFABS, kind, err);
    if (!prefab) return TW_ERR_ARGUMENT;
    if (!prefab->building.occupies)
        return tw_fail(err, TW_ERR_ARGUMENT, "\"%s\" is no building: its prefab has no `footprint`",
                       kind);
    out->steps = prefab->building.steps;
    return TW_OK;
}

static tw_status find(tw_caller *caller, const json_t *params, int32_t within, tw_point *cell,
                      bool *found, tw_error *err) {
    tw_world *world;
    tw_site_needs needs;
    TW_TRY(tw_api_world(caller, params, &world, err));
    TW_TRY(read_needs(caller, world, params, &needs, err));
    uint64_t looked = 0;
    *cell = tw_api_cell(params, "x", "y");
    *found = tw_site_find(world, &needs, within, cell, &looked);
    caller->work += looked * WORK_PER_CELL;
    return TW_OK;
}

static tw_status run_fits(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_point cell;
    bool found;
    TW_TRY(find(context, params, 0, &cell, &found, err));
    *result = json_boolean(found);
    return TW_OK;
}

static tw_status run_find(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_point cell;
    bool found;
    int32_t within = (int32_t)tw_rpc_number(params, "within", DEFAULT_WITHIN);
    TW_TRY(find(context, params, within, &cell, &found, err));
    *result = found ? tw_api_describe_cell(cell) : json_null();
    return TW_OK;
}

// clang-format off
#define SITE_PARAMS                                                                                \
    TW_MAP_PARAM,                                                                                  \
    TW_NAME_PARAM("kind", false, "The building's prefab."),                                        \
    {"footprint", TW_PARAM_INTEGER, false, 0, TW_BUILDING_MAX_STEPS, "In place of `kind`."},       \
    TW_CELL_PARAMS(true, TW_REACH_TILES),                                                          \
    {"land", TW_PARAM_TEXT, false, 1, 16,                                                          \
     "Whose each of its cells must be. `open` is the guild's own or free. By default `any`.",      \
     TW_LAND_NEED_CHOICES},                                                                        \
    TW_NAME_PARAM("guild", false, "For `own` and `open`."),                                        \
    {"spacing", TW_PARAM_INTEGER, false, 0, TW_SITE_MAX_SPACING,                                   \
     "So many steps around its cells must have no other building either."}
// clang-format on

const tw_method tw_building_methods[] = {
    {.name = "building.at",
     .summary = "The id of the building that occupies a cell.",
     .example = "x=5 y=5",
     .returns = "integer?",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM, TW_CELL_PARAMS(true, TW_REACH_TILES)},
     .run = run_at},
    {.name = "building.cells",
     .summary = "The cells that an entity occupies, in rows from the top. Only a building has any.",
     .example = "id=1",
     .returns = TW_LAND_CELL_TYPE "[]",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM, TW_ENTITY_PARAM},
     .run = run_cells},
    {.name = "building.fits",
     .summary = "Whether a building could stand on a cell: on the map, and clear of walls and of "
                "other buildings.",
     .example = "footprint=1 x=5 y=5",
     .returns = "boolean",
     .effect = TW_READS,
     .params = {SITE_PARAMS},
     .run = run_fits},
    {.name = "building.find_site",
     .summary = "The nearest cell on which it fits, if there is one.",
     .example = "footprint=1 x=5 y=5 land=free spacing=2",
     .returns = TW_LAND_CELL_TYPE "?",
     .effect = TW_READS,
     .params = {SITE_PARAMS,
                {"within", TW_PARAM_INTEGER, false, 0, TW_SITE_MAX_WITHIN,
                 "How many steps away it may be. By default 16."}},
     .run = run_find},
    {0},
};
