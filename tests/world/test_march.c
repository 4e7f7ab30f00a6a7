#include "support/armies.h"
#include "support/grids.h"
#include "support/test.h"
#include "world/archive.h"
#include "world/edit.h"
#include "world/land/building.h"
#include "world/march/state.h"

#include <inttypes.h>

enum { RATE = 20, TILE = TW_TILE_UNITS };

/* Two ways round a block, through cells 4,0 and 4,4. */
static const char ring[] = ".........\n"
                           ".#######.\n"
                           ".#######.\n"
                           ".#######.\n"
                           ".........\n";

typedef struct {
    tw_world *world;
    tw_guilds guilds;
    char told[1024]; /* A line for each `march_end`. */
} field;

static bool hear(void *context, const tw_happening *happening) {
    field *it = context;
    size_t length = strlen(it->told);
    snprintf(it->told + length, sizeof it->told - length, "%" PRIu64 " %s %d,%d %s\n",
             happening->entity, happening->name,
             (int)json_integer_value(json_object_get(happening->more, "x")),
             (int)json_integer_value(json_object_get(happening->more, "y")),
             json_string_value(json_object_get(happening->more, "purpose")));
    return true;
}

static tw_world *world_for(field *it, tw_map *map, tw_world_config config) {
    tw_world *world = test_world(map, config);
    world->guilds = &it->guilds;
    world->hooks.referee = (tw_referee){1U << TW_ON_MARCH_END, it, .tell = hear};
    return world;
}

static field *field_on(tw_map *map) {
    field *it = tw_alloc(1, sizeof *it);
    test_found_guilds(&it->guilds);
    it->world = world_for(it, map, test_world_config());
    return it;
}

static void leave(field *it) {
    tw_world_destroy(it->world);
    tw_guilds_clear(&it->guilds);
    free(it);
}

static tw_entity *get(const field *it, tw_entity_id id) {
    tw_entity *entity = tw_entity_get(it->world, id);
    require(entity, "there is no entity %" PRIu64, id);
    return entity;
}

static void send(field *it, tw_entity_id id, int32_t x, int32_t y) {
    assert_ok(tw_march_start(it->world, get(it, id), &(tw_march_order){{x, y}, 0, "go", 1}, &err));
}

static tw_entity_id send_new(field *it, tw_point from, int32_t x, int32_t y) {
    tw_entity_id id = test_army(it->world, from, 1);
    send(it, id, x, y);
    return id;
}

static void require_told(field *it, int ticks, const char *lines) {
    test_steps(it->world, ticks);
    assert_string_equal(it->told, lines);
    it->told[0] = '\0';
}

static void wall(field *it, int32_t x, int32_t y, uint32_t gid) {
    assert_ok(tw_edit_fill(it->world, WALL_LAYER, tw_rect_at((tw_point){x, y}), gid, &err));
}

static tw_point place_of(const field *it, tw_entity_id id) {
    return tw_march_position(it->world, get(it, id));
}

TEST(test_march_costs_no_step_and_ends_on_time) {
    field *it = field_on(test_drawn_map(ring));
    tw_entity_id id = send_new(it, (tw_point){0, 0}, 8, 0);
    require_told(it, RATE * 5 / 2, "");
    assert_point(place_of(it, id), 3 * TILE, TILE / 2);
    assert_int_equal(it->world->awake.count, 0);
    assert_null(get(it, id)->channel);
    assert_int_equal(tw_march_extent_of(it->world, get(it, id)).steps, 6);
    require_told(it, 8 * RATE - RATE * 5 / 2 - 1, "");
    require_told(it, 1, "1 arrived 8,0 go\n");
    assert_point(get(it, id)->body.position, 8 * TILE + TILE / 2, TILE / 2);
    assert_non_null(get(it, id)->channel);
    send(it, id, 8, 0);
    require_told(it, 1, "1 arrived 8,0 go\n");
    leave(it);
}

TEST(test_march_finishes_its_step_before_any_change) {
    field *it = field_on(test_drawn_map(ring));
    tw_entity_id id = send_new(it, (tw_point){1, 0}, 8, 0);
    test_steps(it->world, RATE / 2);
    send(it, id, 7, 0);
    assert_ok(tw_march_set_speed(it->world, get(it, id), 2, &err));
    require_told(it, RATE / 2 + RATE, "");
    assert_point(place_of(it, id), 4 * TILE + TILE / 2, TILE / 2);
    test_steps(it->world, 1);
    assert_ok(tw_march_recall(it->world, get(it, id), &err));
    require_told(it, 5 * RATE / 2 - 2, "");
    require_told(it, 1, "1 returned 1,0 go\n");

    send(it, id, 8, 0);
    test_steps(it->world, 1);
    assert_ok(tw_march_halt(it->world, get(it, id), &err));
    require_told(it, RATE - 2, "");
    require_told(it, 1, "1 halted 2,0 go\n");
    leave(it);
}

TEST(test_march_that_is_refused_changes_nothing) {
    field *it = field_on(test_drawn_map(ring));
    tw_world *world = it->world;
    tw_entity_id id = send_new(it, (tw_point){0, 0}, 2, 0),
                 pass = test_pass(world, (tw_point){8, 4}, 0, 1),
                 idle = test_army(world, (tw_point){0, 4}, 1);
    assert_fails(tw_march_start(world, get(it, id), &(tw_march_order){{4, 2}}, &err),
                 TW_ERR_BLOCKED, "no way to cell 4,2");
    assert_fails(tw_march_start(world, get(it, id), &(tw_march_order){{INT32_MAX, 0}}, &err),
                 TW_ERR_ARGUMENT, "off map");
    assert_fails(tw_march_start(world, get(it, id), &(tw_march_order){.target = 99}, &err),
                 TW_ERR_NOT_FOUND, "no entity 99");
    assert_fails(tw_march_start(world, get(it, pass), &(tw_march_order){.speed = 1}, &err),
                 TW_ERR_ARGUMENT, "it is fixed");
    assert_fails(tw_march_halt(world, get(it, idle), &err), TW_ERR_ARGUMENT, "not on the march");
    tw_entity_set_speed(world, get(it, idle), 0);
    assert_fails(tw_march_start(world, get(it, idle), &(tw_march_order){0}, &err), TW_ERR_ARGUMENT,
                 "no speed");
    require_told(it, 2 * RATE, "1 arrived 2,0 go\n");
    leave(it);
}

TEST(test_march_ends_by_death_teleport_or_removal) {
    field *it = field_on(test_drawn_map(ring));
    for (int i = 0; i < 3; i++) send_new(it, (tw_point){0, 0}, 8, 0);
    test_steps(it->world, RATE * 9 / 4);
    tw_entity_set_status(it->world, get(it, 1), TW_STATUS_DEAD, true);
    assert_ok(tw_entity_teleport(it->world, get(it, 2), test_centre(0, 4), &err));
    tw_entity_remove(it->world, get(it, 3));
    require_told(it, 9 * RATE, "1 halted 2,0 go\n");
    assert_point(get(it, 1)->body.position, 2 * TILE + 3 * TILE / 4, TILE / 2);
    assert_point(place_of(it, 2), TILE / 2, 4 * TILE + TILE / 2);
    assert_non_null(get(it, 2)->channel);
    leave(it);
}

TEST(test_march_goes_round_a_new_wall_or_stops) {
    field *it = field_on(test_drawn_map(ring));
    tw_entity_id id = send_new(it, (tw_point){3, 0}, 8, 0);
    wall(it, 4, 0, WALL_GID);
    for (int tick = 0; get(it, id)->march; tick++, test_steps(it->world, 1))
        require(tick < 22 * RATE &&
                    (place_of(it, id).x <= 3 * TILE + TILE / 2 || tick >= 10 * RATE),
                "it is in the wall, or late, on tick %d", tick);
    require_told(it, 0, "1 arrived 8,0 go\n");

    send(it, id, 0, 4);
    test_steps(it->world, 1);
    wall(it, 8, 2, WALL_GID);
    require_told(it, 3 * RATE, "1 blocked 8,1 go\n");
    leave(it);
}

TEST(test_march_crosses_only_its_own_sides_passes) {
    field *it = field_on(test_drawn_map(ring));
    tw_world *world = it->world;
    tw_entity_id north = test_pass(world, (tw_point){4, 0}, 0, 2);
    tw_entity_id id = send_new(it, (tw_point){0, 0}, 8, 0);
    assert_int_equal(tw_march_extent_of(world, get(it, id)).steps, 16);
    assert_ok(tw_march_start(world, get(it, id), &(tw_march_order){.target = north}, &err));
    require_told(it, 3 * RATE, "2 arrived 3,0 \n");

    test_pass(world, (tw_point){4, 4}, 0, 0);
    assert_fails(tw_march_start(world, get(it, id), &(tw_march_order){{8, 0}}, &err),
                 TW_ERR_BLOCKED, "no way");
    assert_ok(tw_guilds_tie(&it->guilds, 1, 2, TW_ALLY, &err));
    send(it, id, 6, 0);
    require_told(it, 3 * RATE, "2 arrived 6,0 go\n");
    send(it, id, 0, 0);
    test_steps(world, 1);
    tw_guilds_untie(&it->guilds, 1, 2);
    require_told(it, 3 * RATE, "2 blocked 5,0 go\n");

    /* One that is inside when it changes hands may go on. */
    tw_entity_set_guild(world, get(it, north), 1);
    send(it, id, 0, 0);
    test_steps(world, 1);
    tw_entity_set_guild(world, get(it, north), 3);
    require_told(it, 5 * RATE, "2 arrived 0,0 go\n");
    leave(it);
}

TEST(test_march_never_comes_back_to_a_pass_that_it_has_left) {
    field *it = field_on(test_drawn_map("#.....#\n"
                                        "##...##\n"
                                        "##...##\n"
                                        "##...##\n"));
    tw_entity_id id = test_army(it->world, (tw_point){2, 1}, 1);
    assert_true(test_pass(it->world, (tw_point){3, 2}, 1, 0));
    assert_ok(tw_edit_fill(it->world, WALL_LAYER, (tw_rect){3, 1, 4, 3}, WALL_GID, &err));
    send(it, id, 4, 1);
    assert_int_equal(tw_march_extent_of(it->world, get(it, id)).steps, 6); /* Not 4, by the top. */
    assert_ok(tw_edit_fill(it->world, WALL_LAYER, (tw_rect){3, 3, 4, 4}, WALL_GID, &err));
    assert_fails(tw_march_start(it->world, get(it, id), &(tw_march_order){{4, 1}}, &err),
                 TW_ERR_BLOCKED, "no way");
    leave(it);
}

TEST(test_march_stops_beside_a_target_in_a_wall) {
    field *it = field_on(test_drawn_map(ring));
    tw_entity *tower;
    assert_ok(tw_entity_spawn(
        it->world, &(tw_entity_def){.position = test_centre(4, 1), .size = {8, 8}, .fixed = true},
        &tower, &err));
    tw_entity_id id = test_army(it->world, (tw_point){8, 0}, 1);
    assert_ok(tw_march_start(it->world, get(it, id), &(tw_march_order){.target = 1}, &err));
    require_told(it, RATE, "2 arrived 5,0 \n");
    leave(it);
}

TEST(test_march_longer_than_one_way_goes_on_without_a_pause) {
    enum { LENGTH = 5000 };
    field *it = field_on(test_random_map((tw_rect){0, 0, LENGTH + 1, 1}, 0, &(tw_random){1}));
    tw_entity_id id = test_army(it->world, (tw_point){0, 0}, 1);
    assert_ok(tw_march_start(it->world, get(it, id),
                             &(tw_march_order){{LENGTH, 0}, .speed = 4 * RATE}, &err));
    assert_false(tw_march_extent_of(it->world, get(it, id)).complete);
    require_told(it, LENGTH / 4 - 1, "");
    require_told(it, 1, "1 arrived 5000,0 \n");
    leave(it);
}

/* Has a new world read what the old one saves. */
static void restart(field *it, const char *rows, uint32_t rate, uint64_t tick) {
    tw_world_config config = test_world_config();
    config.tick_rate = rate;
    tw_world *old = it->world, *world = it->world = world_for(it, test_drawn_map(rows), config);
    world->tick = tick;
    for (size_t i = old->entities.count; i--;) {
        tw_entity *entity = &old->entities.items[i];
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
}

TEST(test_march_arrives_in_order_after_downtime_at_any_rate) {
    field *it = field_on(test_drawn_map(ring));
    send_new(it, (tw_point){0, 0}, 5, 0);
    send_new(it, (tw_point){0, 0}, 8, 0);
    send_new(it, (tw_point){0, 0}, 2, 0);
    test_steps(it->world, RATE);
    restart(it, ring, 50, 6 * 50);
    assert_point(place_of(it, 2), 6 * TILE + TILE / 2, TILE / 2);
    require_told(it, 1, "3 arrived 2,0 go\n1 arrived 5,0 go\n");
    require_told(it, 2 * 50 - 2, "");
    require_told(it, 1, "2 arrived 8,0 go\n");
    leave(it);
}

TEST(test_march_meets_what_closed_just_before_downtime) {
    field *it = field_on(test_drawn_map(ring));
    test_pass(it->world, (tw_point){4, 4}, 0, 2);
    tw_entity_id north = test_pass(it->world, (tw_point){4, 0}, 0, 1);
    send_new(it, (tw_point){2, 0}, 8, 0);
    test_steps(it->world, 1);
    tw_entity_set_guild(it->world, get(it, north), 2);
    restart(it, ring, RATE, 100 * RATE);
    require_told(it, 1, "3 blocked 3,0 go\n");
    leave(it);
}

TEST(test_march_outlasts_a_map_that_has_shrunk) {
    static const char small[] = ".....\n.....\n";
    for (int reloads = 0; reloads <= 1; reloads++) {
        field *it = field_on(test_drawn_map(ring));
        send_new(it, (tw_point){0, 0}, 8, 0);
        test_steps(it->world, RATE);
        if (reloads)
            test_adopt(it->world, test_world(test_drawn_map(small), test_world_config()));
        else
            restart(it, small, RATE, RATE);
        require_told(it, 3 * RATE + 1, "1 arrived 4,0 go\n");
        leave(it);
    }
}

/* Their steps take 100 seconds, so nothing that the new map has closed is near. */
TEST(test_march_slow_ones_take_long_turns_to_find_a_way_on_a_new_map) {
    enum { COUNT = 100 };
    field *it = field_on(test_drawn_map(ring));
    tw_entity_id ids[COUNT];
    for (int i = 0; i < COUNT; i++) {
        ids[i] = test_army(it->world, (tw_point){0, 0}, 1);
        assert_ok(tw_march_start(it->world, get(it, ids[i]),
                                 &(tw_march_order){{8, 0}, 0, "go", 0.01}, &err));
    }
    test_steps(it->world, 1);
    char closed[sizeof ring];
    memcpy(closed, ring, sizeof ring);
    closed[4] = '#';
    test_adopt(it->world, test_world(test_drawn_map(closed), test_world_config()));
    for (int seconds = 2; seconds <= 16; seconds += 2) {
        test_steps(it->world, 2 * RATE);
        int turned = 0;
        for (int i = 0; i < COUNT; i++)
            turned += tw_march_extent_of(it->world, get(it, ids[i])).steps > 8;
        if (seconds == 2) assert_in_range(turned, 1, COUNT / 4);
        if (seconds == 16) assert_int_equal(turned, COUNT);
    }
    leave(it);
}

/* When a march along a row takes its turn, after a change to these cells of the row. */
static uint64_t turn_after(tw_entity_id nth, int32_t from_x, int32_t to_x, tw_rect changed) {
    field *it = field_on(test_random_map((tw_rect){0, 0, 64, 1}, 0, &(tw_random){1}));
    tw_entity_id id = 0;
    while (nth--) id = test_army(it->world, (tw_point){from_x, 0}, 1);
    assert_ok(
        tw_march_start(it->world, get(it, id), &(tw_march_order){{to_x, 0}, 0, "go", 1.3}, &err));
    tw_marches_note_change(it->world, tw_rect_scale(changed, TILE));
    uint64_t turn = get(it, id)->march->turn;
    leave(it);
    return turn;
}

TEST(test_march_takes_its_turn_by_the_nearest_part_of_a_change) {
    for (tw_entity_id nth = 1; nth <= 40; nth++) {
        uint64_t turn = turn_after(nth, 0, 63, (tw_rect){0, 0, 2, 1});
        assert_int_not_equal(turn, TW_NEVER);
        assert_int_equal(turn_after(nth, 0, 63, (tw_rect){0, 0, 64, 1}), turn);
        assert_int_equal(turn_after(nth, 63, 0, (tw_rect){0, 0, 64, 1}), turn);
    }
}

static bool is_wall(const tw_world *world, tw_point cell) {
    uint32_t gid;
    tw_tiles_read(world->map->layers.items[WALL_LAYER].tiles, tw_rect_at(cell), &gid);
    return gid != 0;
}

/* Each step that began in the last tick, which changed no wall or pass. Returns how many did. */
static size_t require_open_steps(const tw_world *world, uint64_t seed) {
    size_t count = 0;
    TW_EACH (entity, &world->entities) {
        if (!entity->march) continue;
        tw_stretch way = tw_march_way(entity);
        require(tw_stretch_is_valid(&world->map->grid, &way) &&
                    tw_stretch_end(&way) > tw_beat_of(world->tick),
                "seed %" PRIu64 ": a way is not valid, or is over", seed);
        for (tw_march_step step = tw_stretch_begin(&way); tw_stretch_next(&way, &step);) {
            if (step.start < tw_beat_of(world->tick - 1) || step.start >= tw_beat_of(world->tick) ||
                tw_point_equal(step.from, step.to))
                continue;
            const tw_entity *pass = tw_pass_at(world, step.to);
            require(tw_grid_steps(&world->map->grid, step.from, step.to) == 1 &&
                        !is_wall(world, step.to) &&
                        (!pass || pass == tw_pass_at(world, step.from) ||
                         !tw_pass_bars(world, pass, entity->guild)),
                    "seed %" PRIu64 ", tick %" PRIu64 ": %" PRIu64 " steps onto %d,%d", seed,
                    world->tick, entity->id, step.to.x, step.to.y);
            count++;
        }
    }
    return count;
}

static void add_id(const tw_entity *entity, const tw_march_step *step, void *sum) {
    *(uint64_t *)sum += tw_mix(entity->id + tw_mix(step->start));
}

static void require_index(const tw_world *world, tw_random *random, uint64_t seed) {
    tw_point near = tw_grid_centre(&world->map->grid, test_any_cell(world, random));
    tw_rect chunks =
        tw_rect_grow(tw_rect_at(tw_chunk_at(world, near)), tw_random_between(random, 0, 3));
    uint64_t beat = tw_random_below(random, 2 * (uint32_t)tw_beat_of(world->tick)), got = 0,
             want = 0;
    tw_audience side = tw_random_below(random, TEST_ARMY_GUILDS + 1);
    tw_marches_visit(world, chunks, beat, side, add_id, &got);
    TW_EACH (entity, &world->entities) {
        if (!entity->march || (side && entity->guild != side)) continue;
        tw_stretch way = tw_march_way(entity);
        tw_march_step step = tw_stretch_step_at(&way, beat);
        assert_int_equal(tw_march_step_at(entity, beat).start, step.start);
        if (tw_rect_contains(chunks,
                             tw_chunk_at(world, tw_grid_centre(&world->map->grid, step.from))))
            add_id(entity, &step, &want);
    }
    require(got == want, "seed %" PRIu64 ", tick %" PRIu64 ": the index differs", seed,
            world->tick);
}

static tw_map *rough_map(uint64_t seed) {
    return test_random_map_on(test_grid((int)(seed % TEST_GRID_COUNT)), (tw_rect){-9, -7, 11, 11},
                              8, &(tw_random){seed});
}

static field *crowded_field(uint64_t seed, tw_random *random) {
    field *it = field_on(rough_map(seed));
    for (int i = 0; i < 16; i++)
        test_army(it->world, test_any_cell(it->world, random), 1 + (uint32_t)i % TEST_ARMY_GUILDS);
    return it;
}

TEST(test_march_never_takes_a_closed_step_and_always_ends) {
    size_t steps = 0;
    for (uint64_t seed = 0; seed < TEST_GRID_COUNT; seed++) {
        tw_random random = {seed};
        field *it = crowded_field(seed, &random);
        for (int tick = 0; tick < 200; tick++) {
            for (int i = 0; i < 2; i++) test_meddle(it->world, &it->guilds, &random);
            test_steps(it->world, 1);
            steps += require_open_steps(it->world, seed);
            require_index(it->world, &random, seed);
        }
        test_steps(it->world, 120 * RATE);
        TW_EACH (entity, &it->world->entities)
            require(!entity->march, "seed %" PRIu64 ": a march has not ended", seed);
        leave(it);
    }
    assert_true(steps > 10000);
}

static tw_buffer checkpoint_of(tw_world *world) {
    tw_buffer bytes = {0};
    tw_archive archive = tw_archive_writer(&bytes);
    tw_world_archive(&archive, world);
    return bytes;
}

static void play(field *it, tw_random random, int ticks) {
    for (int tick = 0; tick < ticks; tick++) {
        test_steps(it->world, 1);
        for (int i = 0; i < 3; i++) test_meddle(it->world, &it->guilds, &random);
    }
}

TEST(test_march_goes_on_alike_from_a_checkpoint) {
    for (uint64_t seed = 0; seed < TEST_GRID_COUNT; seed += 3) {
        tw_random random = {seed};
        field *first = crowded_field(seed, &random), *second = field_on(rough_map(seed));
        play(first, random, 80);
        for (tw_guild_id other = 2; other <= TEST_ARMY_GUILDS; other++)
            TW_EACH (tie, &tw_guilds_get(&first->guilds, other)->ties)
                assert_ok(tw_guilds_tie(&second->guilds, other, tie->other, tie->relation, &err));
        tw_buffer bytes = checkpoint_of(first->world);
        tw_archive archive = tw_archive_reader(tw_buffer_bytes(&bytes));
        second->world->tick = first->world->tick;
        tw_world_archive(&archive, second->world);
        require(!archive.problem, "seed %" PRIu64 ": %s", seed, archive.problem);
        tw_vec_clear(&bytes);

        play(first, (tw_random){~seed}, 60);
        play(second, (tw_random){~seed}, 60);
        tw_buffer left = checkpoint_of(first->world), right = checkpoint_of(second->world);
        require(left.count == right.count && memcmp(left.items, right.items, left.count) == 0,
                "seed %" PRIu64 ": the worlds have parted", seed);
        tw_vec_clear(&left);
        tw_vec_clear(&right);
        leave(first);
        leave(second);
    }
}

RUN_TESTS(cmocka_unit_test(test_march_costs_no_step_and_ends_on_time),
          cmocka_unit_test(test_march_finishes_its_step_before_any_change),
          cmocka_unit_test(test_march_that_is_refused_changes_nothing),
          cmocka_unit_test(test_march_ends_by_death_teleport_or_removal),
          cmocka_unit_test(test_march_goes_round_a_new_wall_or_stops),
          cmocka_unit_test(test_march_crosses_only_its_own_sides_passes),
          cmocka_unit_test(test_march_never_comes_back_to_a_pass_that_it_has_left),
          cmocka_unit_test(test_march_stops_beside_a_target_in_a_wall),
          cmocka_unit_test(test_march_longer_than_one_way_goes_on_without_a_pause),
          cmocka_unit_test(test_march_arrives_in_order_after_downtime_at_any_rate),
          cmocka_unit_test(test_march_meets_what_closed_just_before_downtime),
          cmocka_unit_test(test_march_outlasts_a_map_that_has_shrunk),
          cmocka_unit_test(test_march_slow_ones_take_long_turns_to_find_a_way_on_a_new_map),
          cmocka_unit_test(test_march_takes_its_turn_by_the_nearest_part_of_a_change),
          cmocka_unit_test(test_march_never_takes_a_closed_step_and_always_ends),
          cmocka_unit_test(test_march_goes_on_alike_from_a_checkpoint))
