#include "support/churn.h"
#include "support/grids.h"
#include "support/stage.h"
#include "support/test.h"
#include "world/edit.h"

static const tw_point east = {TW_HEADING_FULL, 0}, south = {0, TW_HEADING_FULL};

static test_seat *join_at(test_stage *stage, uint32_t index, tw_point position) {
    test_seat *seat = stage_join(stage, index, 64);
    assert_ok(tw_entity_teleport(stage->world, stage_body(seat), position, &err));
    return seat;
}

static tw_entity *spawn(tw_world *world, tw_entity_def def) {
    def.size = (tw_point){TEST_BODY, TEST_BODY};
    def.speed = TEST_SPEED;
    tw_entity *entity;
    assert_ok(tw_entity_spawn(world, &def, &entity, &err));
    return entity;
}

TEST(test_stream_walking_straight_is_free_and_a_turn_is_one_byte) {
    test_stage *stage = stage_open();
    const test_seat *seat = join_at(stage, 0, test_centre(4, 4));
    tw_entity *walker =
        spawn(stage->world, (tw_entity_def){.position = test_centre(9, 1), .heading = east});
    stage_step(stage);
    for (int i = 0; i < 10; i++) {
        stage_step(stage);
        assert_int_equal(seat->frame.count, 0);
    }
    tw_entity_steer(stage->world, walker, south);
    stage_step(stage);
    /* Length; advance 11; a delta on channel 1 whose moves are slot 0, course 3. */
    const uint8_t turn[] = {9, 0x08, 11, 0x12, 5, 0x08, 1, 0x1a, 1, 0x03};
    assert_int_equal(seat->frame.count, sizeof turn);
    assert_memory_equal(seat->frame.items, turn, sizeof turn);

    tw_entity_steer(stage->world, walker, (tw_point){0});
    for (int i = 0; i <= STAGE_HEARTBEAT_TICKS; i++) stage_step(stage);
    assert_int_equal(seat->frame.count, 3);
    stage_destroy(stage);
}

TEST(test_stream_introduces_an_entity_only_to_strangers) {
    test_stage *stage = stage_open();
    const test_seat *friend = join_at(stage, 0, test_centre(12, 4)),
                    *stranger = join_at(stage, 1, test_centre(28, 4));
    spawn(stage->world, (tw_entity_def){.name = "wanderer",
                                        .position = {16 * 256 - TEST_SPEED - 1, 999},
                                        .heading = east});
    stage_step(stage);
    assert_true(stage_mentions(friend, "wanderer") && !stage_mentions(stranger, "wanderer"));
    stage_step(stage);
    assert_true(friend->frame.count && !stage_mentions(friend, "wanderer") &&
                stage_mentions(stranger, "wanderer"));
    stage_destroy(stage);
}

TEST(test_stream_sends_nothing_of_a_hidden_entity_or_a_far_edit) {
    test_stage *stage = stage_open();
    const test_seat *member = join_at(stage, 0, test_centre(4, 4)),
                    *outsider = join_at(stage, 1, test_centre(12, 4));
    tw_entity_set_guild(stage->world, stage_body(member), 7);
    tw_entity_set_guild(stage->world, stage_body(outsider), 8);
    stage_step(stage);
    spawn(
        stage->world,
        (tw_entity_def){.name = "spy", .position = test_centre(9, 4), .guild = 7, .hidden = true});
    stage_step(stage);
    assert_true(stage_mentions(member, "spy") && outsider->frame.count == 0);
    assert_ok(
        tw_edit_fill(stage->world, WALL_LAYER, tw_rect_at((tw_point){16, 0}), WALL_GID, &err));
    stage_step(stage);
    assert_true(member->frame.count == 0 && outsider->frame.count > 0);
    stage_destroy(stage);
}

TEST(test_stream_holds_back_only_what_is_outside_the_near_circle) {
    test_stage *stage = stage_open();
    stage->near_units = 5 * TW_TILE_UNITS;
    stage->delay_ticks = 4;
    const test_seat *seat = join_at(stage, 0, test_centre(4, 4));
    stage_step(stage);
    spawn(stage->world, (tw_entity_def){.name = "near", .position = test_centre(7, 8)});
    stage_step(stage);
    assert_true(stage_mentions(seat, "near"));
    spawn(stage->world, (tw_entity_def){.name = "far", .position = test_centre(8, 8)});
    for (int waited = 0; waited <= 4; waited++) {
        stage_step(stage);
        assert_int_equal(stage_mentions(seat, "far"), waited == 4);
    }
    stage_destroy(stage);
}

TEST(test_stream_holds_back_a_foreseen_crossing_only_if_near_players_see_both_sides) {
    for (int32_t near_tiles = 7; near_tiles <= 8; near_tiles++) {
        test_stage *stage = stage_open();
        stage->near_units = near_tiles * TW_TILE_UNITS;
        stage->delay_ticks = 4;
        const test_seat *seat = join_at(stage, 0, test_centre(14, 4));
        spawn(stage->world,
              (tw_entity_def){.position = {16 * 256 - TEST_SPEED - 1, 999}, .heading = east});
        stage_step(stage);
        stage_step(stage);
        assert_int_equal(seat->frame.count > 0, near_tiles == 8);
        stage_destroy(stage);
    }
}

TEST(test_stream_keeps_extrapolation_exact_for_all_that_is_near) {
    tw_random random = {1};
    tw_world_config config = test_world_config();
    config.chunk_size = 32;
    test_stage *stage =
        stage_create(test_world(test_random_map((tw_rect){-8, -8, 8, 8}, 15, &random), config));
    stage->near_units = 24 * TW_TILE_UNITS;
    stage->delay_ticks = 8;
    const test_seat *watcher = stage_join(stage, 0, 0);
    tw_avatar *walker = stage_join(stage, 1, 0)->avatar;
    const tw_mirror *mirror = tw_client_mirror(watcher->client);
    int held_back = 0;
    for (int tick = 0; tick < 3000; tick++) {
        tw_entity *entity = tw_avatar_entity(stage->world, walker);
        if (tw_random_below(&random, 20) == 0)
            tw_entity_steer(stage->world, entity, test_random_heading(&random));
        stage_step(stage);
        const tw_mirror_entity *seen = tw_table_get(&mirror->entities, entity->id);
        assert_point(tw_mirror_extrapolate(mirror, seen, stage->world->tick),
                     entity->body.position.x, entity->body.position.y);
        held_back += !tw_point_equal(tw_track_position(&seen->track, stage->world->tick),
                                     entity->body.position);
    }
    assert_true(held_back > 100);
    stage_destroy(stage);
}

TEST(test_stream_does_not_resend_cached_terrain_even_if_edited) {
    test_stage *stage = stage_open();
    test_seat *seat = join_at(stage, 0, test_centre(12, 12));
    stage_step(stage);
    assert_int_equal(seat->cache.hashes.count, 9);
    stage_leave(stage, seat);
    assert_ok(tw_edit_fill(stage->world, WALL_LAYER, tw_rect_at((tw_point){1, 1}), WALL_GID, &err));
    join_at(stage, 0, test_centre(12, 12));
    stage_step(stage);
    assert_int_equal(seat->cache.hashes.count, 9);
    stage_require_mirrored(stage, seat);
    stage_destroy(stage);
}

TEST(test_stream_sends_a_large_edit_in_runs_and_at_once_to_all_near_it) {
    test_stage *stage = stage_open();
    stage->near_units = TW_TILE_UNITS;
    stage->delay_ticks = 4;
    const test_seat *seat = join_at(stage, 0, test_centre(12, 12));
    stage_step(stage);
    assert_ok(
        tw_edit_fill(stage->world, GROUND_LAYER, (tw_rect){8, 8, 16, 16}, 3 | TW_GID_FLIP_X, &err));
    stage_step(stage);
    assert_in_range(seat->frame.count, 1, 32); /* For 64 cells. */
    stage_require_mirrored(stage, seat);
    stage_destroy(stage);
}

TEST(test_stream_mirrors_overlapping_fills_and_reverts_on_every_grid) {
    tw_random random = {1};
    for (int grid = 0; grid < TEST_GRID_COUNT; grid++) {
        tw_map *map = test_random_map_on(test_grid(grid), (tw_rect){-12, -12, 12, 12}, 30, &random);
        test_stage *stage = stage_create(test_world(map, test_world_config()));
        const test_seat *seat = stage_join(stage, 0, 0);
        stage_step(stage);
        for (int round = 0; round < 60; round++) {
            tw_rect cells = tw_rect_grow(tw_rect_at(churn_cell(stage->world, &random)),
                                         tw_random_between(&random, 0, 12));
            uint32_t gid = tw_random_below(&random, 3) * 3;
            if (tw_random_below(&random, 3))
                assert_ok(tw_edit_fill(stage->world, tw_random_below(&random, 2),
                                       tw_rect_intersect(cells, map->cells), gid, &err));
            else
                assert_ok(tw_edit_revert(stage->world, -1, cells, &err));
            if (tw_random_below(&random, 2)) continue;
            stage_step(stage);
            stage_require_mirrored(stage, seat);
        }
        stage_destroy(stage);
    }
}

TEST(test_stream_paces_a_crowded_view_nearest_first) {
    test_stage *stage = stage_open();
    for (int32_t i = 0; i < 24 * 24 * 12; i++)
        spawn(stage->world, (tw_entity_def){.position = test_centre(i % 24, i / 24 % 24)});
    const test_seat *seat = join_at(stage, 0, test_centre(15, 12));
    const tw_mirror *mirror = tw_client_mirror(seat->client);
    stage_step(stage);
    assert_int_equal(mirror->grounds.count, 2);
    assert_true(tw_mirror_covers(mirror, tw_rect_scale((tw_rect){8, 8, 24, 16}, TW_TILE_UNITS)));
    for (int i = 0; i < 4; i++) stage_step(stage);
    assert_int_equal(mirror->grounds.count, 9);
    stage_require_mirrored(stage, seat);
    stage_destroy(stage);
}

RUN_TESTS(cmocka_unit_test(test_stream_walking_straight_is_free_and_a_turn_is_one_byte),
          cmocka_unit_test(test_stream_introduces_an_entity_only_to_strangers),
          cmocka_unit_test(test_stream_sends_nothing_of_a_hidden_entity_or_a_far_edit),
          cmocka_unit_test(test_stream_holds_back_only_what_is_outside_the_near_circle),
          cmocka_unit_test(
              test_stream_holds_back_a_foreseen_crossing_only_if_near_players_see_both_sides),
          cmocka_unit_test(test_stream_keeps_extrapolation_exact_for_all_that_is_near),
          cmocka_unit_test(test_stream_does_not_resend_cached_terrain_even_if_edited),
          cmocka_unit_test(test_stream_sends_a_large_edit_in_runs_and_at_once_to_all_near_it),
          cmocka_unit_test(test_stream_mirrors_overlapping_fills_and_reverts_on_every_grid),
          cmocka_unit_test(test_stream_paces_a_crowded_view_nearest_first))
