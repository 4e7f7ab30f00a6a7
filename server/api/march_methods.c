#include "api/api.h"
#include "api/land_methods.h"
#include "api/page.h"
#include "world/march/march.h"

#include <math.h>

#define PLACE_TYPE "{x: number, y: number}"
#define MARCH_TYPE                                                                                 \
    "{id: integer, x: number, y: number, to: " PLACE_TYPE ", home: " PLACE_TYPE                    \
    ", target: integer?, purpose: string, speed: number, steps: integer, seconds: number, "        \
    "complete: boolean, outcome: string}"

enum {
    CALLER_WORK_PER_SEARCH_WORK = 10,
    WORK_PER_DESCRIPTION = 400,
    DEFAULT_LIMIT = 1000,
    MAX_LIMIT = 2000
};

static json_t *describe_extent(const tw_world *world, tw_march_extent extent) {
    return json_pack("{s:I, s:f, s:b}", "steps", (json_int_t)extent.steps, "seconds",
                     (double)extent.beats / (double)tw_beat_of(world->config.tick_rate), "complete",
                     extent.complete);
}

static json_t *describe_cell(const tw_world *world, tw_point cell) {
    return tw_api_point(world, tw_grid_centre(&world->map->grid, cell));
}

static json_t *describe(const tw_world *world, const tw_entity *entity) {
    const tw_march_errand *errand = tw_march_errand_of(entity);
    json_t *march =
        json_pack("{s:I, s:o, s:o, s:o*, s:s, s:f, s:s}", "id", (json_int_t)entity->id, "to",
                  describe_cell(world, errand->goal), "home", describe_cell(world, errand->home),
                  "target", errand->target ? json_integer((json_int_t)errand->target) : NULL,
                  "purpose", errand->purpose, "speed", (double)errand->speed / TW_MARCH_SPEED_SCALE,
                  "outcome", tw_march_outcome_name(errand->outcome));
    json_object_update_new(march, tw_api_point(world, tw_march_position(world, entity)));
    json_object_update_new(march, describe_extent(world, tw_march_extent_of(world, entity)));
    return march;
}

/* Cell 3 is all from 3 up to 4, whatever its shape. */
typedef tw_status change(tw_world *world, tw_entity *entity, const json_t *params, tw_error *err);

static tw_status run_change(change *make, tw_caller *caller, const json_t *params, json_t **result,
                            tw_error *err) {
    tw_world *world;
    tw_entity *entity;
    TW_TRY(tw_api_entity(caller, params, &world, &entity, err));
    uint64_t before = tw_marches_work(world);
    tw_status status = make(world, entity, params, err);
    caller->work +=
        WORK_PER_DESCRIPTION + CALLER_WORK_PER_SEARCH_WORK * (tw_marches_work(world) - before);
    if (status == TW_OK) *result = describe(world, entity);
    return status;
}

static tw_status start(tw_world *world, tw_entity *entity, const json_t *params, tw_error *err) {
    tw_march_order order = {tw_api_cell(params, "x", "y"),
                            (tw_entity_id)tw_rpc_number(params, "target", 0),
                            tw_rpc_text(params, "purpose", ""), tw_rpc_number(params, "speed", 0)};
    if (tw_rpc_has(params, "x") == (order.target != 0) ||
        tw_rpc_has(params, "y") == (order.target != 0))
        return tw_fail(err, TW_ERR_ARGUMENT, "give either x and y, or a target");
    return tw_march_start(world, entity, &order, err);
}

static tw_status recall(tw_world *world, tw_entity *entity, const json_t *params, tw_error *err) {
    (void)params;
    return tw_march_recall(world, entity, err);
}

static tw_status halt(tw_world *world, tw_entity *entity, const json_t *params, tw_error *err) {
    (void)params;
    return tw_march_halt(world, entity, err);
}

static tw_status set_speed(tw_world *world, tw_entity *entity, const json_t *params,
                           tw_error *err) {
    return tw_march_set_speed(world, entity, tw_rpc_number(params, "speed", 0), err);
}

static tw_status run_start(void *context, const json_t *params, json_t **result, tw_error *err) {
    return run_change(start, context, params, result, err);
}

static tw_status run_recall(void *context, const json_t *params, json_t **result, tw_error *err) {
    return run_change(recall, context, params, result, err);
}

static tw_status run_halt(void *context, const json_t *params, json_t **result, tw_error *err) {
    return run_change(halt, context, params, result, err);
}

static tw_status run_set_speed(void *context, const json_t *params, json_t **result,
                               tw_error *err) {
    return run_change(set_speed, context, params, result, err);
}

static tw_status run_get(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    tw_entity *entity;
    TW_TRY(tw_api_entity(context, params, &world, &entity, err));
    ((tw_caller *)context)->work += WORK_PER_DESCRIPTION;
    *result = entity->march ? describe(world, entity) : json_null();
    return TW_OK;
}

typedef struct {
    bool by_guild;
    tw_guild_id guild;
    tw_entity_id target, after;
    const char *purpose;
} query;

static bool matches(const tw_entity *entity, const query *wanted) {
    if (!entity->march || entity->id <= wanted->after ||
        (wanted->by_guild && entity->guild != wanted->guild))
        return false;
    const tw_march_errand *errand = tw_march_errand_of(entity);
    return (!wanted->target || errand->target == wanted->target) &&
           (!wanted->purpose || strcmp(errand->purpose, wanted->purpose) == 0);
}

static tw_status run_list(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_caller *caller = context;
    tw_world *world;
    query wanted = {.by_guild = tw_rpc_has(params, "guild"),
                    .target = (tw_entity_id)tw_rpc_number(params, "target", 0),
                    .after = (tw_entity_id)tw_rpc_number(params, "after", 0),
                    .purpose = tw_rpc_text(params, "purpose", NULL)};
    TW_TRY(tw_api_world(caller, params, &world, err));
    TW_TRY(tw_api_guild(caller, params, "guild", &wanted.guild, err));
    bool by_owner = tw_rpc_has(params, "owner");
    size_t count = world->entities.count;
    const tw_entity_id *owned =
        by_owner
            ? tw_entity_owned_by(world, (tw_player_id)tw_rpc_number(params, "owner", 0), &count)
            : NULL;
    tw_found found = {0};
    for (size_t i = 0; i < count; i++) {
        tw_entity *entity = by_owner ? tw_entity_get(world, owned[i]) : &world->entities.items[i];
        if (matches(entity, &wanted)) tw_vec_push(&found, entity);
    }
    caller->work += 2 * count + 16 * found.count;
    tw_api_keep_page(&found, (size_t)tw_rpc_number(params, "limit", DEFAULT_LIMIT));
    caller->work += WORK_PER_DESCRIPTION * found.count;
    *result = json_array();
    TW_EACH (each, &found) json_array_append_new(*result, describe(world, *each));
    tw_vec_clear(&found);
    return TW_OK;
}

static tw_status run_plan(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_caller *caller = context;
    tw_world *world;
    tw_guild_id guild;
    TW_TRY(tw_api_world(caller, params, &world, err));
    TW_TRY(tw_api_guild(caller, params, "guild", &guild, err));
    uint64_t before = tw_marches_work(world);
    tw_march_extent extent;
    bool found =
        tw_march_survey(world, tw_api_cell(params, "x", "y"), tw_api_cell(params, "to_x", "to_y"),
                        guild, tw_rpc_number(params, "speed", 1), &extent);
    caller->work += CALLER_WORK_PER_SEARCH_WORK * (tw_marches_work(world) - before);
    *result = found ? describe_extent(world, extent) : json_null();
    return TW_OK;
}

// clang-format off
#define SPEED_PARAM(required, summary)                                                             \
    {"speed", TW_PARAM_NUMBER, required, TW_MARCH_MIN_SPEED, TW_MARCH_MAX_SPEED, summary}
#define PURPOSE_PARAM(summary)                                                                     \
    {"purpose", TW_PARAM_TEXT, false, 0, TW_MARCH_MAX_PURPOSE_BYTES, summary}
#define GUILD_PARAM(summary) {"guild", TW_PARAM_TEXT, false, 0, 64, summary}
// clang-format on

const tw_method tw_march_methods[] = {
    {.name = "march.start",
     .summary = "Send an entity on the march, or redirect it. Refused if there is no way.",
     .example = "id=2 x=8 y=9 speed=0.01 purpose=gather",
     .returns = MARCH_TYPE "?",
     .params = {TW_MAP_PARAM, TW_ENTITY_PARAM,
                TW_COORDINATE_PARAM("x", false, "The cell to go to: 3 and 3.5 both name cell 3."),
                TW_COORDINATE_PARAM("y", false, "Likewise."),
                TW_ID_PARAM("target", false, "Or an entity, to go to where it now is."),
                SPEED_PARAM(false, "Tiles a second on plain ground. By default, that of its "
                                   "present march, or else its own."),
                PURPOSE_PARAM("For the hook `march_end`.")},
     .run = run_start},
    {.name = "march.get",
     .summary = "Describe an entity's march; or null, if it is on none.",
     .example = "id=2",
     .returns = MARCH_TYPE "?",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM, TW_ENTITY_PARAM},
     .run = run_get},
    {.name = "march.list",
     .summary = "Describe a map's marches in order of id, a page at a time.",
     .example = "purpose=gather",
     .returns = MARCH_TYPE "[]",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM,
                GUILD_PARAM("Only those of this guild, or of none if it is empty."),
                {"owner", TW_PARAM_INTEGER, false, 1, INT32_MAX, "Only those of this player."},
                TW_ID_PARAM("target", false, "Only those that were sent to this entity."),
                PURPOSE_PARAM("Only those with this purpose."),
                TW_ID_PARAM("after", false, "Only those with a greater id, for the next page."),
                {"limit", TW_PARAM_INTEGER, false, 1, MAX_LIMIT, "How many. By default, 1000."}},
     .run = run_list},
    {.name = "march.set_speed",
     .summary = "Change a march's speed, from its next step on.",
     .example = "id=2 speed=0.02",
     .returns = MARCH_TYPE "?",
     .params = {TW_MAP_PARAM, TW_ENTITY_PARAM,
                SPEED_PARAM(true, "Tiles a second on plain ground.")},
     .run = run_set_speed},
    {.name = "march.recall",
     .summary = "Send a marcher back to where it set out from. Refused if there is no way.",
     .example = "id=2",
     .returns = MARCH_TYPE "?",
     .params = {TW_MAP_PARAM, TW_ENTITY_PARAM},
     .run = run_recall},
    {.name = "march.halt",
     .summary = "Have a marcher stop at the end of the step that it is on.",
     .example = "id=2",
     .returns = MARCH_TYPE "?",
     .params = {TW_MAP_PARAM, TW_ENTITY_PARAM},
     .run = run_halt},
    {.name = "march.plan",
     .summary = "How long a march between two cells would be; or null, if there is no way.",
     .example = "x=0 y=3 to_x=8 to_y=9",
     .returns = "{steps: integer, seconds: number, complete: boolean}?",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM, TW_COORDINATE_PARAM("x", true, "The cell to start from."),
                TW_COORDINATE_PARAM("y", true, "Likewise."),
                TW_COORDINATE_PARAM("to_x", true, "The cell to go to."),
                TW_COORDINATE_PARAM("to_y", true, "Likewise."),
                SPEED_PARAM(false, "Tiles a second on plain ground. By default, 1."),
                GUILD_PARAM("The marcher's guild, which decides the passes that it may cross.")},
     .run = run_plan},
    {0},
};
