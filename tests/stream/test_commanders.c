/* Cameras, holdings and orders, as real clients are told of them. */
#include "support/stage.h"
#include "support/test.h"
#include "world/fog/fog.h"
#include "world/march/march.h"
#include "world/orders.h"

#include <inttypes.h>

enum { SIDE = 96, CHUNK_UNITS = 8 * TW_TILE_UNITS, RADIUS = 2, WIDEST = 2 * RADIUS + 1, RATE = 20 };

static tw_world_config commanding(void) {
    tw_world_config config = test_world_config();
    config.commanders = true;
    config.view_radius = RADIUS;
    config.camera_chunks_per_s = 4;
    return config;
}

static test_stage *open_field(tw_world_config config, uint32_t wall_percent) {
    tw_map *map = test_random_map((tw_rect){0, 0, SIDE, SIDE}, wall_percent, &(tw_random){1});
    return stage_create(test_world(map, config));
}

static void steps(test_stage *stage, int count) {
    while (count--) stage_step(stage);
}

static void look(test_seat *seat, tw_point at, uint32_t span, bool zoomed_out) {
    tw_camera_zoom(seat->world, seat->avatar, span, zoomed_out);
    tw_camera_aim(seat->world, seat->avatar, 0, &at);
}

static tw_point anywhere(tw_random *random) {
    return test_centre(tw_random_between(random, 0, SIDE - 1),
                       tw_random_between(random, 0, SIDE - 1));
}

typedef struct {
    bool has[SIDE / 8][SIDE / 8];
    int count;
} chunk_set;

static chunk_set chunks_held(const test_seat *seat) {
    chunk_set held = {0};
    TW_EACH (channel, &tw_client_mirror(seat->client)->channels) {
        if (!*channel || (*channel)->audience) continue;
        held.has[(*channel)->chunk.y][(*channel)->chunk.x] = true;
        held.count++;
    }
    return held;
}

static int count_new(const chunk_set *before, const chunk_set *after) {
    int count = 0;
    for (int y = 0; y < SIDE / 8; y++)
        for (int x = 0; x < SIDE / 8; x++) count += after->has[y][x] && !before->has[y][x];
    return count;
}

static void require_checked(test_stage *stage, test_seat *seat) {
    const tw_client_state *status = tw_client_status(seat->client);
    uint64_t checks = status->checks;
    tw_avatar_request_check(seat->avatar);
    stage_step(stage);
    assert_int_equal(status->checks, checks + 1);
    require(!status->mismatches, "tick %" PRIu64 ": a mismatch", stage->world->tick);
}

TEST(a_commander_is_nowhere_and_takes_no_input) {
    test_stage *stage = open_field(commanding(), 0);
    test_seat *one = stage_join(stage, 0, 0), *other = stage_join(stage, 1, 0);
    steps(stage, 3);
    const tw_client_state *status = tw_client_status(one->client);
    assert_int_equal(status->entity, 0);
    assert_int_equal(status->briefing.player->commander, stage_body(one)->id);
    assert_true(status->roaming);
    assert_int_equal(tw_client_mirror(other->client)->entities.count, 0);
    assert_false(tw_fog_sees_entity(stage->world, tw_audience_of_player(2), stage_body(one)));

    tw_avatar_input(stage->world, one->avatar, (tw_input){.sequence = 7, .has_destination = true});
    tw_avatar_halt(stage->world, one->avatar);
    assert_ok(tw_entity_teleport(stage->world, stage_body(one), test_centre(50, 60), &err));
    look(one, test_centre(9, 9), 0, true); /* Its client could not know of that yet. */
    require_checked(stage, one);
    stage_require_heard(one, "result 7 vetoed\n");
    assert_point(status->camera, test_centre(50, 60).x, test_centre(50, 60).y);
    assert_int_equal(tw_client_mirror(one->client)->entities.count, 0);
    stage_destroy(stage);
}

TEST(a_camera_jumps_at_once_and_sees_its_span) {
    test_stage *stage = open_field(commanding(), 0);
    test_seat *seat = stage_join(stage, 0, 0);
    const tw_client_state *status = tw_client_status(seat->client);
    static const struct {
        int32_t cell;
        uint32_t asked, span;
    } shots[] = {{20, 0, WIDEST}, {76, 99, WIDEST}, {28, 4, 3}, {68, 1, 1}, {44, 3, 3}};
    for (size_t i = 0; i < TW_COUNT(shots); i++) {
        steps(stage, 2 * RATE);
        tw_point at = test_centre(shots[i].cell, shots[i].cell);
        look(seat, at, shots[i].asked, false);
        stage_step(stage);
        assert_point(status->camera, at.x, at.y);
        assert_int_equal(status->span, shots[i].span);
        assert_int_equal(chunks_held(seat).count, shots[i].span * shots[i].span);
    }
    look(seat, (tw_point){-5000, INT32_MAX}, 0, true);
    stage_step(stage);
    assert_true(status->zoomed_out);
    assert_point(status->camera, 0, SIDE * TW_TILE_UNITS - 1);
    assert_int_equal(chunks_held(seat).count, 0);
    stage_destroy(stage);
}

TEST(a_camera_can_keep_up_its_speed_for_ever) {
    test_stage *stage = open_field(commanding(), 0);
    test_seat *seat = stage_join(stage, 0, 0);
    tw_point at = test_centre(20, 44);
    int32_t pace = tw_camera_speed(stage->world);
    for (int tick = 0; tick < 30 * RATE; tick++) {
        if (at.x + pace < 2 * CHUNK_UNITS || at.x + pace >= 10 * CHUNK_UNITS) pace = -pace;
        at.x += pace;
        look(seat, at, 0, false);
        stage_step(stage);
        assert_point(seat->avatar->camera.at, at.x, at.y);
    }
    stage_destroy(stage);
}

TEST(no_way_of_moving_a_camera_brings_more_terrain_than_its_speed_allows) {
    enum { SECONDS = 15, PER_S = 4 * WIDEST, CREDIT = 4 * WIDEST * WIDEST };
    for (uint64_t seed = 0; seed < 4; seed++) {
        tw_random random = {seed};
        tw_world_config config = commanding();
        config.view_margin = seed % 2 ? 0 : config.view_margin;
        test_stage *stage = open_field(config, 0);
        test_seat *seat = stage_join(stage, 0, 0);
        steps(stage, 2);
        int loads = 0;
        tw_point at = {0};
        for (int tick = 0; tick < SECONDS * RATE; tick++) {
            bool zoomed_out = seed == 2 && tick % 2;
            if (seed == 0) at = anywhere(&random);
            if (seed > 0) at = (tw_point){6 * CHUNK_UNITS - tick % 2, 6 * CHUNK_UNITS - tick % 2};
            look(seat, at, seed == 3 ? tw_random_below(&random, 6) : 0, zoomed_out);
            chunk_set before = chunks_held(seat);
            stage_step(stage);
            chunk_set after = chunks_held(seat);
            loads += count_new(&before, &after);
        }
        require(loads > SECONDS * PER_S / 2 && loads <= SECONDS * PER_S + CREDIT,
                "seed %" PRIu64 ": %d chunks", seed, loads);
        steps(stage, 2 * RATE);
        assert_point(tw_client_status(seat->client)->camera, at.x, at.y);
        require_checked(stage, seat);
        stage_destroy(stage);
    }
}

TEST(panning_within_a_chunk_costs_a_frame_a_second) {
    test_stage *stage = open_field(commanding(), 0);
    test_seat *seat = stage_join(stage, 0, 0);
    tw_point at = test_centre(44, 44);
    look(seat, at, 0, false);
    steps(stage, 2);
    int frames = 0;
    for (int tick = 0; tick < 5 * RATE; tick++) {
        at.x++;
        look(seat, at, 0, false);
        stage_step(stage);
        frames += seat->frame.count > 0;
    }
    assert_int_equal(frames, 5);
    steps(stage, RATE);
    assert_point(tw_client_status(seat->client)->camera, at.x, at.y);
    stage_destroy(stage);
}

TEST(the_rules_give_and_take_a_free_camera) {
    tw_world_config config = commanding();
    config.commanders = false;
    test_stage *stage = open_field(config, 0);
    test_seat *seat = stage_join(stage, 0, 0);
    const tw_client_state *status = tw_client_status(seat->client);
    tw_point far = test_centre(90, 90);
    stage_step(stage);
    tw_camera_put(stage->world, seat->avatar, &far);
    look(seat, test_centre(9, 9), 0, true);
    stage_step(stage);
    stage_require_heard(seat, "result 0 vetoed: this role has no free camera\n");
    assert_point(status->camera, far.x, far.y);
    assert_false(status->zoomed_out);

    tw_camera_grant(stage->world, seat->avatar, true);
    look(seat, far, 0, true);
    stage_step(stage);
    assert_true(status->zoomed_out);
    assert_int_equal(status->briefing.rights->camera_span, WIDEST);
    tw_camera_grant(stage->world, seat->avatar, false);
    require_checked(stage, seat);
    assert_false(status->roaming);
    assert_int_equal(status->briefing.rights->camera_speed, 0);
    stage_require_mirrored(stage, seat);
    stage_destroy(stage);
}

TEST(a_camera_that_was_sent_before_the_rules_moved_it_does_not_undo_that) {
    test_stage *stage = open_field(commanding(), 0);
    test_seat *seat = stage_join(stage, 0, 0);
    const tw_client_state *status = tw_client_status(seat->client);
    tw_point far = test_centre(90, 90), near = test_centre(9, 9);
    stage_step(stage);
    uint32_t puts = status->camera_puts;
    look(seat, near, 0, true);
    tw_camera_put(stage->world, seat->avatar, &far);
    look(seat, near, 0, true);
    steps(stage, RATE);
    assert_int_equal(status->camera_puts, puts + 1);
    assert_point(status->camera, far.x, far.y);
    assert_false(status->zoomed_out);
    stage_destroy(stage);
}

/* 0 if a wall is there. */
static tw_entity_id spawn(tw_world *world, tw_entity_def def) {
    tw_entity *entity;
    tw_error blocked;
    def.size = (tw_point){TEST_BODY, TEST_BODY};
    return tw_entity_spawn(world, &def, &entity, &blocked) == TW_OK ? entity->id : 0;
}

static void require_holdings(const test_seat *seat) {
    const tw_world *world = seat->world;
    const tw_table *held = &tw_client_status(seat->client)->belongings.by_id;
    size_t count = 0;
    TW_EACH (entity, &world->entities) {
        if (!entity->alive || entity->avatar || entity->owner != stage_body(seat)->owner) continue;
        const tw_held *copy = tw_table_get(held, entity->id);
        require(copy, "tick %" PRIu64 ": %" PRIu64 " is missing", world->tick, entity->id);
        tw_point at = tw_march_position(world, entity);
        assert_point(tw_held_position(copy, &world->map->grid, world->tick), at.x, at.y);
        assert_int_equal(copy->sent->look->status, entity->status);
        assert_int_equal(copy->sent->look->speed, entity->body.speed);
        count++;
    }
    assert_int_equal(held->count, count);
}

/* Returns whether it gave an order that was obeyed. */
static bool meddle(test_seat *seat, tw_random *random) {
    tw_world *world = seat->world;
    tw_player_id owner = stage_body(seat)->owner;
    size_t count;
    const tw_entity_id *ids = tw_entity_owned_by(world, owner, &count);
    tw_entity *unit = tw_entity_get(world, ids[tw_random_below(random, (uint32_t)count)]);
    tw_error refused;
    if (unit->avatar) {
        spawn(world, (tw_entity_def){.position = anywhere(random),
                                     .speed = TEST_SPEED,
                                     .owner = owner,
                                     .sight_steps = 3});
        return false;
    }
    tw_unit_order order = {.command = TW_COMMAND_MARCH, .entity = unit->id, .purpose = ""};
    switch (tw_random_below(random, 12)) {
    case 0: tw_entity_remove(world, unit); return false;
    case 1: tw_entity_teleport(world, unit, anywhere(random), &refused); return false;
    case 2:
        tw_entity_set_status(world, unit, TW_STATUS_HIDDEN, tw_random_below(random, 2));
        return false;
    case 3: tw_entity_set_speed(world, unit, tw_random_between(random, 30, 200)); return false;
    case 4: look(seat, anywhere(random), 0, !tw_random_below(random, 4)); return false;
    case 5:
    case 6: tw_entity_steer(world, unit, test_random_heading(random)); return false;
    case 7: order.command = TW_COMMAND_RECALL; break;
    case 8: order.command = TW_COMMAND_HALT; break;
    default:
        order.has_cell = true;
        order.cell = tw_point_add(
            tw_grid_cell_at(&world->map->grid, tw_march_position(world, unit)),
            (tw_point){tw_random_between(random, -6, 6), tw_random_between(random, -6, 6)});
    }
    return tw_orders_give(world, seat->avatar, &order) == TW_DONE;
}

TEST(a_player_always_knows_all_that_it_owns) {
    for (uint64_t seed = 0; seed < 6; seed++) {
        print_message("seed %" PRIu64 "\n", seed);
        tw_random random = {seed};
        tw_world_config config = commanding();
        config.view_radius = 1;
        config.commanders = seed % 3;
        config.fog = seed % 2;
        config.physics = test_physics((tw_gait)(seed / 2));
        test_stage *stage = open_field(config, 10);
        test_seat *seats[] = {stage_join(stage, 0, 0), stage_join(stage, 1, 0)};
        int obeyed = 0;
        for (int tick = 0; tick < 400; tick++) {
            test_seat *seat = seats[tw_random_below(&random, 2)];
            for (uint32_t left = tw_random_below(&random, 3); left; left--)
                obeyed += meddle(seat, &random);
            if (tick % 97 == 0) tw_avatar_resync(stage->world, seat->avatar);
            if (tick % 10 == 0)
                require_checked(stage, seat);
            else
                stage_step(stage);
            for (size_t i = 0; i < TW_COUNT(seats); i++) require_holdings(seats[i]);
        }
        assert_true(obeyed > 20);
        stage_destroy(stage);
    }
}

static void require_answer(test_stage *stage, test_seat *seat, tw_unit_order order,
                           const char *heard) {
    order.purpose = "";
    assert_int_equal(tw_orders_give(stage->world, seat->avatar, &order) == TW_DONE, !*heard);
    stage_step(stage);
    stage_require_heard(seat, heard);
}

TEST(an_order_is_only_for_what_one_owns_and_at_what_one_sees) {
    tw_world_config config = commanding();
    config.fog = true;
    test_stage *stage = open_field(config, 0);
    tw_world *world = stage->world;
    test_seat *seat = stage_join(stage, 0, 0), *foe = stage_join(stage, 1, 0);
    tw_entity_def own = {.position = test_centre(9, 9), .speed = 9, .owner = 1, .sight_steps = 4};
    tw_entity_id army = spawn(world, own);
    own.fixed = true;
    tw_entity_id city = spawn(world, own);
    tw_entity_id cart = spawn(world, (tw_entity_def){.position = test_centre(9, 9), .owner = 1});
    tw_entity_id seen = spawn(world, (tw_entity_def){.position = test_centre(12, 9), .owner = 2});
    const tw_entity_id unknown[] = {
        12345, stage_body(foe)->id, stage_body(seat)->id,
        spawn(world, (tw_entity_def){.position = test_centre(40, 9), .owner = 2}),
        spawn(world, (tw_entity_def){.position = test_centre(10, 9), .owner = 2, .hidden = true})};
    stage_step(stage);

    for (size_t i = 0; i < TW_COUNT(unknown); i++) {
        require_answer(stage, seat, (tw_unit_order){1, TW_COMMAND_RULES, unknown[i]},
                       "result 1 not_yours\n");
        require_answer(stage, seat, (tw_unit_order){2, TW_COMMAND_MARCH, army, unknown[i]},
                       "result 2 no_target\n");
    }
    require_answer(stage, seat, (tw_unit_order){3, TW_COMMAND_MARCH, seen, army},
                   "result 3 not_yours\n");
    require_answer(stage, seat, (tw_unit_order){4, TW_COMMAND_MARCH, city, seen},
                   "result 4 invalid: it cannot move\n");
    require_answer(stage, seat, (tw_unit_order){5, TW_COMMAND_MARCH, cart, seen},
                   "result 5 invalid: it cannot move\n");
    require_answer(stage, seat, (tw_unit_order){6, TW_COMMAND_MARCH, army},
                   "result 6 invalid: a march needs a cell or a target\n");
    require_answer(stage, seat, (tw_unit_order){7, TW_COMMAND_MARCH, army, 0, true, {INT32_MIN, 3}},
                   "result 7 invalid: that cell is off the map\n");
    require_answer(stage, seat, (tw_unit_order){8, TW_COMMAND_RECALL, army},
                   "result 8 invalid: it is not on the march\n");
    require_answer(stage, seat, (tw_unit_order){9, TW_COMMAND_RULES, city, seen}, "");
    require_answer(stage, seat, (tw_unit_order){10, TW_COMMAND_MARCH, army, seen}, "");
    assert_non_null(tw_entity_get(world, army)->march);
    stage_destroy(stage);
}

RUN_TESTS(cmocka_unit_test(a_commander_is_nowhere_and_takes_no_input),
          cmocka_unit_test(a_camera_jumps_at_once_and_sees_its_span),
          cmocka_unit_test(a_camera_can_keep_up_its_speed_for_ever),
          cmocka_unit_test(no_way_of_moving_a_camera_brings_more_terrain_than_its_speed_allows),
          cmocka_unit_test(panning_within_a_chunk_costs_a_frame_a_second),
          cmocka_unit_test(the_rules_give_and_take_a_free_camera),
          cmocka_unit_test(a_camera_that_was_sent_before_the_rules_moved_it_does_not_undo_that),
          cmocka_unit_test(a_player_always_knows_all_that_it_owns),
          cmocka_unit_test(an_order_is_only_for_what_one_owns_and_at_what_one_sees))
