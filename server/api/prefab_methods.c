#include "api/prefab_methods.h"

#include "api/masks.h"
#include "world/fog/fog.h"
#include "world/march/march.h"
#include "world/units.h"

#include <math.h>

int32_t tw_api_speed(const tw_world *world, const json_t *params, int32_t absent) {
    if (!tw_rpc_has(params, "speed")) return absent;
    return tw_units_of_speed(&world->map->grid, world->config.tick_rate,
                             tw_rpc_number(params, "speed", 0));
}

uint32_t tw_api_march_speed(const json_t *params) {
    double speed = tw_rpc_number(params, "speed", 0);
    return (uint32_t)fmax(round(speed * TW_MARCH_SPEED_SCALE), speed > 0);
}

static int32_t side(const json_t *params, const char *name, int32_t absent) {
    double tiles = tw_rpc_number(params, "size", (double)absent / TW_TILE_UNITS);
    return tw_units_of_size(tw_rpc_number(params, name, tiles));
}

static tw_status read_building(const json_t *params, tw_prefab *prefab, tw_error *err) {
    bool pass = tw_rpc_flag(params, "pass", false);
    prefab->building =
        (tw_building_traits){.occupies = pass || tw_rpc_has(params, "footprint"),
                             .pass = pass,
                             .steps = (int32_t)tw_rpc_number(params, "footprint", 0)};
    if (prefab->building.occupies && !prefab->fixed)
        return tw_fail(err, TW_ERR_ARGUMENT, "only what is fixed can be a %s",
                       pass ? "`pass`" : "building, with a `footprint`");
    if (pass && prefab->hidden) return tw_fail(err, TW_ERR_ARGUMENT, "a `pass` cannot be hidden");
    return TW_OK;
}

static tw_status read_prefab(const tw_world *world, const json_t *params, tw_prefab *out,
                             tw_error *err) {
    const tw_world_config *config = &world->config;
    const char *kind = tw_rpc_text(params, "name", "");
    bool player = strcmp(kind, "player") == 0;
    tw_prefab prefab = {.head = {kind, tw_name_of(kind), .source = (json_t *)params},
                        .size = {side(params, "width", config->player_size.x),
                                 side(params, "height", config->player_size.y)},
                        .speed = tw_api_speed(world, params, player ? config->player_speed : 0),
                        .march_speed = tw_api_march_speed(params),
                        .hidden = tw_rpc_flag(params, "hidden", false),
                        .fleeting = !player && !tw_rpc_flag(params, "lasting", true),
                        .fields = json_object_get(params, "fields"),
                        .landmark = tw_rpc_flag(params, "landmark", false),
                        .is_public = tw_rpc_flag(params, "public", false),
                        .has_sight = tw_rpc_has(params, "sight"),
                        .sight_steps = (int16_t)tw_rpc_number(params, "sight", 0)};
    prefab.fixed = tw_rpc_flag(params, "fixed", !player && prefab.speed == 0);
    TW_TRY(tw_combat_read_prefab(world, params, &prefab, err));
    TW_TRY(tw_contact_read_prefab(world, params, &prefab, err));
    TW_TRY(tw_monster_read_prefab(world, params, &prefab, err));
    TW_TRY(read_building(params, &prefab, err));
    if (player && prefab.fixed)
        return tw_fail(err, TW_ERR_ARGUMENT, "the prefab of players cannot be fixed");
    *out = prefab;
    return TW_OK;
}

static tw_status check_prefab(const tw_catalog *catalog, const tw_prefab *prefab, tw_error *err) {
    TW_TRY(tw_combat_check_prefab(catalog, prefab, err));
    return tw_monster_check_prefab(catalog, prefab, err);
}

tw_status tw_api_check_catalog(const tw_catalog *catalog, tw_error *err) {
    TW_EACH (each, &catalog->shelves[TW_PREFABS].in_order)
        TW_TRY(check_prefab(catalog, (const tw_prefab *)*each, err));
    return TW_OK;
}

tw_status tw_api_vary_prefab(const tw_caller *caller, const tw_world *world, const char *kind,
                             const json_t *overrides, tw_prefab *out, tw_error *err) {
    const tw_prefab *base = tw_catalog_get(&world->catalog, TW_PREFABS, tw_name_of(kind));
    if (base && json_object_size(overrides) == 0) {
        TW_TRY(check_prefab(&world->catalog, base, err));
        *out = *base;
        json_incref(out->head.source);
        return TW_OK;
    }
    json_t *params = base ? json_copy(base->head.source) : json_object();
    json_object_update(params, (json_t *)overrides);
    json_object_set_new(params, "name", json_string(kind));
    json_t *fields = json_object_get(params, "fields");
    if (base && json_is_object(base->fields) && json_is_object(fields)) {
        json_object_set_new(params, "fields", fields = json_copy(fields));
        json_object_update_missing(fields, (json_t *)base->fields);
    }
    tw_status status = tw_rpc_check(TW_PREFAB_ROW, params, err);
    if (status == TW_OK) status = read_prefab(world, params, out, err);
    if (status == TW_OK) status = check_prefab(&world->catalog, out, err);
    if (status != TW_OK) json_decref(params);
    if (status == TW_OK && json_object_get(overrides, "mask")) tw_masks_note(caller, world, out);
    return status;
}

static tw_status run_define(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_world *world;
    tw_prefab prefab;
    TW_TRY(tw_api_world(context, params, &world, err));
    TW_TRY(read_prefab(world, params, &prefab, err));
    tw_masks_note(context, world, &prefab);
    return tw_api_define(context, world, TW_PREFABS, params, &prefab, sizeof prefab, err);
}

static tw_status run_list(void *context, const json_t *params, json_t **result, tw_error *err) {
    static const char *const names[TW_SHELF_COUNT] = {"prefabs", "abilities", "fields", "terrains"};
    tw_world *world;
    TW_TRY(tw_api_world(context, params, &world, err));
    *result = json_object();
    for (tw_shelf shelf = 0; shelf < TW_SHELF_COUNT; shelf++) {
        json_t *list = json_array();
        TW_EACH (each, &world->catalog.shelves[shelf].in_order)
            json_array_append(list, (*each)->source);
        ((tw_caller *)context)->work += 100 * json_array_size(list);
        json_object_set_new(*result, names[shelf], list);
    }
    return TW_OK;
}

#define SIDE_PARAM(name, summary)                                                                  \
    { name, TW_PARAM_NUMBER, false, 0.0625, 8, summary }

const tw_method tw_prefab_methods[] = {
    {.name = "prefab.define",
     .summary = "Define a kind of entity. Map objects of that class become one, and the prefab "
                "named `player` is what players are. Entities that exist already stay as they are.",
     .example = "name=cart speed=2 fields='{\"load\": 3}'",
     .effect = TW_DEFINES,
     .params = {TW_MAP_PARAM,
                TW_NAME_PARAM("name", true, "The kind, which tells clients what to draw."),
                SIDE_PARAM("size", "The side of its box, in tiles. By default, a player's."),
                SIDE_PARAM("width", "In place of `size`."),
                SIDE_PARAM("height", "Likewise."),
                {"speed", TW_PARAM_NUMBER, false, 0, 1000,
                 "Tiles a second. By default 0, or `player.speed` for players."},
                {"fixed", TW_PARAM_BOOL, false, 0, 0,
                 "It never moves, and may stand in a wall. By default, true if it has no speed."},
                {"hidden", TW_PARAM_BOOL, false, 0, 0, "Only its guild or owner knows of it."},
                {"lasting", TW_PARAM_BOOL, false, 0, 0,
                 "Whether its entities are [saved](saving.md). By default, true."},
                {"fields", TW_PARAM_OBJECT, false, 0, 0, "The fields that it starts with."},
                {"sight", TW_PARAM_INTEGER, false, 0, TW_FOG_MAX_SIGHT_STEPS,
                 "Under [fog](fog.md), how many steps around it its guild sees."},
                {"public", TW_PARAM_BOOL, false, 0, 0, "Under fog, everyone knows of it."},
                {"landmark", TW_PARAM_BOOL, false, 0, 0,
                 "It is shown to a [camera](cameras.md) that is zoomed out."},
                {"footprint", TW_PARAM_INTEGER, false, 0, TW_BUILDING_MAX_STEPS,
                 "It is a [building](territory.md#buildings), on the cells within so many steps of "
                 "its own."},
                {"pass", TW_PARAM_BOOL, false, 0, 0,
                 "It is a building that only its guild and their allies may cross."},
                TW_COMBAT_PREFAB_PARAMS TW_CONTACT_PREFAB_PARAMS TW_MONSTER_PREFAB_PARAMS},
     .run = run_define},
    {.name = "catalog.list",
     .summary = "All that has been defined, as it was given.",
     .example = "",
     .returns = "{prefabs: table[], abilities: table[], fields: table[], terrains: table[]}",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM},
     .run = run_list},
    {0},
};
