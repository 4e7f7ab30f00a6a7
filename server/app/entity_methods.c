#include "app/methods.h"
#include "app/settings.h"

#include <math.h>

#define ENTITY_PARAM TW_ID_PARAM("The entity.")

static json_t *describe(const tw_server *server, const tw_world *world, const tw_entity *entity) {
    const tw_body *body = &entity->body;
    tw_pixels at = tw_map_to_tiles(world->map, body->position);
    double tile = TW_TILE_UNITS;
    return json_pack("{s:I, s:s, s:s, s:f, s:f, s:f, s:f, s:f, s:I}", "id",
                     (json_int_t)tw_entity_id_of(world, entity), "kind",
                     entity->avatar ? "player" : entity->kind, "name", entity->name, "x", at.x, "y",
                     at.y, "width", body->size.x / tile, "height", body->size.y / tile, "speed",
                     (double)body->speed * server->pace.rate /
                         tw_grid_tile_units(&world->map->grid),
                     "audience", (json_int_t)entity->audience);
}

static tw_status find_entity(const tw_server *server, const json_t *params, tw_world **world,
                             tw_entity **entity, tw_error *err) {
    TW_TRY(tw_methods_world(server, params, world, err));
    return tw_entity_find(*world, (tw_entity_id)tw_rpc_number(params, "id", 0), entity, err);
}

static int32_t side(const json_t *params, const char *name, int32_t absent) {
    return tw_settings_units(tw_rpc_number(params, name, (double)absent / TW_TILE_UNITS));
}

static int32_t heading_part(const json_t *params, const char *name) {
    return (int32_t)lround(tw_rpc_number(params, name, 0) * TW_HEADING_FULL);
}

static tw_status run_spawn(void *context, const json_t *params, json_t **result, tw_error *err) {
    const tw_server *server = context;
    tw_world *world;
    TW_TRY(tw_methods_world(server, params, &world, err));
    const tw_config *config = &tw_server_stage(server, world)->config;
    tw_entity_def def = tw_settings_player(config, &world->map->grid);
    def.kind = tw_rpc_text(params, "kind", "entity");
    if (!*def.kind) return tw_fail(err, TW_ERR_ARGUMENT, "kind must not be empty");
    def.name = tw_rpc_text(params, "name", "");
    def.position = tw_methods_position(world, params);
    def.size = (tw_point){side(params, "width", def.size.x), side(params, "height", def.size.y)};
    def.heading = (tw_point){heading_part(params, "dx"), heading_part(params, "dy")};
    def.speed = tw_settings_speed(
        config, &world->map->grid,
        tw_rpc_number(params, "speed", tw_config_number(config, TW_KEY_PLAYER_SPEED)));
    def.audience = (tw_audience)tw_rpc_number(params, "audience", TW_EVERYONE);
    tw_entity_id id;
    TW_TRY(tw_entity_spawn(world, &def, &id, err));
    *result = json_pack("{s:I}", "id", (json_int_t)id);
    return TW_OK;
}

static tw_status run_get(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    tw_entity *entity;
    TW_TRY(find_entity(context, params, &world, &entity, err));
    *result = describe(context, world, entity);
    return TW_OK;
}

static tw_status run_list(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    TW_TRY(tw_methods_world(context, params, &world, err));
    size_t skip = (size_t)tw_rpc_number(params, "skip", 0),
           limit = (size_t)tw_rpc_number(params, "limit", 1000);
    size_t seen = 0;
    *result = json_array();
    TW_EACH (entity, &world->entities) {
        if (json_array_size(*result) == limit) break;
        if (entity->alive && seen++ >= skip)
            json_array_append_new(*result, describe(context, world, entity));
    }
    return TW_OK;
}

static tw_status run_remove(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_world *world;
    tw_entity *entity;
    TW_TRY(find_entity(context, params, &world, &entity, err));
    if (entity->avatar)
        return tw_fail(err, TW_ERR_ARGUMENT, "that entity is a player; use player.kick");
    tw_entity_remove(world, entity);
    return TW_OK;
}

const tw_method tw_entity_methods[] = {
    {.name = "entity.spawn",
     .summary = "Add an entity, and give its `id`. Refused if a wall is there.",
     .example = "kind=cart x=2.5 y=2.5 dx=1",
     .params = {TW_MAP_PARAM,
                TW_POSITION_PARAMS,
                {"kind", TW_PARAM_TEXT, false, 0, 64,
                 "Tells clients what to draw. By default, `entity`."},
                {"name", TW_PARAM_TEXT, false, 0, 64, "Shown to players."},
                {"width", TW_PARAM_NUMBER, false, 0.0625, 8, "In tiles. By default, a player's."},
                {"height", TW_PARAM_NUMBER, false, 0.0625, 8, "Likewise."},
                {"dx", TW_PARAM_NUMBER, false, -1, 1,
                 "Its heading, from -1 to 1. By default it stands still."},
                {"dy", TW_PARAM_NUMBER, false, -1, 1, "Likewise."},
                {"speed", TW_PARAM_NUMBER, false, 0, 1000,
                 "Tiles a second. By default, a player's."},
                TW_AUDIENCE_PARAM(false, "Only players of this audience are told of it.")},
     .run = run_spawn},
    {.name = "entity.get",
     .summary = "Describe an entity.",
     .example = "id=2",
     .params = {TW_MAP_PARAM, ENTITY_PARAM},
     .run = run_get},
    {.name = "entity.list",
     .summary = "Describe a map's entities, a page at a time.",
     .example = "limit=20",
     .params = {TW_MAP_PARAM,
                {"skip", TW_PARAM_INTEGER, false, 0, 1 << TW_ENTITY_INDEX_BITS,
                 "How many to pass over."},
                {"limit", TW_PARAM_INTEGER, false, 1, 5000, "How many to give. By default, 1000."}},
     .run = run_list},
    {.name = "entity.remove",
     .summary = "Remove an entity that is not a player.",
     .example = "id=2",
     .params = {TW_MAP_PARAM, ENTITY_PARAM},
     .run = run_remove},
    {0},
};
