#include "api/page.h"
#include "api/prefab_methods.h"
#include "world/land/building.h"
#include "world/march/march.h"
#include "world/quirks.h"
#include "world/route.h"
#include "world/units.h"

#include <math.h>

#define ENTITY_TYPE                                                                                \
    "{id: integer, kind: string, name: string, x: number, y: number, width: number, "              \
    "height: number, speed: number, guild: string?, owner: integer?, health: integer?, "           \
    "max_health: integer?, dead: boolean, hidden: boolean, marching: boolean, "                    \
    "fields: table<string, any>}"

enum { WORK_PER_DESCRIPTION = 300, DEFAULT_LIMIT = 1000, MAX_LIMIT = 2000 };

static const char *kind_of(const tw_entity *entity) {
    return entity->avatar ? "player" : entity->kind;
}

static json_t *describe(const tw_world *world, const tw_entity *entity) {
    const tw_body *body = &entity->body;
    tw_pixels at = tw_map_to_tiles(world->map, tw_march_position(world, entity));
    double tile = TW_TILE_UNITS;
    json_t *fields = entity->fields.values ? json_incref(entity->fields.values) : json_object();
    bool mortal = entity->max_health > 0;
    return json_pack(
        "{s:I, s:s, s:s, s:f, s:f, s:f, s:f, s:f, s:s*, s:o*, s:o*, s:o*, s:b, s:b, s:b, s:o}",
        "id", (json_int_t)entity->id, "kind", kind_of(entity), "name", entity->name, "x", at.x, "y",
        at.y, "width", body->size.x / tile, "height", body->size.y / tile, "speed",
        tw_units_to_tiles(&world->map->grid, (double)body->speed * world->config.tick_rate),
        "guild", tw_guilds_name(world->guilds, entity->guild), "owner",
        entity->owner ? json_integer(entity->owner) : NULL, "health",
        mortal ? json_integer(entity->health) : NULL, "max_health",
        mortal ? json_integer(entity->max_health) : NULL, "dead", entity->status & TW_STATUS_DEAD,
        "hidden", entity->status & TW_STATUS_HIDDEN, "marching", entity->march != NULL, "fields",
        fields);
}

static tw_point heading_of(const json_t *params) {
    return (tw_point){(int32_t)lround(tw_rpc_number(params, "dx", 0) * TW_HEADING_FULL),
                      (int32_t)lround(tw_rpc_number(params, "dy", 0) * TW_HEADING_FULL)};
}

static tw_status read_placement(const tw_caller *caller, const tw_world *world,
                                const json_t *params, tw_placement *out, tw_error *err) {
    *out = (tw_placement){.position = tw_api_position(world, params),
                          .heading = heading_of(params),
                          .name = tw_rpc_text(params, "name", NULL)};
    if (!tw_rpc_has(params, "owner"))
        return tw_api_guild(caller, params, "guild", &out->guild, err);
    if (tw_rpc_has(params, "guild"))
        return tw_fail(err, TW_ERR_ARGUMENT, "an entity with an owner is in its owner's guild");
    tw_player *owner;
    TW_TRY(tw_realm_find_player(caller->realm, (uint64_t)tw_rpc_number(params, "owner", 0), &owner,
                                err));
    out->owner = owner->id;
    out->guild = tw_avatar_entity(owner->world, owner->avatar)->guild;
    return TW_OK;
}

static tw_status run_spawn(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_caller *caller = context;
    tw_world *world;
    tw_placement placement;
    tw_prefab prefab;
    const char *kind = tw_rpc_text(params, "kind", "");
    TW_TRY(tw_api_world(caller, params, &world, err));
    TW_TRY(read_placement(caller, world, params, &placement, err));
    /* An operator may make up a kind. In rules, one that is not defined is a slip. */
    if (caller->world && !tw_catalog_find(&world->catalog, TW_PREFABS, kind, err))
        return TW_ERR_ARGUMENT;
    if (strcmp(kind, "player") == 0)
        return tw_fail(err, TW_ERR_ARGUMENT, "a player's body comes only by joining");
    TW_TRY(tw_api_vary_prefab(caller, world, kind, json_object_get(params, "with"), &prefab, err));
    if (tw_rpc_flag(params, "near", false) && !prefab.fixed)
        tw_entity_find_room(world, prefab.size, &placement.position);
    tw_entity *entity;
    tw_status status =
        !prefab.speed && !tw_point_is_zero(placement.heading)
            ? tw_fail(err, TW_ERR_ARGUMENT,
                      "a %s has no speed, so it can have no heading; give it one in `with`", kind)
            : tw_prefab_spawn(world, &prefab, &placement, &entity, err);
    json_decref(prefab.head.source);
    if (status == TW_OK) *result = json_integer((json_int_t)entity->id);
    caller->work += 200;
    return status;
}

static tw_status run_get(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    tw_entity *entity;
    TW_TRY(tw_api_entity(context, params, &world, &entity, err));
    *result = describe(world, entity);
    return TW_OK;
}

static tw_status run_set(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_world *world;
    tw_entity *entity;
    tw_guild_id guild;
    TW_TRY(tw_api_entity(context, params, &world, &entity, err));
    TW_TRY(tw_api_guild(context, params, "guild", &guild, err));
    if (tw_rpc_has(params, "guild") && entity->owner)
        return tw_fail(err, TW_ERR_ARGUMENT,
                       "that entity is in its owner's guild; use guild.join for the owner");
    if (tw_building_is_pass(entity) && tw_rpc_flag(params, "hidden", false))
        return tw_fail(err, TW_ERR_ARGUMENT, "a pass cannot be hidden");
    TW_TRY(tw_fields_update(world, entity, json_object_get(params, "fields"), err));
    ((tw_caller *)context)->work += entity->fields.bytes;
    if (tw_rpc_has(params, "guild")) tw_entity_set_guild(world, entity, guild);
    if (tw_rpc_has(params, "hidden")) {
        tw_entity_set_status(world, entity, TW_STATUS_HIDDEN, tw_rpc_flag(params, "hidden", false));
        tw_quirks_review(world, entity, TW_QUIRK_HIDDEN);
    }
    if (tw_rpc_has(params, "speed")) {
        tw_entity_set_speed(world, entity, tw_api_speed(world, params, 0));
        entity->march_speed = tw_api_march_speed(params);
        tw_unsaved_note_change(world, entity);
        tw_quirks_review(world, entity, TW_QUIRK_SPEED);
    }
    return TW_OK;
}

static tw_status run_steer(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_world *world;
    tw_entity *entity;
    TW_TRY(tw_api_entity(context, params, &world, &entity, err));
    if (entity->march)
        return tw_fail(err, TW_ERR_ARGUMENT, "that entity is on the march; use march.halt");
    tw_route_cancel(world, entity);
    tw_entity_steer(world, entity, heading_of(params));
    tw_entity_disturb(world, entity);
    return TW_OK;
}

static tw_status run_teleport(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    tw_entity *entity;
    TW_TRY(tw_api_entity(context, params, &world, &entity, err));
    tw_point position = tw_api_position(world, params);
    if (tw_rpc_flag(params, "near", false) && !(entity->status & TW_STATUS_FIXED))
        tw_entity_find_room(world, entity->body.size, &position);
    TW_TRY(tw_entity_teleport(world, entity, position, err));
    *result = tw_api_point(world, position);
    return TW_OK;
}

static tw_status run_remove(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_world *world;
    tw_entity *entity;
    TW_TRY(tw_api_entity(context, params, &world, &entity, err));
    if (entity->avatar)
        return tw_fail(err, TW_ERR_ARGUMENT, "that entity is a player; use player.kick");
    tw_entity_remove(world, entity);
    return TW_OK;
}

typedef struct {
    const tw_world *world;
    const char *kind, *name;
    bool by_guild, by_owner, living, round;
    bool standing, marching; /* Whether each sort is wanted. */
    tw_guild_id guild;
    double owner, after;
    tw_point centre;
    uint64_t reach_squared;
    uint64_t looked_at;
} query;

static uint64_t distance_squared(const query *wanted, const tw_entity *entity) {
    tw_rect box = tw_rect_around(tw_march_position(wanted->world, entity), entity->body.size);
    return tw_distance_squared(tw_rect_nearest(box, wanted->centre), wanted->centre);
}

static bool matches(const tw_entity *entity, void *context) {
    query *wanted = context;
    wanted->looked_at++;
    return (double)entity->id > wanted->after &&
           (!wanted->by_guild || entity->guild == wanted->guild) &&
           (!wanted->by_owner || entity->owner == wanted->owner) &&
           !(wanted->living && entity->status & TW_STATUS_DEAD) &&
           (!wanted->round || distance_squared(wanted, entity) <= wanted->reach_squared) &&
           (!wanted->kind || strcmp(kind_of(entity), wanted->kind) == 0) &&
           (!wanted->name || strcmp(entity->name, wanted->name) == 0);
}

/* Reads a query, and the box that holds all that can match it. */
static tw_status read_query(const tw_caller *caller, const json_t *params, tw_world **world,
                            query *out, tw_rect *box, tw_error *err) {
    TW_TRY(tw_api_world(caller, params, world, err));
    bool round = tw_rpc_has(params, "radius");
    *out = (query){.world = *world,
                   .round = round,
                   .standing = !tw_rpc_flag(params, "marching", false),
                   .marching = tw_rpc_flag(params, "marching", !round),
                   .kind = tw_rpc_text(params, "kind", NULL),
                   .name = tw_rpc_text(params, "name", NULL),
                   .by_guild = tw_rpc_has(params, "guild"),
                   .by_owner = tw_rpc_has(params, "owner"),
                   .living = tw_rpc_flag(params, "living", false),
                   .owner = tw_rpc_number(params, "owner", 0),
                   .after = tw_rpc_number(params, "after", 0),
                   .centre = tw_api_position(*world, params),
                   .reach_squared = UINT64_MAX};
    *box = tw_rect_grow((tw_rect){0}, TW_WORLD_UNITS);
    if (round != tw_rpc_has(params, "x") || round != tw_rpc_has(params, "y"))
        return tw_fail(err, TW_ERR_ARGUMENT, "x, y and radius go together");
    if (round) {
        int32_t reach = tw_api_distance(*world, params, "radius", 0);
        out->reach_squared = (uint64_t)reach * (uint64_t)reach;
        *box = tw_rect_grow(tw_rect_at(out->centre), reach);
    }
    return tw_api_guild(caller, params, "guild", &out->guild, err);
}

typedef struct {
    query *wanted;
    tw_found *found;
} muster;

static void add_marcher(const tw_entity *entity, const tw_march_step *step, void *context) {
    (void)step;
    const muster *job = context;
    if (matches(entity, job->wanted)) tw_vec_push(job->found, (tw_entity *)entity);
}

static void search_marchers(query *wanted, tw_rect box, tw_found *found) {
    const tw_world *world = wanted->world;
    tw_point cell = world->map->grid.cell_units;
    /* A marcher is listed where its step began. */
    box = tw_rect_grow(tw_rect_intersect(box, tw_rect_grow((tw_rect){0}, TW_WORLD_UNITS)),
                       TW_BODY_MAX_SIZE / 2 + tw_max(cell.x, cell.y) + 1);
    tw_marches_visit(world, tw_rect_cover(box, world->config.chunk_size * TW_BLOCK_UNITS),
                     tw_beat_of(world->tick), TW_EVERYONE, add_marcher, &(muster){wanted, found});
    tw_space_sort(found);
}

static void consider(tw_entity *entity, query *wanted, tw_found *found) {
    if (entity && entity->alive && (entity->march ? wanted->marching : wanted->standing) &&
        matches(entity, wanted))
        tw_vec_push(found, entity);
}

/* The lowest ids are counted, so trying them in turn mostly fills a page long before a look at
 * every entity would end. If it does not, this leaves `found` empty. */
static bool count_up(const tw_world *world, query *wanted, size_t limit, tw_found *found) {
    uint64_t tries = world->entities.count / 8, id = (uint64_t)wanted->after;
    for (; found->count < limit && limit <= found->count + tries && id < world->born_public;
         tries--)
        consider(tw_entity_get(world, ++id), wanted, found);
    if (found->count < limit) found->count = 0;
    return found->count > 0;
}

/* Finds at least the first `limit`. Commanders are in no space, and have no place to be found by.
 */
static void search(tw_world *world, query *wanted, tw_rect box, size_t limit, tw_found *found) {
    if (wanted->round) {
        if (wanted->marching)
            search_marchers(wanted, box, found);
        else
            tw_space_search(world, box, matches, wanted, found);
        return;
    }
    size_t count = world->entities.count;
    const tw_entity_id *owned = wanted->owner > 0 && wanted->owner <= UINT32_MAX
                                    ? tw_entity_owned_by(world, (tw_player_id)wanted->owner, &count)
                                    : NULL;
    if (!owned && count_up(world, wanted, limit, found)) return;
    for (size_t i = 0; i < count; i++)
        consider(owned ? tw_entity_get(world, owned[i]) : &world->entities.items[i], wanted, found);
}

static tw_status list(tw_caller *caller, const json_t *params, bool in_full, json_t **result,
                      tw_error *err) {
    tw_world *world;
    query wanted;
    tw_rect box;
    TW_TRY(read_query(caller, params, &world, &wanted, &box, err));
    tw_found found = {0};
    size_t limit =
        (size_t)tw_rpc_number(params, "limit", in_full ? DEFAULT_LIMIT : TW_ENTITY_MAX_COUNT);
    search(world, &wanted, box, limit, &found);
    caller->work += 2 * (wanted.looked_at + found.count) + 16 * TW_MIN(found.count, limit);
    tw_api_keep_page(&found, limit);
    if (in_full) caller->work += WORK_PER_DESCRIPTION * found.count;
    *result = json_array();
    TW_EACH (each, &found)
        json_array_append_new(*result, in_full ? describe(world, *each)
                                               : json_integer((json_int_t)(*each)->id));
    tw_vec_clear(&found);
    return TW_OK;
}

static tw_status run_list(void *context, const json_t *params, json_t **result, tw_error *err) {
    return list(context, params, true, result, err);
}

static tw_status run_find(void *context, const json_t *params, json_t **result, tw_error *err) {
    return list(context, params, false, result, err);
}

static const tw_entity *nearest_marcher(query *wanted, tw_rect box) {
    tw_found found = {0};
    search_marchers(wanted, box, &found);
    const tw_entity *nearest = NULL;
    TW_EACH (each, &found)
        if (!nearest || distance_squared(wanted, *each) < distance_squared(wanted, nearest))
            nearest = *each;
    tw_vec_clear(&found);
    return nearest;
}

static tw_status run_nearest(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_caller *caller = context;
    tw_world *world;
    query wanted;
    tw_rect box;
    TW_TRY(read_query(caller, params, &world, &wanted, &box, err));
    const tw_entity *nearest =
        wanted.marching
            ? nearest_marcher(&wanted, box)
            : tw_space_nearest(world, wanted.centre, tw_rect_width(box) / 2, matches, &wanted);
    caller->work += 100 + 2 * wanted.looked_at;
    *result = nearest ? json_integer((json_int_t)nearest->id) : json_null();
    return TW_OK;
}

// clang-format off
#define HEADING_PARAMS(required)                                                                   \
    {"dx", TW_PARAM_NUMBER, required, -1, 1, "Its heading, from -1 to 1."},                        \
    {"dy", TW_PARAM_NUMBER, required, -1, 1, "Likewise."}
#define NEAR_PARAM {"near", TW_PARAM_BOOL, false, 0, 0, "If a wall is there, take the nearest room."}
#define GUILD_PARAM(summary) {"guild", TW_PARAM_TEXT, false, 0, 64, summary}
#define QUERY_PARAMS(round)                                                                        \
    TW_MAP_PARAM,                                                                                  \
    TW_COORDINATE_PARAM("x", round, "The centre of a circle, in tiles."),                          \
    TW_COORDINATE_PARAM("y", round, "Likewise."),                                                  \
    {"radius", TW_PARAM_NUMBER, round, 0, TW_REACH_TILES, "Only those that reach into the circle."}, \
    TW_NAME_PARAM("kind", false, "Only those of this prefab, or `player`."),                       \
    {"name", TW_PARAM_TEXT, false, 0, 255, "Only those with this name."},                          \
    GUILD_PARAM("Only those in this guild, or in none if it is empty."),                           \
    TW_ID_PARAM("owner", false, "Only those that this player owns."),                              \
    {"living", TW_PARAM_BOOL, false, 0, 0, "Leave out the dead."},                                 \
    {"marching", TW_PARAM_BOOL, false, 0, 0,                                                       \
     "Only those on the march, or only others. By default, a circle leaves them out."}
#define AFTER_PARAM TW_ID_PARAM("after", false, "Only those with a greater id, for the next page.")
// clang-format on

const tw_method tw_entity_methods[] = {
    {.name = "entity.spawn",
     .summary = "Add an entity, and give its id. Refused if a wall is there.",
     .example = "kind=cart x=2.5 y=2.5 dx=1 with='{\"speed\": 1}'",
     .returns = "integer?",
     .params = {TW_MAP_PARAM,
                TW_NAME_PARAM("kind", true, "A prefab. An operator may also make a kind up."),
                TW_POSITION_PARAMS,
                {"name", TW_PARAM_TEXT, false, 0, 64, "Shown to players."},
                GUILD_PARAM("The guild that it is in."),
                TW_ID_PARAM("owner", false, "The player who owns it, and whose guild it is in."),
                HEADING_PARAMS(false),
                NEAR_PARAM,
                {"with", TW_PARAM_OBJECT, false, 0, 0,
                 "Parameters of `prefab.define` that differ for this one."}},
     .run = run_spawn},
    {.name = "entity.get",
     .summary = "Describe an entity.",
     .example = "id=2",
     .returns = ENTITY_TYPE "?",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM, TW_ENTITY_PARAM},
     .run = run_get},
    {.name = "entity.set",
     .summary = "Change an entity.",
     .example = "id=2 hidden=true speed=3",
     .params = {TW_MAP_PARAM,
                TW_ENTITY_PARAM,
                {"hidden", TW_PARAM_BOOL, false, 0, 0, "Only its guild or owner knows of it."},
                {"speed", TW_PARAM_NUMBER, false, 0, 1000, "Tiles a second."},
                GUILD_PARAM("Its guild, or empty for none. Not for an entity with an owner."),
                {"fields", TW_PARAM_OBJECT, false, 0, 0, "Fields to set. The others stay."}},
     .run = run_set},
    {.name = "entity.steer",
     .summary = "Give an entity a heading, which holds until it gets another.",
     .example = "id=2 dx=0 dy=0",
     .params = {TW_MAP_PARAM, TW_ENTITY_PARAM, HEADING_PARAMS(true)},
     .run = run_steer},
    {.name = "entity.teleport",
     .summary = "Put an entity elsewhere on its map, and say where. Refused if a wall is there.",
     .example = "id=2 x=0.5 y=3.5 near=true",
     .returns = "{x: number, y: number}?",
     .params = {TW_MAP_PARAM, TW_ENTITY_PARAM, TW_POSITION_PARAMS, NEAR_PARAM},
     .run = run_teleport},
    {.name = "entity.list",
     .summary = "Describe a map's entities in order of id, a page at a time.",
     .example = "limit=20",
     .returns = ENTITY_TYPE "[]",
     .effect = TW_READS,
     .params = {QUERY_PARAMS(false),
                AFTER_PARAM,
                {"limit", TW_PARAM_INTEGER, false, 1, MAX_LIMIT, "How many. By default, 1000."}},
     .run = run_list},
    {.name = "entity.find",
     .summary = "The ids of entities, in order, hidden ones included.",
     .example = "kind=cart x=3 y=3 radius=5",
     .returns = "integer[]",
     .effect = TW_READS,
     .params = {QUERY_PARAMS(false),
                AFTER_PARAM,
                {"limit", TW_PARAM_INTEGER, false, 1, TW_ENTITY_MAX_COUNT, "How many, at most."}},
     .run = run_find},
    {.name = "entity.nearest",
     .summary = "The id of the nearest entity, or null.",
     .example = "x=3 y=3 radius=5 kind=cart",
     .returns = "integer?",
     .effect = TW_READS,
     .params = {QUERY_PARAMS(true)},
     .run = run_nearest},
    {.name = "entity.remove",
     .summary = "Remove an entity that is not a player.",
     .example = "id=2",
     .params = {TW_MAP_PARAM, TW_ENTITY_PARAM},
     .run = run_remove},
    {0},
};
