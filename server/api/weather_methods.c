#include "api/contact_methods.h"

#include <inttypes.h>

static tw_status change(tw_caller *caller, const json_t *params, const char *name, tw_error *err) {
    tw_world *world;
    tw_entity *region = NULL;
    TW_TRY(tw_api_world(caller, params, &world, err));
    if (tw_rpc_has(params, "region")) TW_TRY(tw_api_region(world, params, &region, err));
    if (region && !(region->status & TW_STATUS_FIXED))
        return tw_fail(err, TW_ERR_ARGUMENT,
                       "entity %" PRIu64 " is not fixed, so it can have no weather", region->id);
    tw_weather_set(world, region, name, tw_api_percent(params, "intensity"));
    caller->work += 100 + world->weather.count;
    return TW_OK;
}

static tw_status run_set(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    return change(context, params, tw_rpc_text(params, "name", ""), err);
}

static tw_status run_clear(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    return change(context, params, NULL, err);
}

static json_t *describe(const tw_front *front) {
    json_t *weather = json_pack("{s:s, s:f}", "name", front ? front->name : "", "intensity",
                                front ? front->percent / 100.0 : 0);
    if (front && front->region)
        json_object_set_new(weather, "region", json_integer((json_int_t)front->region));
    return weather;
}

static tw_status run_at(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    TW_TRY(tw_api_world(context, params, &world, err));
    *result = describe(tw_weather_at(world, tw_api_position(world, params)));
    return TW_OK;
}

static tw_status run_of(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    tw_entity *entity;
    TW_TRY(tw_api_entity(context, params, &world, &entity, err));
    *result = describe(tw_weather_at(world, entity->body.position));
    return TW_OK;
}

static tw_status run_list(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_caller *caller = context;
    tw_world *world;
    TW_TRY(tw_api_world(caller, params, &world, err));
    *result = json_array();
    TW_EACH (front, &world->weather) json_array_append_new(*result, describe(front));
    caller->work += 100 * world->weather.count;
    return TW_OK;
}

#define WEATHER "{name: string, intensity: number, region: integer?}"
#define WHERE_PARAM TW_REGION_PARAM(false, "A region's name or id. By default, the whole map.")

const tw_method tw_weather_methods[] = {
    {.name = "weather.set",
     .summary = "Set the weather of the map, or of a region, where it prevails over the map's.",
     .example = "name=rain intensity=0.5",
     .params = {TW_MAP_PARAM, TW_NAME_PARAM("name", true, "Any name that clients know to draw."),
                TW_INTENSITY_PARAM("intensity"), WHERE_PARAM},
     .run = run_set},
    {.name = "weather.at",
     .summary = "The weather at a point. Where there is none, its name is empty.",
     .example = "x=3 y=3",
     .returns = WEATHER,
     .effect = TW_READS,
     .params = {TW_MAP_PARAM, TW_POSITION_PARAMS},
     .run = run_at},
    {.name = "weather.of",
     .summary = "The weather at an entity's centre.",
     .example = "id=1",
     .returns = WEATHER,
     .effect = TW_READS,
     .params = {TW_MAP_PARAM, TW_ENTITY_PARAM},
     .run = run_of},
    {.name = "weather.list",
     .summary = "All the weather on the map. Where two overlap, the later prevails.",
     .example = "",
     .returns = WEATHER "[]",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM},
     .run = run_list},
    {.name = "weather.clear",
     .summary = "End the weather of the map, or of a region.",
     .example = "",
     .params = {TW_MAP_PARAM, WHERE_PARAM},
     .run = run_clear},
    {0},
};
