#include "support/churn.h"
#include "support/test.h"

static test_stage *walled_stage(tw_gait gait, tw_random *random) {
    tw_world_config config = test_world_config();
    config.physics = test_physics(gait);
    config.chunk_size = 16; /* So that a long fall stays within sight. */
    return stage_create(
        test_world(test_random_map((tw_rect){-20, -20, 20, 20}, 15, random), config));
}

static void assert_predicted(tw_gait gait) {
    enum { LEAD = 5, TICKS = 600 };
    tw_random random = {3};
    test_stage *stage = walled_stage(gait, &random);
    stage->delay_ticks = 4;
    const test_seat *seat = stage_join(stage, 0, 0);
    stage_step(stage);
    tw_point predicted[TICKS + LEAD];
    for (uint64_t tick = 1; tick < TICKS; tick++) {
        if (tw_random_below(&random, 9) == 0)
            tw_client_steer(seat->client, test_random_heading(&random), tick & 1, tick + LEAD, 0);
        predicted[tick + LEAD] = tw_client_predict(seat->client, tick + LEAD).position;
        if (tick > LEAD)
            assert_point(tw_avatar_entity(stage->world, seat->avatar)->body.position,
                         predicted[tick].x, predicted[tick].y);
        stage_step(stage);
    }
    stage_destroy(stage);
}

TEST(test_client_predicts_its_own_body_exactly) {
    for (tw_gait gait = TW_GAIT_FREE; gait <= TW_GAIT_SIDE; gait++) assert_predicted(gait);
}

/* Fails unless the next ticks take the body where its client now says that they will. */
static void assert_foreseen(test_stage *stage, const test_seat *seat) {
    enum { TICKS = 12 };
    tw_point predicted[TICKS];
    for (uint64_t i = 0; i < TICKS; i++)
        predicted[i] = tw_client_predict(seat->client, stage->world->tick + 1 + i).position;
    for (size_t i = 0; i < TICKS; i++) {
        stage_step(stage);
        assert_point(stage_body(seat)->body.position, predicted[i].x, predicted[i].y);
    }
}

TEST(test_client_predicts_through_stun_slow_and_knockback) {
    for (tw_gait gait = TW_GAIT_FREE; gait <= TW_GAIT_SIDE; gait++) {
        tw_random random = {4};
        test_stage *stage = walled_stage(gait, &random);
        const test_seat *seat = stage_join(stage, 0, 0);
        for (int round = 0; round < 60; round++) {
            churn_hinder(stage->world, stage_body(seat), &random);
            churn_hinder(stage->world, stage_body(seat), &random);
            stage_step(stage);
            tw_client_steer(seat->client, test_random_heading(&random), round & 1,
                            stage->world->tick + 3, 0);
            assert_foreseen(stage, seat);
        }
        stage_destroy(stage);
    }
}

static test_seat *join_in_the_open(test_stage *stage) {
    test_seat *seat = stage_join(stage, 0, 0);
    assert_ok(tw_entity_teleport(stage->world, stage_body(seat), test_centre(4, 4), &err));
    stage_step(stage);
    return seat;
}

TEST(test_client_predicts_that_the_dead_do_not_walk) {
    test_stage *stage = stage_open();
    const test_seat *seat = join_in_the_open(stage);
    tw_entity_set_status(stage->world, stage_body(seat), TW_STATUS_DEAD, true);
    stage_step(stage);
    tw_client_steer(seat->client, (tw_point){TW_HEADING_FULL, 0}, false, stage->world->tick + 2, 0);
    assert_foreseen(stage, seat);
    stage_destroy(stage);
}

TEST(test_client_predicts_a_route_to_its_end_and_no_further) {
    test_stage *stage = stage_open();
    test_seat *seat = join_in_the_open(stage);
    tw_client_go(seat->client, test_centre(6, 4), 0, 0);
    stage_step(stage);
    assert_true(tw_client_status(seat->client)->routed);
    assert_foreseen(stage, seat);
    assert_false(tw_client_status(seat->client)->routed);
    stage_require_heard(seat, "result 1 done\n");
    stage_destroy(stage);
}

TEST(test_client_predicts_a_slide_along_a_blocker_that_it_has_felt) {
    test_stage *stage = stage_open();
    const test_seat *seat = join_in_the_open(stage);
    tw_prefab cart = {.size = {256, TW_BODY_MAX_SIZE}, .speed = 1, .contact = {TW_COLLIDER_BLOCK}};
    tw_entity *entity;
    assert_ok(
        tw_prefab_spawn(stage->world, &cart, &(tw_placement){test_centre(5, 6)}, &entity, &err));
    tw_client_steer(seat->client, (tw_point){TW_HEADING_FULL, TW_HEADING_FULL}, false, 0, 0);
    for (int i = 0; i < 3; i++) stage_step(stage);
    assert_foreseen(stage, seat);
    assert_int_equal(stage_body(seat)->body.position.x, 5 * 256 - TEST_BODY / 2);
    for (int i = 0; i < 30; i++) stage_step(stage); /* Past its end. */
    assert_foreseen(stage, seat);
    stage_destroy(stage);
}

TEST(test_mirror_extrapolates_up_to_a_wall_and_no_further) {
    test_stage *stage = stage_create(test_world(test_drawn_map("....#.\n"), test_world_config()));
    const test_seat *seat = stage_join(stage, 0, 0);
    assert_ok(tw_entity_teleport(stage->world, tw_avatar_entity(stage->world, seat->avatar),
                                 test_centre(0, 0), &err));
    tw_entity_steer(stage->world, tw_avatar_entity(stage->world, seat->avatar),
                    (tw_point){TW_HEADING_FULL, 0});
    stage_step(stage);
    const tw_mirror *mirror = tw_client_mirror(seat->client);
    const tw_mirror_entity *own =
        tw_table_get(&mirror->entities, tw_client_status(seat->client)->entity);
    assert_point(tw_mirror_extrapolate(mirror, own, mirror->tick + 2), 128 + 3 * TEST_SPEED, 128);
    assert_point(tw_mirror_extrapolate(mirror, own, mirror->tick + 20), 4 * 256 - 96, 128);
    stage_destroy(stage);
}

TEST(test_clock_names_a_tick_that_is_never_late_and_seldom_early) {
    enum { PERIOD_US = 50000, ONE_WAY_US = 73000, PHASE_US = 12345 };
    tw_clock clock = {.tick_rate = 20};
    assert_int_equal(tw_clock_input_tick(&clock, 5), 0);
    for (uint64_t now_us = 1000000; now_us < 9000000; now_us += 137000) {
        uint64_t lands_on = (now_us + ONE_WAY_US + PHASE_US) / PERIOD_US + 1;
        if (clock.count)
            assert_in_range(tw_clock_input_tick(&clock, now_us), lands_on, lands_on + 2);
        tw_clock_add(&clock, now_us, lands_on * PERIOD_US - PHASE_US + ONE_WAY_US, lands_on);
    }
    assert_in_range(tw_clock_round_trip_us(&clock), 2 * ONE_WAY_US, 2 * ONE_WAY_US + PERIOD_US / 4);
}

static void count_enter(void *context, const tw_mirror_entity *entity) {
    *(int *)context += entity->references ? 1 : 1000;
}

static void count_leave(void *context, const tw_mirror_entity *entity) {
    *(int *)context -= entity->references ? 1000 : 1;
}

static void record_a_stream(tw_random *random, tw_buffer *stream) {
    test_stage *stage = walled_stage(TW_GAIT_SIDE, random);
    for (uint32_t i = 0; i < STAGE_SEATS; i++) stage_join(stage, i, 0);
    for (int tick = 0; tick < 60; tick++) {
        tw_client_steer(stage->seats[tick % STAGE_SEATS].client, test_random_heading(random), true,
                        0, 0);
        tw_entity *body = stage_body(&stage->seats[tick % 4]);
        churn_entity(stage->world, body, random);
        if (tick % 8 == 0) churn_post(stage->world, body, random);
        tw_avatar_request_check(stage->seats[0].avatar);
        stage_step(stage);
        tw_buffer_append(stream, stage->seats[0].frame.items, stage->seats[0].frame.count);
    }
    stage_destroy(stage);
}

TEST(test_client_takes_a_stream_in_any_pieces_and_survives_damage) {
    tw_random random = {5};
    tw_buffer stream = {0};
    record_a_stream(&random, &stream);
    int noticed = 0;
    for (int round = 0; round < 600; round++) {
        uint32_t at = tw_random_below(&random, (uint32_t)stream.count);
        uint8_t damage = (uint8_t)(round < 5 ? 0 : 1 << round % 8);
        stream.items[at] ^= damage;
        int present = 0;
        tw_client *client = tw_client_create(
            &(tw_client_config){.hooks = {count_enter, count_leave, .context = &present}}, 0);
        tw_error err;
        tw_status status = TW_OK;
        for (size_t done = 0, size; done < stream.count && status == TW_OK; done += size) {
            size = 1 + tw_random_below(&random,
                                       (uint32_t)TW_MIN(stream.count - done, round % 2 ? 7 : 900));
            status = tw_client_receive(client, (tw_bytes){stream.items + done, size}, 0, &err);
        }
        const tw_client_state *seen = tw_client_status(client);
        bool sound = status == TW_OK && seen->checks == 60 && !seen->mismatches;
        require(sound || damage, "round %d: an undamaged stream failed", round);
        noticed += !sound;
        assert_int_equal(present, tw_client_mirror(client)->entities.count);
        tw_client_destroy(client);
        assert_int_equal(present, 0);
        stream.items[at] ^= damage;
    }
    assert_true(noticed > 450); /* Some bytes, such as a layer's name, are in no checksum. */
    tw_vec_clear(&stream);
}

RUN_TESTS(cmocka_unit_test(test_client_predicts_its_own_body_exactly),
          cmocka_unit_test(test_client_predicts_through_stun_slow_and_knockback),
          cmocka_unit_test(test_client_predicts_that_the_dead_do_not_walk),
          cmocka_unit_test(test_client_predicts_a_route_to_its_end_and_no_further),
          cmocka_unit_test(test_client_predicts_a_slide_along_a_blocker_that_it_has_felt),
          cmocka_unit_test(test_mirror_extrapolates_up_to_a_wall_and_no_further),
          cmocka_unit_test(test_clock_names_a_tick_that_is_never_late_and_seldom_early),
          cmocka_unit_test(test_client_takes_a_stream_in_any_pieces_and_survives_damage))
