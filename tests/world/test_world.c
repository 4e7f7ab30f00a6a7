#include "support/test.h"
#include "support/worlds.h"
#include "world/edit.h"

#include <sys/mman.h>
#include <unistd.h>

static const tw_point east = {TW_HEADING_FULL, 0}, west = {-TW_HEADING_FULL, 0};

static tw_world *open_world(tw_rect cells) {
    return test_world(test_random_map(cells, 0, &(tw_random){1}), test_world_config());
}

static tw_entity_id spawn_at(tw_world *world, tw_point position) {
    tw_entity *entity;
    assert_ok(tw_entity_spawn(
        world, &(tw_entity_def){.position = position, .size = {TEST_BODY, TEST_BODY}}, &entity,
        &err));
    return entity->id;
}

static tw_entity *find(const tw_world *world, tw_entity_id id) {
    tw_entity *entity;
    assert_ok(tw_entity_find(world, id, &entity, &err));
    return entity;
}

static tw_avatar *avatar_at(tw_world *world, tw_point position) {
    tw_avatar *avatar = test_avatar(world, 0, 1);
    assert_ok(tw_entity_teleport(world, tw_avatar_entity(world, avatar), position, &err));
    return avatar;
}

static void steer(tw_world *world, tw_avatar *avatar, uint64_t tick, tw_point heading) {
    tw_avatar_input(world, avatar,
                    (tw_input){.tick = tick, .epoch = avatar->epoch, .heading = heading});
}

static tw_point position_of(const tw_world *world, const tw_avatar *avatar) {
    return tw_avatar_entity(world, avatar)->body.position;
}

TEST(test_entity_old_id_is_stale_after_its_index_is_reused) {
    tw_world *world = open_world((tw_rect){0, 0, 8, 8});
    tw_entity_id first = spawn_at(world, test_centre(1, 1));
    tw_entity *entity = find(world, first);
    tw_entity_remove(world, entity);
    test_steps(world, 1);
    tw_entity_id second = spawn_at(world, test_centre(2, 1));
    assert_ptr_equal(find(world, second), entity); /* Without reuse this test proves nothing. */
    assert_fails(tw_entity_find(world, first, &entity, &err), TW_ERR_NOT_FOUND, "no entity");
    assert_fails(tw_entity_find(world, 0, &entity, &err), TW_ERR_NOT_FOUND, "no entity");
    tw_world_destroy(world);
}

TEST(test_avatar_inputs_apply_on_their_tick_and_buy_no_speed) {
    tw_world *world = open_world((tw_rect){0, 0, 64, 8});
    tw_avatar *avatar = avatar_at(world, (tw_point){1000, 1000});
    steer(world, avatar, 3, east);
    steer(world, avatar, 5, (tw_point){0});
    test_steps(world, 8);
    assert_point(position_of(world, avatar), 1000 + 2 * TEST_SPEED, 1000);

    for (int i = 0; i < 1000; i++) steer(world, avatar, 1, west); /* Late, and many. */
    assert_int_equal(avatar->inputs.count, 1);
    test_steps(world, 1);
    assert_point(position_of(world, avatar), 1000 + TEST_SPEED, 1000);

    for (uint64_t tick = 0; tick < 1000; tick++) steer(world, avatar, tick, east);
    assert_int_equal(avatar->inputs.count, world->config.input_lead_ticks);
    tw_world_destroy(world);
}

TEST(test_avatar_teleport_voids_older_inputs) {
    tw_world *world = test_world(test_drawn_map("....#\n.....\n"), test_world_config());
    tw_avatar *avatar = avatar_at(world, test_centre(0, 0));
    tw_input in_flight = {.epoch = avatar->epoch, .heading = east};
    steer(world, avatar, 2, east);
    assert_fails(
        tw_entity_teleport(world, tw_avatar_entity(world, avatar), test_centre(4, 0), &err),
        TW_ERR_BLOCKED, "4.5,0.5 would overlap a wall");
    assert_fails(
        tw_entity_teleport(world, tw_avatar_entity(world, avatar), test_centre(-9, 0), &err),
        TW_ERR_BLOCKED, "off the map");
    assert_ok(tw_entity_teleport(world, tw_avatar_entity(world, avatar), test_centre(1, 1), &err));
    tw_avatar_input(world, avatar, in_flight);
    test_steps(world, 5);
    assert_point(position_of(world, avatar), 384, 384);
    tw_world_destroy(world);
}

/* After a recording has forked, each page that is written to is copied. */
TEST(test_avatar_with_nothing_new_is_not_written_to) {
    size_t page_bytes = (size_t)getpagesize();
    for (int commander = 0; commander < 2; commander++) {
        tw_world *world = open_world((tw_rect){0, 0, 8, 8});
        tw_entity_def def = {.position = test_centre(1, 1),
                             .size = {TEST_BODY, TEST_BODY},
                             .owner = 1,
                             .withdrawn = commander};
        tw_entity *entity;
        assert_ok(tw_entity_spawn(world, &def, &entity, &err));
        tw_avatar *avatar = tw_allocated(aligned_alloc(page_bytes, page_bytes));
        tw_avatar_attach(world, entity, avatar, (tw_seat){0, 1});
        test_steps(world, 5);
        assert_int_equal(mprotect(avatar, page_bytes, PROT_READ), 0);
        test_steps(world, 50);
        assert_int_equal(mprotect(avatar, page_bytes, PROT_READ | PROT_WRITE), 0);
        tw_world_destroy(world);
    }
}

TEST(test_edit_blocks_on_the_next_tick_and_moves_bodies_out) {
    tw_world *world = open_world((tw_rect){0, 0, 16, 4});
    tw_avatar *avatar =
        avatar_at(world, (tw_point){8 * 256 - 96, 384}); /* Touching the next chunk. */
    tw_entity_id straddler = spawn_at(world, (tw_point){8 * 256 - 10, 640});
    test_steps(world, 1);
    steer(world, avatar, 0, east);
    assert_ok(tw_edit_fill(world, WALL_LAYER, (tw_rect){8, 0, 9, 4}, WALL_GID, &err));
    test_steps(world, 1);
    assert_point(position_of(world, avatar), 8 * 256 - 96, 384);
    assert_point(find(world, straddler)->body.position, 8 * 256 - 96, 640);

    assert_fails(tw_edit_fill(world, WALL_LAYER, (tw_rect){8, 0, 17, 4}, 0, &err), TW_ERR_ARGUMENT,
                 "off map");
    assert_fails(tw_edit_fill(world, WALL_LAYER, (tw_rect){8, 0, 9, 1}, TEST_GID_LIMIT, &err),
                 TW_ERR_ARGUMENT, "no tileset");
    assert_ok(tw_edit_fill(world, WALL_LAYER, (tw_rect){8, 1, 9, 2}, 0, &err));
    test_steps(world, 1);
    assert_point(position_of(world, avatar), 8 * 256 - 96 + TEST_SPEED, 384);
    tw_world_destroy(world);
}

TEST(test_edit_that_leaves_no_room_holds_bodies_until_there_is_some) {
    tw_world *world = open_world((tw_rect){0, 0, 8, 8});
    tw_avatar *avatar = avatar_at(world, test_centre(1, 1));
    steer(world, avatar, 0, east);
    assert_ok(tw_edit_fill(world, WALL_LAYER, world->map->cells, WALL_GID, &err));
    test_steps(world, 3);
    assert_point(position_of(world, avatar), 384, 384);
    assert_ok(tw_edit_fill(world, WALL_LAYER, (tw_rect){6, 6, 7, 7}, 0, &err));
    test_steps(world, 1);
    assert_point(tw_grid_cell_at(&world->map->grid, position_of(world, avatar)), 6, 6);
    tw_world_destroy(world);
}

TEST(test_edit_that_buries_a_crowd_frees_it_over_several_ticks_onto_cells) {
    tw_world_config config = test_world_config();
    config.physics = test_physics(TW_GAIT_CELLS);
    tw_world *world =
        test_world(test_random_map((tw_rect){0, 0, 101, 1}, 0, &(tw_random){1}), config);
    tw_entity_id first = spawn_at(world, test_centre(0, 0)), last = first;
    for (int i = 0; i < 520; i++) last = spawn_at(world, test_centre(0, 0));
    assert_ok(tw_edit_fill(world, WALL_LAYER, (tw_rect){0, 0, 100, 1}, WALL_GID, &err));
    test_steps(world, 1);
    assert_point(find(world, first)->body.position, 100 * 256 + 128, 128);
    assert_point(find(world, last)->body.position, 128, 128);
    test_steps(world, 1);
    assert_point(find(world, last)->body.position, 100 * 256 + 128, 128);
    tw_world_destroy(world);
}

TEST(test_edit_under_a_resting_body_lets_it_fall) {
    tw_world_config config = test_world_config();
    config.physics = test_physics(TW_GAIT_SIDE);
    tw_world *world = test_world(test_drawn_map(".\n#\n.\n"), config);
    tw_entity_id id = spawn_at(world, test_centre(0, 0));
    test_steps(world, 9);
    assert_int_equal(world->awake.count, 0);
    assert_ok(tw_edit_fill(world, WALL_LAYER, world->map->cells, 0, &err));
    test_steps(world, 9);
    assert_point(find(world, id)->body.position, 128, 3 * 256 - 96);
    tw_world_destroy(world);
}

/* Whether a chunk is within the view radius of some point within `slack` of `position`. */
static bool slow_in_view(const tw_world_config *config, tw_point chunk, tw_point position,
                         int32_t slack) {
    int32_t side = config->chunk_size * TW_BLOCK_UNITS, radius = config->view_radius;
    return position.x + slack >= (chunk.x - radius) * side &&
           position.x - slack < (chunk.x + radius + 1) * side &&
           position.y + slack >= (chunk.y - radius) * side &&
           position.y - slack < (chunk.y + radius + 1) * side;
}

TEST(test_interest_agrees_with_brute_force) {
    for (uint64_t seed = 1; seed <= 24; seed++) {
        tw_random random = {seed};
        tw_world_config config = test_world_config();
        config.chunk_size = tw_random_between(&random, 5, 10);
        config.view_radius = (int32_t)(seed % 3);
        tw_world *world =
            test_world(test_random_map((tw_rect){-30, -21, 25, 33}, 3, &random), config);
        tw_avatar *avatar = test_avatar(world, 0, 1);
        tw_point held[TW_VIEW_MAX_RADIUS * 16] = {0}; /* By number, from the swaps alone. */
        bool holds[TW_COUNT(held)] = {0};
        for (int tick = 0; tick < 600; tick++) {
            tw_error blocked;
            if (tick % 15 == 0) steer(world, avatar, 0, test_random_heading(&random));
            bool teleported = tick % 97 == 0;
            if (teleported)
                tw_entity_teleport(world, tw_avatar_entity(world, avatar),
                                   test_centre(tw_random_between(&random, -30, 25),
                                               tw_random_between(&random, -21, 33)),
                                   &blocked);
            tw_world_step(world);
            tw_point at = position_of(world, avatar);
            TW_EACH (swap, &world->changes.swaps) {
                require(holds[swap->number] == !swap->channel, "seed %d: a swap out of turn",
                        (int)seed);
                require(swap->channel || teleported ||
                            !slow_in_view(&config, held[swap->number], at, config.view_margin),
                        "seed %d: let go within the margin", (int)seed);
                holds[swap->number] = swap->channel != NULL;
                if (swap->channel) held[swap->number] = swap->channel->chunk->at;
            }
            for (uint32_t i = 0; i < tw_rect_area(world->chunk_bounds); i++) {
                tw_point chunk = tw_rect_cell(world->chunk_bounds, i);
                uint32_t number = tw_channel_number(world, chunk, TW_EVERYONE);
                bool has = holds[number] && tw_point_equal(held[number], chunk);
                require(has ? slow_in_view(&config, chunk, at, config.view_margin)
                            : !slow_in_view(&config, chunk, at, 0),
                        "seed %d, tick %d: chunk %d,%d", (int)seed, tick, chunk.x, chunk.y);
            }
            tw_world_forget_changes(world);
        }
        tw_world_destroy(world);
    }
}

TEST(test_interest_does_not_reload_for_pacing_on_a_border) {
    tw_world *world = open_world((tw_rect){0, 0, 64, 64});
    tw_avatar *avatar = avatar_at(world, (tw_point){32 * 256 - 5 * TEST_SPEED, 28 * 256});
    test_steps(world, 1);
    size_t swaps = 0;
    for (int tick = 0; tick < 200; tick++) {
        steer(world, avatar, 0, tick / 10 % 2 ? west : east);
        tw_world_step(world);
        swaps += world->changes.swaps.count;
        tw_world_forget_changes(world);
    }
    assert_int_equal(swaps, 3);
    tw_world_destroy(world);
}

TEST(test_chunks_follow_use_even_at_the_limit_of_the_coordinates) {
    enum { EDGE = TW_WORLD_UNITS / TW_TILE_UNITS };
    tw_world *world = open_world((tw_rect){EDGE - 400, -EDGE, EDGE, 24 - EDGE});
    tw_avatar *avatar = avatar_at(world, test_centre(EDGE - 400, 12 - EDGE));
    steer(world, avatar, 0, (tw_point){127, -9});
    for (int tick = 0; tick < 2000; tick++) {
        test_steps(world, 1);
        assert_in_range(world->chunks.count, 4, 24);
    }
    assert_point(position_of(world, avatar), TW_WORLD_UNITS - 96, 96 - TW_WORLD_UNITS);
    tw_avatar_destroy(world, avatar);
    test_steps(world, 100);
    assert_int_equal(world->chunks.count, 0);
    assert_int_equal(world->awake.count, 0);
    tw_world_destroy(world);
}

TEST(test_world_is_the_same_on_every_machine) {
    tw_random random = {7};
    tw_world *world =
        test_world(test_random_map((tw_rect){-20, -20, 20, 20}, 10, &random), test_world_config());
    for (uint32_t i = 0; i < 50; i++) test_avatar(world, i, 1);
    uint64_t hash = 0;
    for (int tick = 0; tick < 300; tick++) {
        tw_avatar *steered = world->avatars.items[tw_random_below(&random, 50)];
        steer(world, steered, 0,
              (tw_point){(int32_t)(tw_mix((uint64_t)tick) % 255) - 127, tick % 255 - 127});
        assert_ok(tw_edit_fill(world, OFFSET_WALL_LAYER,
                               tw_rect_at((tw_point){tick % 40 - 20, tick % 37 - 20}), WALL_GID,
                               &err));
        test_steps(world, 1);
        TW_EACH (entity, &world->entities)
            hash = tw_mix(hash ^ tw_table_key(entity->body.position.x, entity->body.position.y));
    }
    assert_int_equal(hash, 0xe2ba095f1294d78a);
    tw_world_destroy(world);
}

RUN_TESTS(cmocka_unit_test(test_entity_old_id_is_stale_after_its_index_is_reused),
          cmocka_unit_test(test_avatar_inputs_apply_on_their_tick_and_buy_no_speed),
          cmocka_unit_test(test_avatar_teleport_voids_older_inputs),
          cmocka_unit_test(test_avatar_with_nothing_new_is_not_written_to),
          cmocka_unit_test(test_edit_blocks_on_the_next_tick_and_moves_bodies_out),
          cmocka_unit_test(test_edit_that_leaves_no_room_holds_bodies_until_there_is_some),
          cmocka_unit_test(test_edit_that_buries_a_crowd_frees_it_over_several_ticks_onto_cells),
          cmocka_unit_test(test_edit_under_a_resting_body_lets_it_fall),
          cmocka_unit_test(test_interest_agrees_with_brute_force),
          cmocka_unit_test(test_interest_does_not_reload_for_pacing_on_a_border),
          cmocka_unit_test(test_chunks_follow_use_even_at_the_limit_of_the_coordinates),
          cmocka_unit_test(test_world_is_the_same_on_every_machine))
