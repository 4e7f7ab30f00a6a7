#include "api/api.h"
#include "world/route.h"
#include "world/units.h"

enum { CALLER_WORK_PER_NODE = 4 };

static json_t *describe(const tw_world *world, const tw_course *course, tw_point size) {
    tw_lattice lattice = tw_lattice_of(&world->physics, size);
    json_t *points = json_array();
    TW_EACH (node, &course->turns)
        json_array_append_new(points, tw_api_point(world, tw_lattice_position(&lattice, *node)));
    return json_pack("{s:f, s:b, s:o}", "length", (double)course->length / (double)TW_LENGTH_TILE,
                     "complete", course->outcome == TW_PATH_FOUND, "points", points);
}

static tw_status run_find(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_caller *caller = context;
    tw_world *world;
    TW_TRY(tw_api_world(caller, params, &world, err));
    TW_TRY(tw_finder_check(&world->physics, err));
    tw_guild_id guild;
    TW_TRY(tw_api_guild(caller, params, "guild", &guild, err));
    tw_body body = {.position = tw_api_position(world, params),
                    .size = tw_prefab_of_players(world).size};
    if (tw_rpc_has(params, "size"))
        body.size.x = body.size.y = tw_units_of_size(tw_rpc_number(params, "size", 0));
    tw_point goal = tw_map_from_tiles(world->map, (tw_pixels){tw_rpc_number(params, "to_x", 0),
                                                              tw_rpc_number(params, "to_y", 0)});
    tw_course course = {0};
    tw_planning planning = tw_routes_survey(
        world, &body, guild, (tw_errand){goal, tw_api_distance(world, params, "within", 0)},
        caller->may_wait ? params : NULL, &course);
    if (!planning.done) return TW_NOT_YET;
    caller->work += CALLER_WORK_PER_NODE * (uint64_t)planning.work;
    *result = course.outcome == TW_PATH_NONE ? json_null() : describe(world, &course, body.size);
    tw_course_clear(&course);
    return TW_OK;
}

static tw_status run_go(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_world *world;
    tw_entity *entity;
    TW_TRY(tw_api_entity(context, params, &world, &entity, err));
    TW_TRY(tw_finder_check(&world->physics, err));
    if (entity->status & TW_STATUS_FIXED)
        return tw_fail(err, TW_ERR_ARGUMENT, "that entity is fixed, so it can go nowhere");
    tw_route_start(world, entity,
                   (tw_errand){tw_api_position(world, params),
                               tw_api_distance(world, params, "within", 0), .announce = true});
    return TW_OK;
}

static tw_status run_stop(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_world *world;
    tw_entity *entity;
    TW_TRY(tw_api_entity(context, params, &world, &entity, err));
    tw_route_cancel(world, entity);
    tw_entity_steer(world, entity, (tw_point){0});
    tw_unsaved_note_change(world, entity); /* An answered call is not left to wait as motion is. */
    tw_entity_disturb(world, entity);
    return TW_OK;
}

#define WITHIN_PARAM                                                                               \
    { "within", TW_PARAM_NUMBER, false, 0, 32, "Anywhere this many tiles from the goal will do." }

const tw_method tw_path_methods[] = {
    {.name = "path.find",
     .summary = "The shortest path between two places, as the points where it turns; or null.",
     .example = "x=0.5 y=3.5 to_x=8.5 to_y=9.5",
     .returns = "{length: number, complete: boolean, points: {x: number, y: number}[]}?",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM,
                TW_POSITION_PARAMS,
                TW_COORDINATE_PARAM("to_x", true, "The goal."),
                TW_COORDINATE_PARAM("to_y", true, "Likewise."),
                {"size", TW_PARAM_NUMBER, false, 0.0625, 8,
                 "The body's side. By default, a player's."},
                {"guild", TW_PARAM_TEXT, false, 0, 64,
                 "The body's guild, which decides the passes that it may cross."},
                WITHIN_PARAM},
     .run = run_find},
    {.name = "entity.go",
     .summary = "Have an entity find its way to a place. The hook `arrive` says how that ends.",
     .example = "id=1 x=8.5 y=9.5",
     .params = {TW_MAP_PARAM, TW_ENTITY_PARAM, TW_POSITION_PARAMS, WITHIN_PARAM},
     .run = run_go},
    {.name = "entity.stop",
     .summary = "Have an entity stand still, and forget where it was going.",
     .example = "id=1",
     .params = {TW_MAP_PARAM, TW_ENTITY_PARAM},
     .run = run_stop},
    {0},
};
