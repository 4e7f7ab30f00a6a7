#include "api/prefab_methods.h"
#include "world/contact/region.h"

#include <inttypes.h>
#include <math.h>

/* The entity, with that kind of collider, whose id or name is in the parameter `noun`. */
static tw_status find(const tw_world *world, const json_t *params, const char *noun,
                      tw_collider_kind kind, tw_entity **out, tw_error *err) {
    const json_t *which = json_object_get(params, noun);
    double id = json_number_value(which);
    tw_entity *entity;
    if (json_is_string(which)) {
        entity = tw_contact_named(world, json_string_value(which), kind);
        if (!entity)
            return tw_fail(err, TW_ERR_NOT_FOUND, "map %s has no %s \"%.64s\"", world->map->name,
                           noun, json_string_value(which));
    } else if (json_is_number(which) && id == floor(id) && id >= 0 && id <= 0x1p53) {
        TW_TRY(tw_entity_find(world, (tw_entity_id)id, &entity, err));
    } else {
        return tw_fail(err, TW_ERR_ARGUMENT, "`%s` must be a name or an entity's id", noun);
    }
    if (tw_contact_kind(entity) != kind)
        return tw_fail(err, TW_ERR_ARGUMENT,
                       "entity %" PRIu64 " is no %s: it has no collider that %s", entity->id, noun,
                       kind == TW_COLLIDER_BLOCK ? "blocks" : "triggers");
    *out = entity;
    return TW_OK;
}

tw_status tw_api_region(const tw_world *world, const json_t *params, tw_entity **out,
                        tw_error *err) {
    return find(world, params, "region", TW_COLLIDER_TRIGGER, out, err);
}

/* A width and height count columns and rows. */
static tw_status read_extent(const tw_world *world, const json_t *params, tw_point *out,
                             tw_error *err) {
    bool sided = tw_rpc_has(params, "width") || tw_rpc_has(params, "height");
    if (sided && tw_rpc_has(params, "radius"))
        return tw_fail(err, TW_ERR_ARGUMENT,
                       "give a `radius`, or a `width` and `height`, not both");
    int32_t across = 2 * tw_api_distance(world, params, "radius", 0);
    tw_point cell = world->map->grid.cell_units;
    *out = across ? (tw_point){across, across}
                  : tw_nearest_position((tw_pixels){tw_rpc_number(params, "width", 1) * cell.x,
                                                    tw_rpc_number(params, "height", 1) * cell.y});
    return TW_OK;
}

/* The prefab of that kind, amended by the parameters that it shares with the row. */
static tw_status vary_prefab(const tw_caller *caller, const tw_world *world, const char *kind,
                             const json_t *params, tw_prefab *out, tw_error *err) {
    static const char *const shared[] = {"mask", "to",   "to_map",     "to_x",
                                         "to_y", "open", "transparent"};
    json_t *overrides =
        json_pack("{s:s}", "collider", strcmp(kind, "gate") == 0 ? "block" : "trigger");
    for (size_t i = 0; i < TW_COUNT(shared); i++)
        if (tw_rpc_has(params, shared[i]))
            json_object_set(overrides, shared[i], json_object_get(params, shared[i]));
    if (tw_rpc_has(params, "radius"))
        json_object_set_new(overrides, "shape", json_string("circle"));
    tw_status status = tw_api_vary_prefab(caller, world, kind, overrides, out, err);
    json_decref(overrides);
    return status;
}

static tw_status check_portal(const tw_caller *caller, tw_world *world, const tw_prefab *prefab,
                              tw_error *err) {
    if (!prefab->contact.link.kind)
        return tw_fail(err, TW_ERR_ARGUMENT, "a portal needs `to`, `to_map`, or `to_x` and `to_y`");
    /* Of a map on another node, only the name is known. */
    if (tw_realm_is_elsewhere(caller->realm, prefab->contact.link.map)) return TW_OK;
    return tw_link_check(&prefab->contact.link, world,
                         (tw_atlas){caller->realm->worlds.items, caller->realm->worlds.count}, err);
}

static tw_status create(tw_caller *caller, const json_t *params, const char *kind, json_t **result,
                        tw_error *err) {
    tw_world *world;
    tw_point extent;
    tw_prefab prefab;
    tw_entity *entity;
    TW_TRY(tw_api_world(caller, params, &world, err));
    TW_TRY(read_extent(world, params, &extent, err));
    TW_TRY(vary_prefab(caller, world, kind, params, &prefab, err));
    prefab.contact.extent = extent;
    prefab.size =
        (tw_point){tw_min(extent.x, TW_BODY_MAX_SIZE), tw_min(extent.y, TW_BODY_MAX_SIZE)};
    tw_placement placement = {.position = tw_api_position(world, params),
                              .name = tw_rpc_text(params, "name", "")};
    tw_status status =
        strcmp(kind, "portal") == 0 ? check_portal(caller, world, &prefab, err) : TW_OK;
    if (status == TW_OK) status = tw_prefab_spawn(world, &prefab, &placement, &entity, err);
    json_decref(prefab.head.source);
    if (status == TW_OK) *result = json_integer((json_int_t)entity->id);
    caller->work += 600;
    return status;
}

static tw_status run_create_region(void *context, const json_t *params, json_t **result,
                                   tw_error *err) {
    return create(context, params, "region", result, err);
}

static tw_status run_create_portal(void *context, const json_t *params, json_t **result,
                                   tw_error *err) {
    return create(context, params, "portal", result, err);
}

static tw_status run_create_gate(void *context, const json_t *params, json_t **result,
                                 tw_error *err) {
    return create(context, params, "gate", result, err);
}

static tw_status run_find(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    tw_entity *region;
    TW_TRY(tw_api_world(context, params, &world, err));
    TW_TRY(tw_api_region(world, params, &region, err));
    *result = json_integer((json_int_t)region->id);
    return TW_OK;
}

static tw_status run_occupants(void *context, const json_t *params, json_t **result,
                               tw_error *err) {
    tw_caller *caller = context;
    tw_world *world;
    tw_entity *region;
    TW_TRY(tw_api_world(caller, params, &world, err));
    TW_TRY(tw_api_region(world, params, &region, err));
    bool only_players = tw_rpc_flag(params, "players", false);
    tw_found found = {0};
    caller->work += 5 * tw_region_occupants(world, region, only_players, &found);
    caller->work += 20 * found.count;
    *result = json_array();
    TW_EACH (body, &found) json_array_append_new(*result, json_integer((json_int_t)(*body)->id));
    tw_vec_clear(&found);
    return TW_OK;
}

static tw_status run_contains(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    tw_entity *body, *region;
    TW_TRY(tw_api_entity(context, params, &world, &body, err));
    TW_TRY(tw_api_region(world, params, &region, err));
    *result = json_boolean(tw_region_contains(region, body));
    return TW_OK;
}

static tw_status run_at(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_caller *caller = context;
    tw_world *world;
    TW_TRY(tw_api_world(caller, params, &world, err));
    tw_found found = {0};
    tw_region_search(world, tw_api_position(world, params), &found);
    *result = json_array();
    TW_EACH (region, &found)
        json_array_append_new(*result, json_pack("{s:I, s:s, s:s}", "id", (json_int_t)(*region)->id,
                                                 "name", (*region)->name, "kind", (*region)->kind));
    caller->work += 100 * found.count;
    tw_vec_clear(&found);
    return TW_OK;
}

static tw_status set_open(tw_caller *caller, const json_t *params, bool open, tw_error *err) {
    tw_world *world;
    tw_entity *gate;
    TW_TRY(tw_api_world(caller, params, &world, err));
    TW_TRY(find(world, params, "gate", TW_COLLIDER_BLOCK, &gate, err));
    tw_contact_set_open(world, gate, open);
    caller->work += 2000;
    return TW_OK;
}

static tw_status run_open(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    return set_open(context, params, true, err);
}

static tw_status run_close(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    return set_open(context, params, false, err);
}

// clang-format off
#define EXTENT_PARAM(name, summary) {name, TW_PARAM_NUMBER, false, 0.0625, 65536, summary}
#define GATE_PARAM {"gate", TW_PARAM_ANY, true, 0, 0, "Its name or id."}
#define PLACE_PARAMS                                                                               \
    TW_MAP_PARAM,                                                                                  \
    TW_NAME_PARAM("name", true, "What hooks and methods call it."),                                \
    TW_POSITION_PARAMS,                                                                            \
    EXTENT_PARAM("width", "Of a box around that position, in tiles. By default 1."),               \
    EXTENT_PARAM("height", "Likewise."),                                                           \
    EXTENT_PARAM("radius", "Of a circle, in place of the box."),                                   \
    TW_MASK_PARAM
// clang-format on

const tw_method tw_contact_methods[] = {
    {.name = "region.create",
     .summary = "Make a region, and return its id. It is an entity, so `entity.remove` ends it.",
     .example = "name=yard x=6 y=6 width=4 height=3",
     .returns = "integer",
     .params = {PLACE_PARAMS},
     .run = run_create_region},
    {.name = "region.find",
     .summary = "The id of the oldest region with this name.",
     .example = "region=yard",
     .returns = "integer",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM, TW_REGION_PARAM(true, "Its name.")},
     .run = run_find},
    {.name = "region.occupants",
     .summary = "The ids of the bodies in a region or trigger, in order.",
     .example = "region=yard",
     .returns = "integer[]",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM,
                TW_REGION_PARAM(true, "Its name or id."),
                {"players", TW_PARAM_BOOL, false, 0, 0, "Only players' bodies."}},
     .run = run_occupants},
    {.name = "region.contains",
     .summary = "Whether a body is in a region or trigger.",
     .example = "region=yard id=1",
     .returns = "boolean",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM, TW_REGION_PARAM(true, "Its name or id."), TW_ENTITY_PARAM},
     .run = run_contains},
    {.name = "region.at",
     .summary = "The regions and triggers that cover a point, in order of id.",
     .example = "x=6 y=6",
     .returns = "{id: integer, name: string, kind: string}[]",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM, TW_POSITION_PARAMS},
     .run = run_at},
    {.name = "portal.create",
     .summary = "Make a portal, and return its id. It is an entity, so `entity.remove` ends it.",
     .example = "name=well x=10.5 y=10.5 to_x=6 to_y=6",
     .returns = "integer",
     .params = {PLACE_PARAMS, TW_LINK_PARAMS},
     .run = run_create_portal},
    {.name = "gate.create",
     .summary = "Make a gate, of the prefab `gate` if there is one, and return its id.",
     .example = "name=door x=9.5 y=2 height=2",
     .returns = "integer",
     .params = {PLACE_PARAMS, TW_GATE_PARAMS},
     .run = run_create_gate},
    {.name = "gate.open",
     .summary = "Have a gate, or any other blocker, let bodies through.",
     .example = "gate=door",
     .params = {TW_MAP_PARAM, GATE_PARAM},
     .run = run_open},
    {.name = "gate.close",
     .summary = "Have it block again, unless it is dead or hidden. A gate moves out those in it.",
     .example = "gate=door",
     .params = {TW_MAP_PARAM, GATE_PARAM},
     .run = run_close},
    {0},
};
