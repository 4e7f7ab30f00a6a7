#include "support/churn.h"
#include "support/grids.h"
#include "support/test.h"
#include "world/combat/ability.h"
#include "world/fog/lookout.h"
#include "world/land/territory.h"
#include "world/march/march.h"

#include <inttypes.h>

enum { WOLVES = 1, RAVENS = 2, SEATS = 3 };

static test_stage *foggy_stage(tw_map *map, int32_t chunk_size, int32_t land_steps) {
    tw_world_config config = test_world_config();
    config.fog = true;
    config.chunk_size = chunk_size;
    config.land_sight_steps = land_steps;
    config.tick_rate = 5;
    test_stage *stage = stage_create(test_world(map, config));
    tw_guild_id id;
    assert_ok(tw_guilds_found(&stage->guilds, "Wolves", &id, &err));
    assert_ok(tw_guilds_found(&stage->guilds, "Ravens", &id, &err));
    return stage;
}

static test_stage *open_stage(void) {
    return foggy_stage(test_random_map((tw_rect){0, 0, 64, 64}, 0, &(tw_random){1}), 8, 2);
}

static tw_entity *spawn(tw_world *world, tw_point cell, tw_entity_def def) {
    def.position = tw_grid_centre(&world->map->grid, cell);
    def.size = (tw_point){16, 16};
    tw_entity *entity;
    assert_ok(tw_entity_spawn(world, &def, &entity, &err));
    return entity;
}

static test_seat *join_at(test_stage *stage, uint32_t index, tw_guild_id guild, tw_point cell) {
    test_seat *seat = stage_join(stage, index, 0);
    tw_entity_set_guild(stage->world, stage_body(seat), guild);
    assert_ok(tw_entity_teleport(stage->world, stage_body(seat),
                                 tw_grid_centre(&stage->world->map->grid, cell), &err));
    return seat;
}

TEST(test_vision_spreads_by_steps_on_every_grid) {
    tw_random random = {1};
    for (int index = 0; index < TEST_GRID_COUNT; index++) {
        tw_grid grid = test_grid(index);
        tw_rect cells = tw_rect_move((tw_rect){-70, -9, 70, 9}, (tw_point){index, index / 3});
        tw_vision spread = {0}, around = {0};
        tw_vision_reset(&spread, cells);
        tw_vision_reset(&around, cells);
        tw_point seeds[12];
        for (size_t i = 0; i < TW_COUNT(seeds); i++) {
            seeds[i] = tw_rect_cell(cells, tw_random_below(&random, (uint32_t)tw_rect_area(cells)));
            tw_vision_add_run(&spread, tw_rect_at(seeds[i]));
            tw_vision_add_around(&around, &grid, seeds[i], 1);
        }
        assert_false(tw_vision_equal(&spread, &around));
        tw_vision_spread(&spread, &grid);
        assert_true(tw_vision_equal(&spread, &around));
        for (uint32_t at = 0; at < tw_rect_area(cells); at++) {
            bool near = false;
            for (size_t i = 0; i < TW_COUNT(seeds); i++)
                near |= tw_grid_steps(&grid, seeds[i], tw_rect_cell(cells, at)) <= 1;
            assert_int_equal(tw_vision_has(&spread, tw_rect_cell(cells, at)), near);
        }
        tw_vision_clear(&spread);
        tw_vision_clear(&around);
    }
}

/* Where an entity sees from, as far as that chunk goes. */
static tw_point eye_of(const tw_world *world, const tw_entity *entity, tw_point chunk) {
    if (!entity->march) return tw_grid_cell_at(&world->map->grid, entity->body.position);
    uint64_t tick = world->tick;
    while (tick && tick % world->config.tick_rate != tw_lookout_phase(world, chunk)) tick--;
    tw_march_step step = tw_march_step_at(entity, tw_beat_of(tick));
    return step.end <= tw_beat_of(tick) ? step.to : step.from;
}

static bool should_see(const tw_world *world, tw_audience side, tw_point cell) {
    const tw_grid *grid = &world->map->grid;
    tw_point chunk = tw_chunk_at(world, tw_grid_centre(grid, cell));
    TW_EACH (entity, &world->entities)
        if (entity->sight_steps && tw_entity_side(entity) == side &&
            tw_grid_steps(grid, eye_of(world, entity, chunk), cell) <= entity->sight_steps)
            return true;
    TW_EACH_ROW_WITHIN (row, grid, cell, world->config.land_sight_steps)
        for (int32_t x = row.left; x < row.right; x++)
            if (tw_territory_owner(world, (tw_point){x, row.top}) == side) return true;
    return false;
}

/* Returns how many of the cells that it tried are seen. */
static int require_sight(test_stage *stage, const test_seat *seat, tw_random *random, int tries) {
    tw_world *world = stage->world;
    tw_audience side = tw_entity_side(stage_body(seat));
    const tw_mirror *mirror = tw_client_mirror(seat->client);
    tw_vision survey = {0};
    int count = 0;
    while (tries--) {
        tw_point cell = churn_cell(world, random),
                 chunk = tw_chunk_at(world, tw_grid_centre(&world->map->grid, cell));
        bool seen = should_see(world, side, cell);
        tw_fog_survey(world, side, chunk, &survey);
        require(tw_fog_sees(world, side, cell) == seen && tw_vision_has(&survey, cell) == seen,
                "tick %" PRIu64 ": cell %d,%d", world->tick, cell.x, cell.y);
        count += seen;
        const tw_channel *held = seat->avatar->interest.held[tw_channel_number(world, chunk, side)];
        if (!held || !tw_point_equal(held->chunk->at, chunk)) continue;
        assert_int_equal(tw_vision_has(tw_fog_vision(held), cell), seen);
        assert_int_equal(tw_mirror_sees(mirror, cell), seen);
        assert_int_equal(tw_mirror_owner(mirror, cell), seen ? tw_territory_owner(world, cell) : 0);
    }
    tw_vision_clear(&survey);
    return count;
}

static void disturb(tw_world *world, tw_random *random) {
    uint32_t choice = tw_random_below(random, 20);
    tw_guild_id guild = tw_random_below(random, 3);
    tw_point cell = churn_cell(world, random);
    tw_entity *entity =
        &world->entities.items[tw_random_below(random, (uint32_t)world->entities.count)];
    tw_error refused;
    if (choice < 3 && world->entity_count < 16) {
        spawn(world, cell,
              (tw_entity_def){.speed = 150,
                              .guild = guild,
                              .owner = tw_random_below(random, SEATS + 1),
                              .sight_steps = (int16_t)tw_random_below(random, 6)});
    } else if (choice < 5) {
        test_set_owner(world, cell, guild);
    } else if (choice == 5 && guild && tw_random_below(random, 4) == 0) {
        tw_territory_release(world, guild, NULL);
    } else if (entity->alive) {
        tw_march_order order = {cell, .speed = 1 + tw_random_below(random, 12)};
        if (choice == 6 && !entity->avatar) tw_entity_remove(world, entity);
        if (choice == 7) tw_entity_set_guild(world, entity, guild);
        if (choice == 8) tw_entity_set_status(world, entity, TW_STATUS_HIDDEN, !guild);
        if (choice == 9) tw_entity_teleport(world, entity, churn_place(world, random), &refused);
        if (choice == 10) tw_march_recall(world, entity, &refused);
        if (choice == 11) tw_march_set_speed(world, entity, order.speed, &refused);
        if (choice > 11 && choice < 16) tw_march_start(world, entity, &order, &refused);
        if (choice >= 16) tw_entity_steer(world, entity, test_random_heading(random));
    }
}

TEST(test_fog_agrees_with_brute_force_and_with_clients_on_every_grid) {
    enum { TICKS = 60, TRIES = 12 };
    int seen = 0, marching = 0;
    for (int index = 0; index < TEST_GRID_COUNT; index++) {
        print_message("grid %d\n", index);
        tw_random random = {(uint64_t)index};
        tw_map *map = test_random_map_on(test_grid(index), (tw_rect){-13, -17, 18, 15}, 0, &random);
        test_stage *stage = foggy_stage(map, 8 + index % 3 * 8, index % 4);
        for (uint32_t i = 0; i < SEATS; i++)
            stage_body(join_at(stage, i, i, churn_cell(stage->world, &random)))->sight_steps = 2;
        for (int tick = 0; tick < TICKS; tick++) {
            for (int i = 0; i < 5; i++) disturb(stage->world, &random);
            tw_avatar_request_check(stage->seats[tick % SEATS].avatar);
            stage_step(stage);
            TW_EACH (entity, &stage->world->entities) marching += entity->march != NULL;
            for (test_seat *seat = stage->seats; seat < stage->seats + SEATS; seat++)
                seen += require_sight(stage, seat, &random, TRIES);
            if (tick % 10 == 9) stage_require_mirrored(stage, &stage->seats[tick % SEATS]);
        }
        stage_destroy(stage);
    }
    int tried = TEST_GRID_COUNT * TICKS * SEATS * TRIES;
    assert_in_range(seen, tried / 20, tried / 2);
    assert_true(marching > TEST_GRID_COUNT * TICKS);
}

TEST(test_fog_keeps_the_unseen_from_blows_and_hides_who_strikes_from_it) {
    test_stage *stage = open_stage();
    tw_world *world = stage->world;
    tw_ability bolt = {.kind = TW_PROJECTILE,
                       .range = 9 * TW_TILE_UNITS,
                       .speed = 9 * TW_TILE_UNITS,
                       .hits = TW_HITS_ENEMY,
                       .max_targets = 1,
                       .damage = 10};
    churn_define(world, TW_ABILITIES, "bolt", &bolt, sizeof bolt);
    world->strangers = TW_ENEMY;
    tw_combat_traits traits = {.health = 50, .abilities = {tw_name_of("bolt")}, .ability_count = 1};
    test_seat *wolf = join_at(stage, 0, WOLVES, (tw_point){10, 10}),
              *raven = join_at(stage, 1, RAVENS, (tw_point){14, 10});
    tw_entity *archer = stage_body(wolf), *victim = stage_body(raven);
    archer->sight_steps = 4;
    victim->sight_steps = 3;
    tw_combat_attach(world, archer, &traits);
    tw_combat_attach(world, victim, &traits);
    for (int i = 0; i < 3; i++) stage_step(stage);

    tw_action shot = {tw_name_of("bolt"), archer->id, archer->body.position};
    assert_int_equal(tw_combat_act(world, victim, &shot).outcome, TW_NO_TARGET);
    shot.target = 0;
    assert_int_equal(tw_combat_act(world, victim, &shot).outcome, TW_DONE);
    stage_step(stage);
    assert_int_equal(archer->health, 50);

    raven->heard.count = 0;
    shot.target = victim->id;
    assert_int_equal(tw_combat_act(world, archer, &shot).outcome, TW_DONE);
    tw_post_custom(world, (tw_recipients){.near = archer}, "taunt", NULL);
    stage_step(stage);
    assert_int_equal(victim->health, 40);
    stage_require_heard(raven, "impact 0 by 0 at 3615,2688\n");
    stage_destroy(stage);
}

TEST(test_fog_leaves_the_public_on_the_common_channel) {
    test_stage *stage = open_stage();
    tw_world *world = stage->world;
    tw_point cell = {3, 3};
    tw_entity *shrine = spawn(world, cell, (tw_entity_def){.is_public = true});
    assert_true(tw_fog_sees_entity(world, TW_EVERYONE, shrine));
    tw_entity *scout = spawn(world, cell, (tw_entity_def){.guild = WOLVES, .sight_steps = 3});
    assert_false(tw_fog_sees_entity(world, TW_EVERYONE, scout));
    assert_false(tw_fog_sees(world, TW_EVERYONE, cell));
    stage_step(stage);
    assert_int_equal(scout->chunk->common.entity_count, 1);
    stage_destroy(stage);
}

TEST(test_ids_under_fog_are_never_used_twice) {
    test_stage *stage = open_stage();
    tw_table used = {0};
    for (int i = 0; i < 300; i++) {
        tw_entity *twin = spawn(stage->world, (tw_point){3, 3}, (tw_entity_def){.guild = WOLVES});
        assert_null(tw_table_get(&used, twin->id));
        tw_table_put_number(&used, twin->id, 1);
        tw_entity_remove(stage->world, twin);
        if (i % 7 == 0) stage_step(stage);
    }
    assert_int_equal(stage->world->born.count, 2); /* This tick, and its one kind of birth. */
    tw_table_clear(&used);
    stage_destroy(stage);
}

RUN_TESTS(cmocka_unit_test(test_vision_spreads_by_steps_on_every_grid),
          cmocka_unit_test(test_fog_agrees_with_brute_force_and_with_clients_on_every_grid),
          cmocka_unit_test(test_fog_keeps_the_unseen_from_blows_and_hides_who_strikes_from_it),
          cmocka_unit_test(test_fog_leaves_the_public_on_the_common_channel),
          cmocka_unit_test(test_ids_under_fog_are_never_used_twice))
