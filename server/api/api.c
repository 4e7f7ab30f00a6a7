#include "api/api.h"

#include "world/units.h"

#include <math.h>

const tw_method *const tw_api_groups[] = {tw_field_methods,
                                          tw_prefab_methods,
                                          tw_entity_methods,
                                          tw_object_methods,
                                          tw_tile_methods,
                                          tw_scenery_methods,
                                          tw_path_methods,
                                          tw_combat_methods,
                                          tw_monster_methods,
                                          tw_contact_methods,
                                          tw_weather_methods,
                                          tw_terrain_methods,
                                          tw_timer_methods,
                                          tw_guild_methods,
                                          tw_chat_methods,
                                          tw_message_methods,
                                          tw_event_methods,
                                          tw_player_methods,
                                          tw_instance_methods,
                                          tw_camera_methods,
                                          tw_march_methods,
                                          tw_land_methods,
                                          tw_building_methods,
                                          tw_fog_methods,
                                          NULL};

tw_status tw_api_world(const tw_caller *caller, const json_t *params, tw_world **out,
                       tw_error *err) {
    if (!caller->world)
        return tw_realm_find_world(caller->realm, tw_rpc_text(params, "map", NULL), out, err);
    *out = caller->world;
    return TW_OK;
}

tw_status tw_api_entity(const tw_caller *caller, const json_t *params, tw_world **world,
                        tw_entity **entity, tw_error *err) {
    TW_TRY(tw_api_world(caller, params, world, err));
    return tw_entity_find(*world, (tw_entity_id)tw_rpc_number(params, "id", 0), entity, err);
}

tw_status tw_api_guild(const tw_caller *caller, const json_t *params, const char *name,
                       tw_guild_id *out, tw_error *err) {
    const char *guild = tw_rpc_text(params, name, "");
    if (*guild) return tw_realm_find_guild(caller->realm, guild, out, err);
    *out = 0;
    return TW_OK;
}

tw_status tw_api_define(const tw_caller *caller, tw_world *world, tw_shelf shelf,
                        const json_t *params, const void *definition, size_t size, tw_error *err) {
    tw_catalog *catalog = caller->catalog ? caller->catalog : &world->catalog;
    return tw_catalog_put(catalog, shelf, params, definition, size, err);
}

tw_point tw_api_position(const tw_world *world, const json_t *params) {
    return tw_map_from_tiles(
        world->map, (tw_pixels){tw_rpc_number(params, "x", 0), tw_rpc_number(params, "y", 0)});
}

tw_point tw_api_cell(const json_t *params, const char *x, const char *y) {
    return (tw_point){(int32_t)floor(tw_rpc_number(params, x, 0)),
                      (int32_t)floor(tw_rpc_number(params, y, 0))};
}

tw_rect tw_api_cells(const json_t *params) {
    tw_rect size = {0, 0, (int32_t)tw_rpc_number(params, "width", 1),
                    (int32_t)tw_rpc_number(params, "height", 1)};
    return tw_rect_move(size, tw_api_cell(params, "x", "y"));
}

int32_t tw_api_distance(const tw_world *world, const json_t *params, const char *name,
                        double absent) {
    return tw_units_of_distance(&world->map->grid, tw_rpc_number(params, name, absent));
}

uint64_t tw_api_ticks(const tw_world *world, const json_t *params, const char *name,
                      double absent) {
    return tw_ticks_of(world, tw_rpc_number(params, name, absent));
}

json_t *tw_api_point(const tw_world *world, tw_point position) {
    tw_pixels at = tw_map_to_tiles(world->map, position);
    return json_pack("{s:f, s:f}", "x", at.x, "y", at.y);
}
