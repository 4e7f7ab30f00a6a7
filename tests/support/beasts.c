#include "support/beasts.h"

#include "support/test.h"
#include "world/combat/ability.h"

static void define(tw_world *world, tw_shelf shelf, const char *name, const void *definition,
                   size_t size) {
    json_t *source = json_pack("{s:s}", "name", name);
    assert_ok(tw_catalog_put(&world->catalog, shelf, source, definition, size, &err));
    json_decref(source);
}

void test_define_prefab(tw_world *world, const tw_prefab *prefab) {
    define(world, TW_PREFABS, prefab->head.text, prefab, sizeof *prefab);
}

tw_world *test_wilds(tw_map *map, tw_gait gait) {
    tw_world_config config = test_world_config();
    config.physics = test_physics(gait);
    tw_world *world = test_world(map, config);
    tw_ability bite = {.kind = TW_MELEE,
                       .range = TW_TILE_UNITS,
                       .cooldown_ticks = BITE_TICKS,
                       .hits = TW_HITS_ENEMY,
                       .max_targets = 1,
                       .damage = 1};
    define(world, TW_ABILITIES, "bite", &bite, sizeof bite);
    test_define_prefab(world,
                       &(tw_prefab){.head.text = "player",
                                    .size = {TEST_BODY, TEST_BODY},
                                    .speed = TEST_SPEED,
                                    .combat = {.health = HUNTER_HEALTH, .fate = TW_FATE_STAY}});
    return world;
}

tw_prefab test_beast(int32_t wander, int32_t aggro, int32_t leash) {
    return (tw_prefab){
        .head.text = "beast",
        .size = {TEST_BODY, TEST_BODY},
        .speed = TEST_SPEED,
        .combat = {.health = BEAST_HEALTH, .abilities = {tw_name_of("bite")}, .ability_count = 1},
        .monster.temper = {wander * TW_TILE_UNITS, aggro * TW_TILE_UNITS, leash * TW_TILE_UNITS,
                           .pause_ticks = 20}};
}

tw_entity_id test_place(tw_world *world, const tw_prefab *prefab, tw_point position) {
    tw_entity *entity;
    assert_ok(tw_prefab_spawn(world, prefab, &(tw_placement){.position = position}, &entity, &err));
    return entity->id;
}

tw_entity_id test_hunter(tw_world *world, tw_point position) {
    tw_avatar *avatar = test_avatar(world, (uint32_t)world->avatars.count, 1);
    tw_entity_id id = tw_avatar_entity(world, avatar)->id;
    test_put(world, id, position);
    return id;
}

tw_entity *test_living(const tw_world *world, tw_entity_id id) {
    tw_entity *entity;
    assert_ok(tw_entity_find(world, id, &entity, &err));
    return entity;
}

void test_put(tw_world *world, tw_entity_id id, tw_point position) {
    assert_ok(tw_entity_teleport(world, test_living(world, id), position, &err));
}

tw_monster_report test_report(const tw_world *world, tw_entity_id id) {
    tw_monster_report report;
    assert_ok(tw_monster_describe(world, test_living(world, id), &report, &err));
    return report;
}
