/* What combat, contacts, monsters and routes bring back from a save. */
#include "support/beasts.h"
#include "support/contacts.h"
#include "support/test.h"
#include "world/archive.h"
#include "world/combat/fighter.h"
#include "world/combat/health.h"
#include "world/monsters/spawner.h"
#include "world/route.h"

enum { TILE = TW_TILE_UNITS, DELAY = 200 };

static tw_world *wilds(void) {
    tw_world *world =
        test_wilds(test_random_map((tw_rect){0, 0, 32, 32}, 0, &(tw_random){1}), TW_GAIT_FREE);
    tw_prefab beast = test_beast(0, 0, 9);
    test_define_prefab(world, &beast);
    return world;
}

/* Destroys the world. Its entities are read newest first, since any order must do. */
static tw_world *restart(tw_world *old) {
    tw_world *world = wilds();
    world->tick = old->tick;
    for (size_t i = old->entities.count; i--;) {
        tw_entity *entity = &old->entities.items[i];
        if (i && (!entity->lasting || entity->avatar)) continue;
        tw_buffer bytes = {0};
        tw_archive archive = tw_archive_writer(&bytes);
        for (int reads = 0; reads <= 1; reads++) {
            tw_keeping keeping = {reads ? world : old, TW_SAVING};
            if (i)
                tw_entity_archive(&archive, &keeping, &entity);
            else
                tw_world_archive_rest(&archive, &keeping);
            require(!archive.problem, "%s", archive.problem);
            archive = tw_archive_reader(tw_buffer_bytes(&bytes));
        }
        tw_vec_clear(&bytes);
    }
    tw_world_destroy(old);
    return world;
}

TEST(test_a_boss_keeps_its_wounds_credit_and_cooldowns) {
    tw_world *world = wilds();
    tw_prefab beast = test_beast(0, 0, 9);
    tw_entity_id boss = test_place(world, &beast, test_centre(5, 5));
    tw_entity *hunter = test_living(world, test_hunter(world, test_centre(6, 5)));
    tw_player_id player = hunter->owner;
    tw_health_damage(world, test_living(world, boss), 30, hunter, NULL);
    tw_fighter_set_ready_tick(world, test_living(world, boss), tw_name_of("bite"), 500);

    world = restart(world);
    test_steps(world, 40);
    const tw_entity *back = test_living(world, boss);
    assert_int_equal(back->health, BEAST_HEALTH - 30);
    assert_int_equal(back->fighter->credit.players.count, 1);
    assert_int_equal(back->fighter->credit.players.items[0].id, player);
    assert_int_equal(back->fighter->credit.players.items[0].damage, 30);
    assert_int_equal(tw_fighter_ready_tick(back, tw_name_of("bite")), 500);
    assert_int_equal(tw_monsters_count(world).monsters, 1);
    tw_world_destroy(world);
}

TEST(test_a_corpse_respawns_when_it_would_have) {
    tw_world *world = wilds();
    tw_entity_id id = test_add(
        world, "knight", test_centre(5, 5),
        (tw_prefab){.combat = {.health = 9, .corpse_ticks = DELAY, .fate = TW_FATE_RESPAWN}});
    tw_health_kill(world, test_living(world, id), NULL);
    test_steps(world, 50);
    world = restart(world);
    test_steps(world, DELAY - 50 - 1);
    assert_int_equal(test_living(world, id)->health, 0);
    test_steps(world, 1);
    assert_int_equal(test_living(world, id)->health, 9);
    tw_world_destroy(world);
}

TEST(test_a_spawner_refills_its_living_at_once_and_its_dead_on_time) {
    tw_world *world = wilds();
    tw_entity_id den =
        test_add(world, "den", test_centre(16, 16),
                 (tw_prefab){.monster.brood = {tw_name_of("beast"), 3, 5 * TILE, DELAY}});
    test_steps(world, 1);
    tw_spawner *spawner;
    assert_ok(tw_spawner_find(test_living(world, den), &spawner, &err));
    world->unsaved.tracked = true;
    tw_health_kill(world, test_living(world, spawner->places.items[1]), NULL);
    assert_true(test_living(world, den)->unsaved & TW_UNSAVED_CHANGE);

    world = restart(world);
    assert_int_equal(tw_monsters_count(world).monsters, 0);
    test_steps(world, DELAY - 1);
    assert_int_equal(tw_monsters_count(world).monsters, 2);
    test_steps(world, 1);
    assert_int_equal(tw_monsters_count(world).monsters, 3);
    tw_world_destroy(world);
}

TEST(test_gates_stay_as_they_were_and_the_oldest_keeps_the_name) {
    tw_world *world = wilds();
    tw_prefab gate = {.size = {TILE, TILE}, .contact.collider = TW_COLLIDER_BLOCK};
    tw_entity_id open = test_add(world, "gate", test_centre(3, 3), gate);
    test_add(world, "gate", test_centre(9, 3), gate);
    tw_contact_set_open(world, test_living(world, open), true);
    world = restart(world);
    tw_point size = {TEST_BODY, TEST_BODY};
    assert_ok(tw_entity_check_room(world, test_centre(3, 3), size, &err));
    assert_fails(tw_entity_check_room(world, test_centre(9, 3), size, &err), TW_ERR_BLOCKED, "");
    assert_int_equal(tw_contact_named(world, "gate", TW_COLLIDER_BLOCK)->id, open);
    tw_world_destroy(world);
}

TEST(test_a_walker_goes_on_and_enters_no_region_twice) {
    tw_world *world = wilds();
    test_region(world, "a", (tw_point){5, 5}, (tw_point){3, 3});
    tw_entity_id id = test_add(world, "cart", test_centre(5, 5), (tw_prefab){.speed = TEST_SPEED});
    tw_route_start(world, test_living(world, id), (tw_errand){.goal = test_centre(20, 5)});
    test_steps(world, 2);
    world = restart(world);
    test_listener listener = {0};
    test_listen(world, &listener);
    test_hear(world, 100, "-a ");
    assert_point(test_position(world, id), test_centre(20, 5).x, test_centre(20, 5).y);
    tw_world_destroy(world);
}

TEST(test_a_fight_lasts_ten_seconds_from_its_last_blow) {
    tw_world *world = wilds();
    tw_entity_id one = test_hunter(world, test_centre(5, 5));
    tw_entity *other = test_living(world, test_hunter(world, test_centre(6, 5)));
    assert_false(tw_combat_is_fighting(world, other));
    tw_health_damage(world, test_living(world, one), 1, other, NULL);
    test_steps(world, TW_FIGHT_S * (int)world->config.tick_rate - 1);
    assert_true(tw_combat_is_fighting(world, test_living(world, one)));
    assert_true(tw_combat_is_fighting(world, other));
    test_steps(world, 1);
    assert_false(tw_combat_is_fighting(world, other));
    tw_world_destroy(world);
}

RUN_TESTS(cmocka_unit_test(test_a_boss_keeps_its_wounds_credit_and_cooldowns),
          cmocka_unit_test(test_a_corpse_respawns_when_it_would_have),
          cmocka_unit_test(test_a_spawner_refills_its_living_at_once_and_its_dead_on_time),
          cmocka_unit_test(test_gates_stay_as_they_were_and_the_oldest_keeps_the_name),
          cmocka_unit_test(test_a_walker_goes_on_and_enters_no_region_twice),
          cmocka_unit_test(test_a_fight_lasts_ten_seconds_from_its_last_blow))
