#include "support/beasts.h"
#include "support/test.h"
#include "world/combat/health.h"
#include "world/edit.h"
#include "world/monsters/foes.h"

enum { TILE = TW_TILE_UNITS };

static tw_world *plain(int32_t width, int32_t height) {
    return test_wilds(test_random_map((tw_rect){0, 0, width, height}, 0, &(tw_random){1}),
                      TW_GAIT_FREE);
}

static tw_entity_id beast_at(tw_world *world, tw_prefab prefab, int32_t x, int32_t y) {
    return test_place(world, &prefab, test_centre(x, y));
}

static tw_point where(const tw_world *world, tw_entity_id id) {
    return test_living(world, id)->body.position;
}

static bool is_near(const tw_world *world, tw_entity_id id, tw_point place, int32_t units) {
    return tw_point_is_within(where(world, id), place, units);
}

static int32_t wounds_of(const tw_world *world, tw_entity_id id) {
    return test_living(world, id)->max_health - test_living(world, id)->health;
}

static void hurt(tw_world *world, tw_entity_id id, tw_entity_id attacker, int32_t amount) {
    tw_health_damage(world, test_living(world, id), amount, tw_entity_get(world, attacker), NULL);
}

static void fill(tw_world *world, tw_rect cells, uint32_t gid) {
    assert_ok(tw_edit_fill(world, WALL_LAYER, cells, gid, &err));
}

TEST(test_monsters_hate_whoever_has_done_clearly_most) {
    tw_foes foes = {0};
    tw_foes_add(&foes, 1, 100);
    tw_foes_add(&foes, 2, 110);
    assert_int_equal(foes.items[0].id, 1);
    tw_foes_add(&foes, 2, 1);
    for (tw_entity_id id = 3; id < 50; id++) tw_foes_add(&foes, id, (int64_t)id);
    static const tw_entity_id order[TW_MAX_FOES] = {2, 1, 49, 48, 47, 46, 45, 44};
    for (int i = 0; i < TW_MAX_FOES; i++) {
        assert_int_equal(foes.items[0].id, order[i]);
        tw_foes_drop_first(&foes);
    }
    assert_int_equal(foes.count, 0);
}

TEST(test_monsters_sleep_unless_a_visible_player_is_near) {
    tw_world *world = plain(64, 8);
    tw_entity_id beast = beast_at(world, test_beast(3, 0, 9), 4, 4),
                 hunter = test_hunter(world, test_centre(60, 4));
    test_steps(world, 100);
    assert_true(test_report(world, beast).asleep);
    tw_entity_set_status(world, test_living(world, hunter), TW_STATUS_HIDDEN, true);
    test_put(world, hunter, test_centre(12, 4));
    test_steps(world, 100);
    assert_point(where(world, beast), test_centre(4, 4).x, test_centre(4, 4).y);
    assert_int_equal(tw_monsters_count(world).awake + world->awake.count, 0);

    tw_entity_set_status(world, test_living(world, hunter), TW_STATUS_HIDDEN, false);
    test_steps(world, 20);
    assert_int_equal(tw_monsters_count(world).awake, 1);
    assert_false(is_near(world, beast, test_centre(4, 4), 0));
    test_put(world, hunter, test_centre(60, 4));
    test_steps(world, 40);
    assert_int_equal(tw_monsters_count(world).awake + world->awake.count, 0);

    test_put(world, beast, test_centre(55, 4));
    test_steps(world, 200);
    assert_false(test_report(world, beast).asleep);
    assert_true(is_near(world, beast, test_centre(55, 4), 3 * TILE));
    tw_world_destroy(world);
}

TEST(test_monsters_in_a_chunk_that_a_client_holds_are_awake) {
    tw_world *world = plain(64, 64);
    for (int32_t i = 0; i < 256; i++) beast_at(world, test_beast(3, 0, 9), i % 16 * 4, i / 16 * 4);
    tw_entity_id hunter = test_hunter(world, test_centre(32, 32));
    tw_random random = {1};
    for (int round = 0; round < 60; round++) {
        tw_entity_steer(world, test_living(world, hunter), test_random_heading(&random));
        test_steps(world, 25);
        tw_entity_steer(world, test_living(world, hunter), (tw_point){0});
        test_steps(world, 4);
        TW_EACH (entity, &world->entities)
            if (entity->monster && entity->chunk->common.viewer_count)
                require(!test_report(world, entity->id).asleep, "round %d", round);
        assert_in_range(tw_monsters_count(world).awake, 1, 128);
    }
    tw_world_destroy(world);
}

TEST(test_monsters_stroll_near_home_on_the_cheap_courses) {
    for (tw_gait gait = TW_GAIT_FREE; gait <= TW_GAIT_CELLS; gait++) {
        tw_world *world =
            test_wilds(test_random_map((tw_rect){0, 0, 16, 16}, 15, &(tw_random){2}), gait);
        fill(world, (tw_rect){7, 7, 10, 10}, 0);
        tw_entity_id beast = beast_at(world, test_beast(4, 0, 9), 8, 8);
        test_hunter(world, test_centre(7, 7));
        uint32_t courses = 0;
        for (int tick = 0; tick < 4000; tick++) {
            tw_point before = where(world, beast);
            test_steps(world, 1);
            tw_point step = tw_point_subtract(where(world, beast), before);
            courses |= 1U << tw_move_choose(TEST_SPEED, (tw_point){0}, step, (tw_drift){0}).code;
            require(is_near(world, beast, test_centre(8, 8), (gait == TW_GAIT_FREE ? 4 : 8) * TILE),
                    "gait %d, tick %d", gait, tick);
        }
        if (gait == TW_GAIT_FREE) assert_int_equal(courses, 0x1ff); /* Those eight, and at rest. */
        assert_true(__builtin_popcount(courses) > 4);
        tw_world_destroy(world);
    }
}

TEST(test_monsters_keep_to_their_ledge_in_side_view) {
    tw_world *world = test_wilds(test_drawn_map("............\n"
                                                "...######...\n"
                                                "............\n"
                                                "............\n"),
                                 TW_GAIT_SIDE);
    tw_entity_id beast = beast_at(world, test_beast(9, 0, 9), 5, 0),
                 below = test_hunter(world, test_centre(0, 3)),
                 beside = test_hunter(world, test_centre(8, 0));
    tw_rect roamed = {0};
    for (int tick = 0; tick < 2000; tick++) {
        if (tick == 1000) hurt(world, beast, below, 1);
        if (tick == 1500) hurt(world, beast, beside, 1);
        test_steps(world, 1);
        roamed = tw_rect_union(roamed, tw_rect_at(where(world, beast)));
    }
    assert_true(roamed.bottom < TILE && tw_rect_width(roamed) > 4 * TILE);
    assert_true(wounds_of(world, beside) > 0);
    tw_world_destroy(world);
}

TEST(test_monsters_settle_where_they_land_in_side_view) {
    tw_world *world =
        test_wilds(test_random_map((tw_rect){0, 0, 8, 12}, 0, &(tw_random){1}), TW_GAIT_SIDE);
    tw_entity_id beast = beast_at(world, test_beast(0, 0, 9), 4, 0);
    test_hunter(world, test_centre(0, 11));
    test_steps(world, 60);
    assert_int_equal(test_report(world, beast).mood, TW_MOOD_IDLE);
    assert_true(test_report(world, beast).home.y > 11 * TILE);
    tw_world_destroy(world);
}

TEST(test_monsters_attack_the_enemies_that_they_see) {
    for (tw_gait gait = TW_GAIT_FREE; gait <= TW_GAIT_CELLS; gait++) {
        tw_world *world = test_wilds(test_drawn_map("..#.............\n"
                                                    "..#.............\n"
                                                    "..#.............\n"
                                                    "................\n"),
                                     gait);
        tw_entity_id beast = beast_at(world, test_beast(0, 6, 20), 3, 0),
                     kin = beast_at(world, test_beast(0, 6, 20), 3, 1),
                     behind_wall = test_hunter(world, test_centre(1, 0)),
                     hidden = test_hunter(world, test_centre(4, 0)),
                     far = test_hunter(world, test_centre(10, 0));
        tw_entity_set_status(world, test_living(world, hidden), TW_STATUS_HIDDEN, true);
        hurt(world, kin, hidden, 1);
        test_steps(world, 60);
        assert_int_equal(tw_monsters_count(world).fighting + tw_monsters_count(world).attacks, 0);
        tw_entity_remove(world, test_living(world, kin));

        test_put(world, far, test_centre(9, 0));
        test_steps(world, 60);
        assert_int_equal(test_report(world, beast).target, far);
        int32_t before = wounds_of(world, far);
        test_steps(world, 10 * BITE_TICKS);
        assert_int_equal(wounds_of(world, far) - before, 10);

        hurt(world, beast, behind_wall, 5);
        test_steps(world, 100);
        assert_true(wounds_of(world, behind_wall) > 0);
        assert_int_equal(wounds_of(world, beast), 5);
        assert_int_equal(wounds_of(world, hidden), 0);
        tw_world_destroy(world);
    }
}

TEST(test_monsters_go_home_whole_from_the_end_of_their_leash) {
    tw_world *world = plain(40, 3);
    tw_entity_id beast = beast_at(world, test_beast(0, 0, 10), 1, 1),
                 hunter = test_hunter(world, test_centre(10, 1));
    hurt(world, beast, hunter, 60);
    test_steps(world, 60);
    assert_true(is_near(world, beast, test_centre(10, 1), 2 * TILE));
    test_put(world, hunter, test_centre(12, 1));
    test_steps(world, 4);
    assert_int_equal(test_report(world, beast).mood, TW_MOOD_RETURNING);
    test_put(world, hunter, test_centre(10, 1));
    for (int i = 0; i < 10; i++) {
        assert_int_equal(wounds_of(world, beast), 0);
        hurt(world, beast, hunter, 60);
        test_steps(world, 1);
    }
    test_steps(world, 60);
    assert_int_equal(test_report(world, beast).mood, TW_MOOD_IDLE);
    assert_true(is_near(world, beast, test_centre(1, 1), TILE / 2));
    tw_world_destroy(world);
}

TEST(test_monsters_cannot_be_worn_down_from_where_they_cannot_reach) {
    for (int archers = 1; archers <= 4; archers += 3) {
        tw_world *world = plain(16, 4);
        fill(world, (tw_rect){8, 0, 10, 4}, WALL_GID);
        tw_entity_id beast = beast_at(world, test_beast(0, 9, 20), 1, 1), hunters[4];
        for (int i = 0; i < archers; i++) hunters[i] = test_hunter(world, test_centre(12, i));
        for (int tick = 0; tick < 1000; tick++) {
            if (tick % 2 == 0) hurt(world, beast, hunters[tick / 2 % archers], 2);
            test_steps(world, 1);
            require(wounds_of(world, beast) < BEAST_HEALTH, "%d archers, tick %d", archers, tick);
        }
        tw_world_destroy(world);
    }
}

TEST(test_monsters_with_no_way_home_are_put_there) {
    tw_world *world = plain(16, 3);
    tw_entity_id beast = beast_at(world, test_beast(0, 12, 20), 1, 1);
    tw_entity_id hunter = test_hunter(world, test_centre(12, 1));
    test_steps(world, 70);
    assert_true(wounds_of(world, hunter) > 0);
    fill(world, (tw_rect){5, 0, 6, 3}, WALL_GID);
    tw_avatar_destroy(world, test_living(world, hunter)->avatar);
    test_steps(world, 100);
    assert_true(is_near(world, beast, test_centre(1, 1), 0));
    assert_true(test_report(world, beast).asleep);
    tw_world_destroy(world);
}

TEST(test_monsters_march_unwatched_wait_at_a_wall_and_fight_on_the_way) {
    tw_world *world = plain(100, 3);
    fill(world, (tw_rect){20, 0, 21, 3}, WALL_GID);
    tw_entity_id beast = beast_at(world, test_beast(0, 3, 6), 1, 1),
                 hunter = test_hunter(world, test_centre(70, 1));
    assert_ok(tw_monster_send(world, test_living(world, beast), test_centre(98, 1), &err));
    test_steps(world, 200);
    assert_int_equal(test_report(world, beast).mood, TW_MOOD_MARCHING);
    fill(world, (tw_rect){20, 0, 21, 3}, 0);
    test_steps(world, 400);
    assert_int_equal(test_report(world, beast).target, hunter);
    hurt(world, hunter, 0, HUNTER_HEALTH);
    test_steps(world, 200);
    assert_true(is_near(world, beast, test_centre(98, 1), TILE / 2));
    assert_true(test_report(world, beast).asleep);
    tw_world_destroy(world);
}

static void refuse(void *context, const tw_happening *happening, tw_verdict *verdict) {
    (void)context, (void)happening;
    verdict->refused = true;
}

TEST(test_monsters_leave_alone_whom_the_rules_protect) {
    tw_world *world = plain(16, 3);
    world->hooks.referee = (tw_referee){.wanted = 1U << TW_CAN_ATTACK, .ask = refuse};
    tw_entity_id beast = beast_at(world, test_beast(0, 6, 20), 1, 1);
    test_hunter(world, test_centre(5, 1));
    int idle_ticks = 0;
    for (int tick = 0; tick < 1000; tick++) {
        test_steps(world, 1);
        idle_ticks += test_report(world, beast).mood == TW_MOOD_IDLE;
    }
    assert_in_range(idle_ticks, 500, 990);
    tw_world_destroy(world);
}

/* Hashes where the monsters go while a player runs among them. */
static uint64_t hunt(bool with_a_spy) {
    tw_world *world = plain(64, 64);
    tw_entity_id beasts[64];
    for (int32_t i = 0; i < 64; i++)
        beasts[i] = beast_at(world, test_beast(4, 4, 12), i % 8 * 8 + 4, i / 8 * 8 + 4);
    tw_entity_id hunter = test_hunter(world, test_centre(20, 20)),
                 spy = test_hunter(world, test_centre(63, 63));
    tw_entity_set_status(world, test_living(world, spy), TW_STATUS_HIDDEN, true);
    tw_random random = {1}, spying = {2};
    uint64_t hash = 0;
    for (int round = 0; round < 100; round++) {
        tw_entity_steer(world, test_living(world, hunter), test_random_heading(&random));
        if (with_a_spy) test_put(world, spy, where(world, beasts[tw_random_below(&spying, 64)]));
        test_steps(world, 15);
        for (int i = 0; i < 64; i++)
            hash =
                tw_mix(hash ^ tw_table_key(where(world, beasts[i]).x, where(world, beasts[i]).y));
    }
    assert_true(wounds_of(world, hunter) > 0);
    tw_world_destroy(world);
    return hash;
}

TEST(test_monsters_do_the_same_whatever_a_hidden_player_does) {
    assert_int_equal(hunt(false), hunt(true));
}

RUN_TESTS(cmocka_unit_test(test_monsters_hate_whoever_has_done_clearly_most),
          cmocka_unit_test(test_monsters_sleep_unless_a_visible_player_is_near),
          cmocka_unit_test(test_monsters_in_a_chunk_that_a_client_holds_are_awake),
          cmocka_unit_test(test_monsters_stroll_near_home_on_the_cheap_courses),
          cmocka_unit_test(test_monsters_keep_to_their_ledge_in_side_view),
          cmocka_unit_test(test_monsters_settle_where_they_land_in_side_view),
          cmocka_unit_test(test_monsters_attack_the_enemies_that_they_see),
          cmocka_unit_test(test_monsters_go_home_whole_from_the_end_of_their_leash),
          cmocka_unit_test(test_monsters_cannot_be_worn_down_from_where_they_cannot_reach),
          cmocka_unit_test(test_monsters_with_no_way_home_are_put_there),
          cmocka_unit_test(test_monsters_march_unwatched_wait_at_a_wall_and_fight_on_the_way),
          cmocka_unit_test(test_monsters_leave_alone_whom_the_rules_protect),
          cmocka_unit_test(test_monsters_do_the_same_whatever_a_hidden_player_does))
