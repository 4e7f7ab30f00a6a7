#include "api/monster_methods.h"

#include "world/monsters/spawner.h"
#include "world/units.h"

static tw_temper read_temper(const tw_world *world, const json_t *params) {
    double leash = tw_rpc_number(params, "wander", 0) + tw_rpc_number(params, "aggro", 0) + 16;
    return (tw_temper){.wander = tw_api_distance(world, params, "wander", 0),
                       .aggro = tw_api_distance(world, params, "aggro", 0),
                       .leash = tw_api_distance(world, params, "leash", leash),
                       .pause_ticks = (uint32_t)tw_api_ticks(world, params, "wander_pause", 3)};
}

tw_status tw_monster_read_prefab(const tw_world *world, const json_t *params, tw_prefab *prefab,
                                 tw_error *err) {
    tw_monster_traits *traits = &prefab->monster;
    if (tw_rpc_has(params, "aggro") || tw_rpc_has(params, "wander") || tw_rpc_has(params, "leash"))
        traits->temper = read_temper(world, params);
    const char *spawns = tw_rpc_text(params, "spawns", NULL);
    if (spawns) {
        traits->brood = (tw_brood){.prefab = tw_name_of(spawns),
                                   .count = (uint32_t)tw_rpc_number(params, "spawn_count", 1),
                                   .radius = tw_api_distance(world, params, "spawn_radius", 3),
                                   .delay_ticks = tw_api_ticks(world, params, "spawn_delay", 30)};
        /* One that can be hurt or can move is a nest or a queen, which players should see. */
        prefab->hidden = tw_rpc_flag(params, "hidden", prefab->fixed && !prefab->combat.health);
    }
    if (traits->temper.wander > traits->temper.leash)
        return tw_fail(err, TW_ERR_ARGUMENT, "a monster cannot wander further than its leash");
    if (traits->temper.wander && prefab->fixed)
        return tw_fail(err, TW_ERR_ARGUMENT,
                       "a monster needs a speed to wander, and not to be fixed");
    if (prefab->head.name == tw_name_of("player") && (traits->temper.leash || spawns))
        return tw_fail(err, TW_ERR_ARGUMENT, "players can be neither monsters nor spawners");
    return TW_OK;
}

tw_status tw_monster_check_prefab(const tw_catalog *catalog, const tw_prefab *prefab,
                                  tw_error *err) {
    if (!prefab->monster.brood.prefab) return TW_OK;
    const tw_prefab *child =
        tw_catalog_find(catalog, TW_PREFABS, tw_rpc_text(prefab->head.source, "spawns", ""), err);
    if (!child)
        return tw_fail(err, TW_ERR_ARGUMENT, "%s spawns: %s", prefab->head.text, err->message);
    if (child->monster.brood.prefab)
        return tw_fail(err, TW_ERR_ARGUMENT, "%s cannot spawn %s, which is a spawner too",
                       prefab->head.text, child->head.text);
    return TW_OK;
}

static json_t *id_or_nothing(tw_entity_id id) {
    return id ? json_integer((json_int_t)id) : NULL;
}

static tw_status run_get(void *context, const json_t *params, json_t **result, tw_error *err) {
    static const char *const moods[] = {[TW_MOOD_IDLE] = "idle",
                                        [TW_MOOD_MARCHING] = "marching",
                                        [TW_MOOD_FIGHTING] = "fighting",
                                        [TW_MOOD_RETURNING] = "returning"};
    tw_world *world;
    tw_entity *entity;
    tw_monster_report report;
    TW_TRY(tw_api_entity(context, params, &world, &entity, err));
    TW_TRY(tw_monster_describe(world, entity, &report, err));
    const char *state = entity->status & TW_STATUS_DEAD ? "dead"
                        : report.asleep                 ? "asleep"
                                                        : moods[report.mood];
    *result = json_pack("{s:s, s:o, s:o*, s:o*}", "state", state, "home",
                        tw_api_point(world, report.home), "target", id_or_nothing(report.target),
                        "spawner", id_or_nothing(report.spawner));
    return TW_OK;
}

static tw_status run_provoke(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_world *world;
    tw_entity *entity, *foe;
    TW_TRY(tw_api_entity(context, params, &world, &entity, err));
    TW_TRY(tw_entity_find(world, (tw_entity_id)tw_rpc_number(params, "target", 0), &foe, err));
    return tw_monster_provoke(world, entity, foe, (int64_t)tw_rpc_number(params, "threat", 1), err);
}

static tw_status run_calm(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_world *world;
    tw_entity *entity;
    TW_TRY(tw_api_entity(context, params, &world, &entity, err));
    return tw_monster_calm(world, entity, err);
}

static tw_status run_send(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_world *world;
    tw_entity *entity;
    TW_TRY(tw_api_entity(context, params, &world, &entity, err));
    return tw_monster_send(world, entity, tw_api_position(world, params), err);
}

static tw_status run_count(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    TW_TRY(tw_api_world(context, params, &world, err));
    tw_monster_counts counts = tw_monsters_count(world);
    *result = json_pack("{s:I, s:I, s:I, s:I, s:I, s:I, s:I}", "monsters",
                        (json_int_t)counts.monsters, "awake", (json_int_t)counts.awake, "fighting",
                        (json_int_t)counts.fighting, "spawners", (json_int_t)counts.spawners,
                        "vacancies", (json_int_t)counts.vacancies, "spawned",
                        (json_int_t)counts.spawned, "attacks", (json_int_t)counts.attacks);
    return TW_OK;
}

typedef struct {
    tw_world *world;
    tw_entity *entity;
    tw_spawner *spawner;
} found_spawner;

static tw_status find_spawner(tw_caller *caller, const json_t *params, found_spawner *out,
                              tw_error *err) {
    TW_TRY(tw_api_entity(caller, params, &out->world, &out->entity, err));
    TW_TRY(tw_spawner_find(out->entity, &out->spawner, err));
    caller->work += 50 * (out->spawner->places.count + (uint64_t)tw_rpc_number(params, "count", 0));
    return TW_OK;
}

static tw_status run_get_spawner(void *context, const json_t *params, json_t **result,
                                 tw_error *err) {
    found_spawner at;
    TW_TRY(find_spawner(context, params, &at, err));
    const tw_brood *brood = &at.spawner->brood;
    json_t *alive = json_array();
    uint64_t next = UINT64_MAX;
    for (uint32_t place = 0; place < brood->count; place++) {
        uint64_t due = tw_spawner_due_tick(at.world, at.entity, place);
        if (due)
            next = TW_MIN(next, due);
        else
            json_array_append_new(alive, id_or_nothing(at.spawner->places.items[place]));
    }
    const tw_definition *prefab = tw_catalog_get(&at.world->catalog, TW_PREFABS, brood->prefab);
    *result = json_pack(
        "{s:s*, s:i, s:f, s:o, s:o*, s:s*}", "kind", prefab ? prefab->text : NULL, "count",
        (int)brood->count, "delay", tw_ticks_to_seconds(at.world, brood->delay_ticks), "alive",
        alive, "next_in",
        next < UINT64_MAX ? json_real(tw_ticks_to_seconds(at.world, next - at.world->tick)) : NULL,
        "trouble", at.spawner->trouble);
    return TW_OK;
}

static tw_status run_set_spawner(void *context, const json_t *params, json_t **result,
                                 tw_error *err) {
    (void)result;
    found_spawner at;
    TW_TRY(find_spawner(context, params, &at, err));
    const tw_brood *brood = &at.spawner->brood;
    tw_spawner_set(
        at.world, at.entity, (uint32_t)tw_rpc_number(params, "count", brood->count),
        tw_api_ticks(at.world, params, "delay", tw_ticks_to_seconds(at.world, brood->delay_ticks)));
    return TW_OK;
}

static tw_status run_fill(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    found_spawner at;
    TW_TRY(find_spawner(context, params, &at, err));
    tw_spawner_fill(at.world, at.entity, tw_rpc_flag(params, "afresh", false));
    return TW_OK;
}

const tw_method tw_monster_methods[] = {
    {.name = "monster.get",
     .summary = "What a monster is doing, where its home is, and whom it fights.",
     .example = "id=2",
     .returns = "{state: \"asleep\"|\"idle\"|\"marching\"|\"fighting\"|\"returning\"|\"dead\", "
                "home: {x: number, y: number}, target: integer?, spawner: integer?}",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM, TW_ENTITY_PARAM},
     .run = run_get},
    {.name = "monster.provoke",
     .summary = "Have a monster hate an entity, as if that had hurt it.",
     .example = "id=2 target=1 threat=100",
     .params = {TW_MAP_PARAM,
                TW_ENTITY_PARAM,
                TW_ID_PARAM("target", true, "Whom. An ally or a hidden entity is ignored."),
                {"threat", TW_PARAM_INTEGER, false, 0, 0x1p53,
                 "As much as this damage; 1 by default."}},
     .run = run_provoke},
    {.name = "monster.calm",
     .summary = "Have a monster give up any fight, recover and go home.",
     .example = "id=2",
     .params = {TW_MAP_PARAM, TW_ENTITY_PARAM},
     .run = run_calm},
    {.name = "monster.send",
     .summary =
         "Give a monster a new home. It marches there, watched or not, and fights on the way.",
     .example = "id=2 x=8.5 y=8.5",
     .params = {TW_MAP_PARAM, TW_ENTITY_PARAM, TW_POSITION_PARAMS},
     .run = run_send},
    {.name = "monster.count",
     .summary = "A map's monsters and spawners now, and how many `attacks` those have made and how "
                "many have been `spawned` in all.",
     .example = "",
     .returns = "{monsters: integer, awake: integer, fighting: integer, spawners: integer, "
                "vacancies: integer, spawned: integer, attacks: integer}",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM},
     .run = run_count},
    {.name = "spawner.get",
     .summary = "What a spawner has `alive`, the seconds until it next spawns, and any `trouble` "
                "that it had on its last try.",
     .example = "id=3",
     .returns = "{kind: string?, count: integer, delay: number, alive: integer[], "
                "next_in: number?, trouble: string?}",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM, TW_ENTITY_PARAM},
     .run = run_get_spawner},
    {.name = "spawner.set",
     .summary = "Change a spawner. Any that it no longer needs live on, and are not replaced.",
     .example = "id=3 count=2 delay=10",
     .params = {TW_MAP_PARAM, TW_ENTITY_PARAM,
                TW_SPAWN_COUNT_PARAM("count", "How many it keeps alive."),
                TW_SECONDS_PARAM("delay", false,
                                 "Seconds until one that dies from now on is replaced.")},
     .run = run_set_spawner},
    {.name = "spawner.fill",
     .summary = "Have a spawner replace its dead without delay.",
     .example = "id=3",
     .params = {TW_MAP_PARAM,
                TW_ENTITY_PARAM,
                {"afresh", TW_PARAM_BOOL, false, 0, 0, "Remove and replace the living too."}},
     .run = run_fill},
    {0},
};
