#include "support/beasts.h"
#include "support/test.h"
#include "world/combat/health.h"
#include "world/edit.h"
#include "world/monsters/spawner.h"

enum { TILE = TW_TILE_UNITS, DELAY = 200 };

static tw_world *wilds(uint32_t wall_percent) {
    tw_world *world = test_wilds(
        test_random_map((tw_rect){0, 0, 32, 32}, wall_percent, &(tw_random){1}), TW_GAIT_FREE);
    tw_prefab beast = test_beast(0, 0, 9);
    test_define_prefab(world, &beast);
    return world;
}

static tw_entity_id den(tw_world *world, uint32_t count, const tw_object *object) {
    tw_prefab prefab = {.head.text = "den",
                        .size = {TEST_BODY, TEST_BODY},
                        .fixed = true,
                        .hidden = true,
                        .monster.brood = {tw_name_of("beast"), count, 5 * TILE, DELAY}};
    tw_placement placement = {
        .position = test_centre(16, 16), .layer = world->map->layers.items, .object = object};
    tw_entity *entity;
    assert_ok(tw_prefab_spawn(world, &prefab, &placement, &entity, &err));
    return entity->id;
}

static const tw_spawner *spawner_of(const tw_world *world, tw_entity_id id) {
    tw_spawner *spawner;
    assert_ok(tw_spawner_find(test_living(world, id), &spawner, &err));
    return spawner;
}

static tw_entity *child(const tw_world *world, tw_entity_id id, size_t place) {
    return test_living(world, spawner_of(world, id)->places.items[place]);
}

static size_t alive_after(tw_world *world, int ticks) {
    test_steps(world, ticks);
    size_t count = 0;
    TW_EACH (entity, &world->entities) count += entity->health > 0;
    return count;
}

TEST(test_spawners_replace_the_dead_and_the_removed_unwatched) {
    tw_world *world = wilds(0);
    tw_entity_id id = den(world, 3, NULL);
    assert_int_equal(alive_after(world, 1), 3);
    assert_int_equal(test_report(world, child(world, id, 2)->id).spawner, id);
    tw_health_kill(world, child(world, id, 0), NULL);
    test_steps(world, 50);
    tw_entity_remove(world, child(world, id, 1));
    assert_int_equal(alive_after(world, DELAY - 51), 1);
    assert_int_equal(alive_after(world, 1), 2);
    assert_int_equal(alive_after(world, 49), 2);
    assert_int_equal(alive_after(world, 1), 3);
    assert_int_equal(alive_after(world, 3 * DELAY), 3);
    assert_int_equal(world->entity_count, 4);
    tw_world_destroy(world);
}

TEST(test_spawners_are_paced_and_keep_within_their_radius) {
    tw_world *world = wilds(40);
    tw_entity_id id = den(world, TW_SPAWNER_MAX_COUNT, NULL);
    assert_in_range(alive_after(world, 1), TW_SPAWNS_PER_TICK / 2, TW_SPAWNS_PER_TICK);
    assert_int_equal(alive_after(world, 100), TW_SPAWNER_MAX_COUNT);
    for (size_t i = 0; i < TW_SPAWNER_MAX_COUNT; i++)
        assert_true(tw_distance_squared(child(world, id, i)->body.position, test_centre(16, 16)) <=
                    25 * TILE * TILE);
    tw_world_destroy(world);
}

TEST(test_spawners_fill_the_shape_of_their_object) {
    tw_world *world = wilds(0);
    tw_pixels corners[] = {{0, 0}, {320, 0}, {0, 320}};
    tw_object triangle = {
        .shape = TW_SHAPE_POLYGON, .position = {16, 16}, .points = corners, .point_count = 3};
    tw_entity_id id = den(world, 200, &triangle);
    assert_int_equal(alive_after(world, 50), 200);
    tw_rect spread = {0};
    for (size_t i = 0; i < 200; i++) {
        tw_point at = child(world, id, i)->body.position;
        assert_true(at.x >= TILE && at.y >= TILE && at.x + at.y <= 22 * TILE);
        spread = tw_rect_union(spread, tw_rect_at(at));
    }
    assert_true(spread.right > 16 * TILE && spread.bottom > 16 * TILE);
    tw_world_destroy(world);
}

TEST(test_spawners_say_why_they_cannot_and_try_again) {
    tw_world *world = wilds(0);
    tw_rect around = {10, 10, 23, 23};
    assert_ok(tw_edit_fill(world, WALL_LAYER, around, WALL_GID, &err));
    tw_entity_id id = den(world, 2, NULL);
    assert_int_equal(alive_after(world, 30), 0);
    assert_non_null(strstr(spawner_of(world, id)->trouble, "no room"));
    assert_ok(tw_edit_fill(world, WALL_LAYER, around, 0, &err));
    world->config.max_entities = 2;
    assert_int_equal(alive_after(world, 20), 1);
    assert_non_null(strstr(spawner_of(world, id)->trouble, "refused"));
    world->config.max_entities = 3;
    assert_int_equal(alive_after(world, 20), 2);
    assert_null(spawner_of(world, id)->trouble);
    tw_world_destroy(world);
}

TEST(test_spawners_choose_places_that_tell_nothing_of_what_is_hidden) {
    tw_point chosen[2];
    for (int others = 0; others < 2; others++) {
        tw_world *world = wilds(0);
        if (others) den(world, 0, NULL);
        tw_entity_id id = den(world, 1, NULL);
        test_steps(world, 1);
        chosen[others] = child(world, id, 0)->body.position;
        tw_world_destroy(world);
    }
    assert_point(chosen[0], chosen[1].x, chosen[1].y);
}

TEST(test_spawners_can_be_resized_refilled_and_removed) {
    tw_world *world = wilds(0);
    tw_entity_id id = den(world, 3, NULL);
    test_steps(world, 1);
    tw_entity_id first = child(world, id, 0)->id, spare = child(world, id, 2)->id;
    tw_spawner_set(world, test_living(world, id), 2, DELAY);
    tw_spawner_set(world, test_living(world, id), 3, DELAY);
    assert_int_equal(alive_after(world, 1), 4);
    tw_entity_remove(world, test_living(world, spare));
    assert_int_equal(tw_monsters_count(world).vacancies, 0);

    tw_health_kill(world, child(world, id, 1), NULL);
    tw_spawner_fill(world, test_living(world, id), false);
    assert_int_equal(alive_after(world, 1), 3);
    assert_int_equal(child(world, id, 0)->id, first);
    tw_spawner_fill(world, test_living(world, id), true);
    assert_int_equal(alive_after(world, 1), 3);
    assert_null(tw_entity_get(world, first));

    tw_entity_remove(world, child(world, id, 0));
    tw_entity_remove(world, test_living(world, id));
    assert_int_equal(alive_after(world, 2 * DELAY), 2);
    assert_int_equal(tw_monsters_count(world).spawners, 0);
    tw_world_destroy(world);
}

TEST(test_spawners_of_the_hidden_hold_up_no_others) {
    tw_world *world = wilds(0);
    tw_prefab ghost = test_beast(0, 0, 9), haunt = {.size = {TEST_BODY, TEST_BODY}, .fixed = true};
    ghost.head.text = "ghost";
    ghost.hidden = true;
    test_define_prefab(world, &ghost);
    haunt.monster.brood = (tw_brood){tw_name_of("ghost"), 2 * TW_SPAWNS_PER_TICK, 5 * TILE, DELAY};
    tw_entity *entity;
    assert_ok(tw_prefab_spawn(world, &haunt, &(tw_placement){test_centre(16, 16)}, &entity, &err));
    den(world, 3, NULL);
    assert_int_equal(alive_after(world, 1), TW_SPAWNS_PER_TICK + 3);
    assert_int_equal(alive_after(world, 1), 2 * TW_SPAWNS_PER_TICK + 3);
    tw_world_destroy(world);
}

RUN_TESTS(cmocka_unit_test(test_spawners_of_the_hidden_hold_up_no_others),
          cmocka_unit_test(test_spawners_replace_the_dead_and_the_removed_unwatched),
          cmocka_unit_test(test_spawners_are_paced_and_keep_within_their_radius),
          cmocka_unit_test(test_spawners_fill_the_shape_of_their_object),
          cmocka_unit_test(test_spawners_say_why_they_cannot_and_try_again),
          cmocka_unit_test(test_spawners_choose_places_that_tell_nothing_of_what_is_hidden),
          cmocka_unit_test(test_spawners_can_be_resized_refilled_and_removed))
