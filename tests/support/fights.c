#include "support/fights.h"

#include "support/test.h"

enum { MOST_ENTITIES = 1024 };

static void swap_characters(char *text, char from, char to) {
    while ((text = strchr(text, from))) *text = to;
}

tw_status fight_try(tw_world *world, json_t **result, tw_error *err, const char *method,
                    const char *format, ...) {
    char inside[1000], text[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(inside, sizeof inside, format, args);
    va_end(args);
    snprintf(text, sizeof text, "{%s}", inside);
    swap_characters(text, '\'', '"');
    json_t *params = json_loads(text, 0, NULL), *got = NULL;
    require(params, "not JSON: %s", text);
    const tw_method *row;
    tw_status status = tw_rpc_find(&(tw_rpc){{{tw_api_groups}}}, method, &row, err);
    if (status == TW_OK) status = tw_rpc_check(row, params, err);
    tw_realm realm = {0};
    if (status == TW_OK)
        status = row->run(&(tw_caller){.realm = &realm, .world = world}, params, &got, err);
    tw_realm_clear(&realm);
    json_decref(params);
    if (result)
        *result = got;
    else
        json_decref(got);
    return status;
}

void fight_require_json(json_t *value, const char *expected) {
    char *text = json_dumps(value, TW_RPC_JSON_FLAGS);
    swap_characters(text, '"', '\'');
    assert_string_equal(text, expected);
    free(text);
    json_decref(value);
}

test_stage *fight_create(tw_map *map, tw_world_config config) {
    tw_world *world = test_world(map, config);
    test_stage *stage = stage_create(world);
    world->strangers = TW_ENEMY;
    tw_vec_reserve(&world->entities, MOST_ENTITIES);
    tw_guild_id guild;
    assert_ok(tw_guilds_found(&stage->guilds, "Red", &guild, &err));
    assert_ok(tw_guilds_found(&stage->guilds, "Blue", &guild, &err));
    fight_call(world, "ability.define", "'name': 'hit', 'damage': 10");
    fight_call(world, "prefab.define", "'name': 'player', 'health': 100, 'abilities': 'hit'");
    fight_call(world, "prefab.define",
               "'name': 'orc', 'health': 100, 'abilities': 'hit', 'speed': 5");
    return stage;
}

test_stage *fight_drawn(const char *rows) {
    return fight_create(test_drawn_map(rows), test_world_config());
}

tw_entity *fight_spawn(tw_world *world, const char *kind, tw_point position, tw_guild_id guild) {
    tw_entity *entity;
    assert_ok(tw_prefab_spawn(world, tw_catalog_get(&world->catalog, TW_PREFABS, tw_name_of(kind)),
                              &(tw_placement){position, .guild = guild}, &entity, &err));
    return entity;
}

test_seat *fight_join(test_stage *stage, uint32_t index, tw_point position, tw_guild_id guild) {
    test_seat *seat = stage_join(stage, index, 0);
    tw_entity_set_guild(stage->world, stage_body(seat), guild);
    assert_ok(tw_entity_teleport(stage->world, stage_body(seat), position, &err));
    stage_step(stage);
    return seat;
}

static tw_result act(tw_world *world, tw_entity *actor, tw_action action) {
    action.ability = tw_name_of("hit");
    tw_fighter_set_ready_tick(world, actor, action.ability, 0);
    return tw_combat_act(world, actor, &action);
}

tw_result fight_hit(tw_world *world, tw_entity *actor, const tw_entity *target,
                    uint64_t seen_tick) {
    return act(world, actor, (tw_action){.target = target->id, .seen_tick = seen_tick});
}

tw_result fight_aim(tw_world *world, tw_entity *actor, tw_point aim) {
    return act(world, actor, (tw_action){.aim = aim});
}
