#include "support/armies.h"
#include "support/grids.h"
#include "support/mazes.h"
#include "support/test.h"
#include "world/archive.h"
#include "world/edit.h"
#include "world/land/building.h"
#include "world/route_state.h"

static tw_world *world_of(tw_map *map, tw_gait gait) {
    tw_world_config config = test_world_config();
    config.physics = test_physics(gait);
    config.player_size = (tw_point){16, 16};
    return test_world(map, config);
}

static tw_entity *spawn_at(tw_world *world, tw_point position) {
    tw_entity_def def = {.position = position, .size = {TEST_BODY, TEST_BODY}, .speed = TEST_SPEED};
    tw_entity *entity;
    assert_ok(tw_entity_spawn(world, &def, &entity, &err));
    return entity;
}

static bool is_under_way(const tw_entity *entity) {
    tw_route_state state = tw_route_state_of(entity);
    return state == TW_ROUTE_WAITING || state == TW_ROUTE_WALKING;
}

/* Returns how many ticks it took. */
static int run_route(tw_world *world, const tw_entity *entity, int most_ticks) {
    int ticks = 0;
    for (; is_under_way(entity); ticks++) {
        require(ticks < most_ticks, "still under way at %d,%d", entity->body.position.x,
                entity->body.position.y);
        test_steps(world, 1);
    }
    return ticks;
}

static tw_point random_place(const tw_world *world, tw_random *random) {
    tw_point centre =
        tw_grid_centre(&world->map->grid, test_random_cell(world->map->cells, random));
    if (tw_random_below(random, 2)) return centre;
    return (tw_point){centre.x + tw_random_between(random, -100, 100),
                      centre.y + tw_random_between(random, -100, 100)};
}

/* Returns whether there was a way. */
static bool try_errand(tw_world *world, tw_entity *entity, tw_random *random) {
    tw_errand errand = {random_place(world, random),
                        tw_random_below(random, 3) ? 0 : tw_random_between(random, 1, 1000)};
    if (tw_pass_at(world, tw_grid_cell_at(&world->map->grid, errand.goal))) return false;
    tw_course course = {0};
    tw_routes_survey(world, &entity->body, 0, errand, NULL, &course);
    tw_chart chart = tw_routes_chart(world);
    if (!tw_passes_revision(world))
        tw_course_go_straight(&course, &chart, &entity->body, errand.goal, errand.within);
    bool has_way = course.outcome == TW_PATH_FOUND;
    tw_point end = course.end;
    tw_course_clear(&course);

    tw_route_start(world, entity, errand);
    run_route(world, entity, 100 + 200000 / tw_min(entity->body.speed, 200));
    tw_point at = entity->body.position;
    uint64_t left = tw_distance_squared(at, errand.goal);
    if (!has_way) return false;
    require(tw_route_state_of(entity) == TW_ROUTE_NONE,
            "gave up at %d,%d, with a size of %d and a speed of %d", at.x, at.y,
            entity->body.size.x, entity->body.speed);
    require(tw_point_equal(at, end) || left <= (uint64_t)errand.within * (uint64_t)errand.within,
            "stopped at %d,%d and not %d,%d", at.x, at.y, end.x, end.y);
    test_steps(world, 2);
    assert_point(entity->body.position, at.x, at.y);
    return true;
}

/* Returns how many errands had a way. */
static int try_maze(int seed) {
    static const int32_t sides[] = {TEST_BODY, TEST_BODY, 17, 250, 256, 400, 512};
    static const int32_t speeds[] = {1, 3, 13, 64, 64, 100, 127, 300, 1500, 12800};
    printf("seed %d\n", seed);
    tw_random random = {(uint64_t)seed};
    tw_map *map =
        test_maze(seed % 3 ? seed / 3 % TEST_GRID_COUNT : 0, (tw_rect){-9, -5, 19, 23}, &random);
    tw_world *world = world_of(map, tw_random_below(&random, 3) ? TW_GAIT_FREE : TW_GAIT_CELLS);
    world->physics.diagonals = tw_random_below(&random, 2);
    for (int i = 0; seed % 2 && i < 30; i++)
        test_pass(world, test_any_cell(world, &random), i % 2, 0);
    int32_t side = sides[tw_random_below(&random, TW_COUNT(sides))];
    int arrivals = 0;
    for (int i = 0; i < 6; i++) {
        tw_entity_def def = {.position = random_place(world, &random),
                             .size = {side, side},
                             .speed = speeds[tw_random_below(&random, TW_COUNT(speeds))]};
        tw_entity *entity;
        tw_error err;
        if (tw_entity_spawn(world, &def, &entity, &err) != TW_OK) continue;
        for (int errand = 0; errand < 3; errand++) arrivals += try_errand(world, entity, &random);
    }
    tw_world_destroy(world);
    return arrivals;
}

TEST(test_route_arrives_wherever_there_is_a_way_on_every_grid_at_every_size_and_speed) {
    /* In these a body creeps along a wall or a pass, or starts or turns where it grazes one. */
    static const int tight_seeds[] = {221, 239, 953, 1181, 2479, 3073, 3287, 3541};
    int arrivals = 0;
    for (int seed = 0; seed < 3 * TEST_GRID_COUNT; seed++) arrivals += try_maze(seed);
    assert_true(arrivals > 400);
    for (size_t i = 0; i < TW_COUNT(tight_seeds); i++) assert_true(try_maze(tight_seeds[i]) > 0);
}

static const char two_doors[] = "....#....\n"
                                ".........\n"
                                "....#....\n"
                                "....#....\n"
                                "....#....\n"
                                ".........\n";

static void set_wall(tw_world *world, int32_t x, int32_t y, uint32_t gid) {
    assert_ok(tw_edit_fill(world, WALL_LAYER, tw_rect_at((tw_point){x, y}), gid, &err));
}

TEST(test_route_follows_edits_at_once) {
    for (tw_gait gait = TW_GAIT_FREE; gait <= TW_GAIT_CELLS; gait++) {
        tw_world *world = world_of(test_drawn_map(two_doors), gait);
        tw_entity *entity = spawn_at(world, test_centre(0, 1));
        tw_route_start(world, entity, (tw_errand){test_centre(8, 1)});
        test_steps(world, 4);
        set_wall(world, 4, 1, WALL_GID);
        test_steps(world, 6);
        assert_true(entity->body.position.y > test_centre(0, 1).y);
        run_route(world, entity, 70);
        assert_point(entity->body.position, test_centre(8, 1).x, test_centre(8, 1).y);

        tw_route_start(world, entity, (tw_errand){test_centre(0, 1)});
        test_steps(world, 4);
        set_wall(world, 4, 5, WALL_GID);
        test_steps(world, 1);
        assert_int_equal(tw_route_state_of(entity), TW_ROUTE_NO_WAY);
        assert_point(entity->body.heading, 0, 0);
        tw_world_destroy(world);
    }
}

TEST(test_route_comes_within_reach_of_a_wall) {
    for (tw_gait gait = TW_GAIT_FREE; gait <= TW_GAIT_CELLS; gait++) {
        tw_world *world = world_of(test_drawn_map(two_doors), gait);
        tw_entity *entity = spawn_at(world, test_centre(0, 0));
        tw_route_start(world, entity, (tw_errand){test_centre(4, 3)});
        assert_int_equal(run_route(world, entity, 10), 1);
        assert_int_equal(tw_route_state_of(entity), TW_ROUTE_NO_WAY);
        tw_route_start(world, entity, (tw_errand){test_centre(4, 3), 300});
        run_route(world, entity, 30);
        assert_in_range(tw_distance_squared(entity->body.position, test_centre(4, 3)), 1,
                        300 * 300);
        tw_world_destroy(world);
    }
}

TEST(test_route_goes_round_mud) {
    tw_map *map = test_drawn_map(".........\n.........\n.........\n.........\n");
    test_add_costs(map);
    tw_world *world = world_of(map, TW_GAIT_FREE);
    tw_rect mud = {3, 0, 6, 3};
    assert_ok(tw_edit_fill(world, GROUND_LAYER, mud, TEST_MUD_GID, &err));
    tw_entity *entity = spawn_at(world, test_centre(0, 0));
    tw_route_start(world, entity, (tw_errand){test_centre(8, 0)});
    for (int i = 0; i < 70; i++) {
        test_steps(world, 1);
        tw_point cell = tw_grid_cell_at(&map->grid, entity->body.position);
        assert_false(tw_rect_contains((tw_rect){4, 0, 5, 3}, cell));
    }
    assert_point(entity->body.position, test_centre(8, 0).x, test_centre(8, 0).y);
    tw_world_destroy(world);
}

TEST(test_route_survives_slows_stuns_and_pushes) {
    for (tw_gait gait = TW_GAIT_FREE; gait <= TW_GAIT_CELLS; gait++) {
        tw_world *world = world_of(test_drawn_map(two_doors), gait);
        tw_entity *entity = spawn_at(world, test_centre(0, 3));
        tw_route_start(world, entity, (tw_errand){test_centre(8, 3)});
        test_steps(world, 5);
        tw_body_stun(&entity->body, 100);
        test_steps(world, 110);
        tw_body_push(&entity->body, &world->physics, (tw_point){-500, 300}, 4);
        tw_body_slow(&entity->body, 70, 50);
        run_route(world, entity, 150);
        assert_point(entity->body.position, test_centre(8, 3).x, test_centre(8, 3).y);
        tw_world_destroy(world);
    }
}

TEST(test_route_catches_a_goal_that_moves) {
    for (tw_gait gait = TW_GAIT_FREE; gait <= TW_GAIT_CELLS; gait++) {
        tw_world *world = world_of(test_drawn_map(two_doors), gait);
        tw_entity *entity = spawn_at(world, test_centre(0, 3));
        tw_point goal = test_centre(8, 0);
        int ticks = 0;
        do {
            goal.y += 20;
            tw_route_start(world, entity, (tw_errand){goal, TW_TILE_UNITS});
            test_steps(world, 1);
        } while (is_under_way(entity) && ++ticks < 60);
        assert_in_range(tw_distance_squared(entity->body.position, goal), 0, 256 * 256);
        tw_world_destroy(world);
    }
}

TEST(test_route_seldom_changes_velocity_on_a_long_run) {
    static const struct {
        tw_gait gait;
        tw_point goal;
        int most_changes;
    } runs[] = {{TW_GAIT_FREE, {199, 0}, 3},
                {TW_GAIT_FREE, {99, 99}, 4},
                {TW_GAIT_FREE, {50, 17}, 7},
                {TW_GAIT_CELLS, {199, 0}, 2}};
    for (size_t i = 0; i < TW_COUNT(runs); i++) {
        tw_world *world =
            world_of(test_random_map((tw_rect){0, 0, 200, 100}, 0, &(tw_random){1}), runs[i].gait);
        tw_entity *entity = spawn_at(world, test_centre(0, 0));
        tw_route_start(world, entity, (tw_errand){test_centre(runs[i].goal.x, runs[i].goal.y)});
        int changes = 0;
        for (tw_point step = {0}; is_under_way(entity);) {
            tw_point before = entity->body.position, last = step;
            test_steps(world, 1);
            step = tw_point_subtract(entity->body.position, before);
            changes += !tw_point_equal(step, last);
        }
        assert_in_range(changes, 2, runs[i].most_changes);
        tw_world_destroy(world);
    }
}

enum { CROWD = 40 };

/* Sends a crowd round a wall on a small budget, and notes the tick on which each sets off. */
static void time_crowd(int hidden_count, uint64_t started[CROWD]) {
    tw_world *world = world_of(test_drawn_map(two_doors), TW_GAIT_FREE);
    world->config.path_nodes_per_tick = 100;
    tw_entity_id ids[CROWD];
    for (int i = -hidden_count; i < CROWD; i++) {
        tw_entity_def def = {
            .position = test_centre(0, 3), .size = {16, 16}, .speed = 1, .hidden = i < 0};
        tw_entity *entity;
        assert_ok(tw_entity_spawn(world, &def, &entity, &err));
        tw_route_start(world, entity, (tw_errand){test_centre(8, 3)});
        if (i >= 0) ids[i] = entity->id;
    }
    for (int tick = 0; tick < CROWD; tick++) {
        /* The first keeps asking for something new, and must starve nobody. */
        tw_route_start(world, tw_entity_get(world, ids[0]),
                       (tw_errand){test_centre(8, 3), .announce = true});
        test_steps(world, 1);
        for (int i = 0; i < CROWD; i++)
            if (!started[i] && tw_route_state_of(tw_entity_get(world, ids[i])) == TW_ROUTE_WALKING)
                started[i] = world->tick;
    }
    tw_world_destroy(world);
}

TEST(test_route_requests_are_served_in_turn_and_hidden_ones_delay_nobody) {
    uint64_t alone[CROWD] = {0}, among_hidden[CROWD] = {0};
    time_crowd(0, alone);
    time_crowd(30, among_hidden);
    assert_int_equal(alone[0], 1);
    for (int i = 1; i < CROWD; i++) assert_in_range(alone[i], alone[i - 1], alone[i - 1] + 1);
    assert_true(alone[CROWD - 1] >= CROWD / 3);
    assert_memory_equal(alone, among_hidden, sizeof alone);
}

TEST(test_route_is_refused_in_side_view) {
    tw_world *world = world_of(test_drawn_map(two_doors), TW_GAIT_SIDE);
    tw_entity *entity = spawn_at(world, test_centre(0, 5));
    tw_route_start(world, entity, (tw_errand){test_centre(3, 5)});
    test_steps(world, 1);
    assert_int_equal(tw_route_state_of(entity), TW_ROUTE_NO_WAY);
    tw_world_destroy(world);
}

TEST(test_route_crosses_a_vast_map_in_stages) {
    tw_map *map = test_drawn_map(".\n");
    map->cells = (tw_rect){-100000, -100000, 100000, 100000};
    tw_world *world = world_of(map, TW_GAIT_FREE);
    tw_entity *entity = spawn_at(world, test_centre(0, 0));
    tw_entity_set_speed(world, entity, 16 * TW_TILE_UNITS);
    tw_point goal = test_centre(5000, 0);
    tw_chart chart = tw_routes_chart(world);
    tw_course first = {0};
    tw_course_plan(&first, &chart, &entity->body, goal, 0, (tw_limits){TW_ROUTE_WORK_LIMIT});
    assert_int_equal(first.outcome, TW_PATH_TOO_FAR);
    tw_course_clear(&first);
    tw_route_start(world, entity, (tw_errand){goal});
    run_route(world, entity, 400);
    assert_point(entity->body.position, goal.x, goal.y);
    tw_world_destroy(world);
}

/* A wall down column 10 of 21 x 21 cells, with a gap at the bottom and a pass in the middle. */
static tw_world *walled_world(int grid, tw_gait gait, tw_guilds *guilds, tw_entity_id *pass) {
    tw_map *map = test_random_map_on(test_grid(grid), (tw_rect){0, 0, 21, 21}, 0, &(tw_random){1});
    for (int32_t y = 0; y < 16; y++)
        if (y < 5 || y > 7)
            tw_tiles_write(map->layers.items[WALL_LAYER].tiles, (tw_rect){10, y, 12, y + 1},
                           (uint32_t[]){WALL_GID, WALL_GID});
    tw_world *world = world_of(map, gait);
    world->guilds = guilds;
    test_found_guilds(guilds);
    for (int32_t y = 5; y <= 7; y++)
        assert_true(pass[y - 5] = test_pass(world, (tw_point){10, y}, 0, 1));
    return world;
}

/* Returns the lowest row that the body came to. */
static int32_t walk_to(tw_world *world, tw_entity *entity, tw_point cell, int most_ticks) {
    const tw_grid *grid = &world->map->grid;
    int32_t lowest = 0;
    tw_route_start(world, entity, (tw_errand){tw_grid_centre(grid, cell)});
    for (int tick = 0; tick < most_ticks && is_under_way(entity); tick++) {
        test_steps(world, 1);
        lowest = tw_max(lowest, tw_grid_cell_at(grid, entity->body.position).y);
    }
    return lowest;
}

static void assert_in_cell(const tw_world *world, const tw_entity *entity, tw_point cell) {
    assert_point(tw_grid_cell_at(&world->map->grid, entity->body.position), cell.x, cell.y);
}

TEST(test_route_goes_round_a_pass_that_bars_it_and_through_one_that_does_not) {
    static const int grids[] = {0, 4, 8, 20, 21, 22, 23, 24, 27, 29};
    const tw_point west = {3, 6}, east = {18, 6};
    for (size_t i = 0; i < 2 * TW_COUNT(grids); i++) {
        printf("case %zu\n", i);
        tw_guilds guilds = {0};
        tw_entity_id passes[3];
        tw_world *world =
            walled_world(grids[i / 2], i % 2 ? TW_GAIT_CELLS : TW_GAIT_FREE, &guilds, passes);
        tw_entity *body = spawn_at(world, tw_grid_centre(&world->map->grid, west));
        assert_true(walk_to(world, body, east, 2000) >= 16);
        assert_in_cell(world, body, east);

        tw_entity_set_guild(world, body, 1);
        assert_true(walk_to(world, body, west, 2000) <= 8);
        assert_in_cell(world, body, west);

        walk_to(world, body, east, 3); /* The passes fall while it is on its way. */
        for (int p = 0; p < 3; p++) tw_entity_set_guild(world, tw_entity_get(world, passes[p]), 2);
        run_route(world, body, 2000);
        assert_in_cell(world, body, east);

        assert_ok(tw_edit_fill(world, WALL_LAYER, (tw_rect){10, 16, 12, 21}, WALL_GID, &err));
        walk_to(world, body, west, 1);
        assert_int_equal(tw_route_state_of(body), TW_ROUTE_NO_WAY);
        tw_world_destroy(world);
        tw_guilds_clear(&guilds);
    }
}

TEST(test_route_leads_away_from_a_pass_that_has_stopped_the_body) {
    const tw_point middle = {10, 20};
    for (int grid = 0; grid < TEST_GRID_COUNT; grid++) {
        tw_random random = {(uint64_t)grid};
        tw_map *map = test_random_map_on(test_grid(grid), (tw_rect){0, 0, 40, 40}, 0, &random);
        tw_world *world = world_of(map, TW_GAIT_FREE);
        assert_true(test_pass(world, middle, 1, 0));
        tw_point centre = tw_grid_centre(&map->grid, middle);
        for (int i = 0; i < 12; i++) {
            tw_point home = test_random_cell((tw_rect){5, 10, 16, 31}, &random);
            if (tw_grid_steps(&map->grid, home, middle) < 4) continue;
            tw_entity *body = spawn_at(world, tw_grid_centre(&map->grid, home));
            tw_point way = tw_point_subtract(centre, body->body.position);
            tw_entity_steer(world, body, tw_point_resize(way, TW_HEADING_FULL));
            test_steps(world, tw_point_length(way) / TEST_SPEED);
            if (i % 2) home = (tw_point){2 * middle.x - home.x, 2 * middle.y - home.y};
            walk_to(world, body, home, 2000);
            require(!body->route, "grid %d, body %d: it did not arrive", grid, i);
            assert_in_cell(world, body, home);
        }
        tw_world_destroy(world);
    }
}

enum { LARGE_SIDE = 512, THRONG = 30 };

static tw_world *large_world(void) {
    return world_of(test_random_map((tw_rect){0, 0, LARGE_SIDE, LARGE_SIDE}, 0, &(tw_random){1}),
                    TW_GAIT_CELLS);
}

/* Returns how many set off on the next tick. */
static int send_throng(tw_world *world, int32_t span) {
    tw_entity_id ids[THRONG];
    for (int32_t i = 0; i < THRONG; i++) {
        tw_entity *entity = spawn_at(world, test_centre(i, 0));
        tw_route_start(world, entity, (tw_errand){test_centre(i + span, span)});
        ids[i] = entity->id;
    }
    test_steps(world, 1);
    int walking = 0;
    for (int i = 0; i < THRONG; i++)
        walking += tw_route_state_of(tw_entity_get(world, ids[i])) == TW_ROUTE_WALKING;
    return walking;
}

TEST(test_route_long_searches_take_turns_while_the_ground_is_new) {
    tw_world *world = large_world();
    assert_int_equal(send_throng(world, 60), THRONG);
    assert_int_equal(send_throng(world, 400), 1);
    test_steps(world, 20);
    assert_int_equal(send_throng(world, 400), THRONG);
    for (uint32_t gid = WALL_GID, i = 0; i < 2; i++, gid = 0)
        assert_ok(tw_edit_fill(world, WALL_LAYER, (tw_rect){200, 200, 500, 500}, gid, &err));
    assert_in_range(send_throng(world, 400), 0, 1);
    tw_world_destroy(world);
}

static tw_buffer checkpoint_of(tw_world *world) {
    tw_buffer bytes = {0};
    tw_archive archive = tw_archive_writer(&bytes);
    tw_world_archive(&archive, world);
    return bytes;
}

TEST(test_route_takes_turns_alike_from_a_checkpoint_with_nothing_built) {
    tw_world *first = large_world(), *second = large_world();
    send_throng(first, 400);
    test_steps(first, 4);
    tw_buffer bytes = checkpoint_of(first);
    tw_archive archive = tw_archive_reader(tw_buffer_bytes(&bytes));
    second->tick = first->tick;
    tw_world_archive(&archive, second);
    require(!archive.problem, "%s", archive.problem);
    tw_vec_clear(&bytes);

    test_steps(first, 20);
    test_steps(second, 20);
    tw_buffer left = checkpoint_of(first), right = checkpoint_of(second);
    assert_int_equal(left.count, right.count);
    assert_memory_equal(left.items, right.items, left.count);
    tw_vec_clear(&left);
    tw_vec_clear(&right);
    tw_world_destroy(first);
    tw_world_destroy(second);
}

TEST(test_route_that_has_failed_meets_a_new_map_alike_from_a_checkpoint) {
    static const char rows[] = ".#.\n";
    tw_world *worlds[] = {world_of(test_drawn_map(rows), TW_GAIT_FREE),
                          world_of(test_drawn_map(rows), TW_GAIT_FREE)};
    tw_entity *entity = spawn_at(worlds[0], test_centre(0, 0));
    tw_route_start(worlds[0], entity, (tw_errand){test_centre(2, 0)});
    test_steps(worlds[0], 3);
    assert_int_equal(tw_route_state_of(entity), TW_ROUTE_NO_WAY);
    tw_buffer bytes = checkpoint_of(worlds[0]), after[2];
    tw_archive archive = tw_archive_reader(tw_buffer_bytes(&bytes));
    worlds[1]->tick = worlds[0]->tick;
    tw_world_archive(&archive, worlds[1]);
    require(!archive.problem, "%s", archive.problem);
    tw_vec_clear(&bytes);
    for (size_t i = 0; i < TW_COUNT(worlds); i++) {
        test_adopt(worlds[i], world_of(test_drawn_map(rows), TW_GAIT_FREE));
        after[i] = checkpoint_of(worlds[i]);
        tw_world_destroy(worlds[i]);
    }
    assert_int_equal(after[0].count, after[1].count);
    assert_memory_equal(after[0].items, after[1].items, after[0].count);
    tw_vec_clear(&after[0]);
    tw_vec_clear(&after[1]);
}

TEST(test_route_builds_nothing_ahead_in_an_instance) {
    for (int is_instance = 0; is_instance <= 1; is_instance++) {
        tw_world *world = large_world();
        world->config.is_instance = is_instance;
        test_steps(world, 2);
        assert_int_equal(world->routes && world->routes->finder, !is_instance);
        tw_routes_prepare(world); /* As a server does with each that it has restored. */
        assert_int_equal(world->routes && world->routes->finder, !is_instance);
        assert_int_equal(world->marches != NULL, !is_instance);
        tw_world_destroy(world);
    }
}

TEST(test_route_takes_a_long_search_in_rounds_and_finds_the_same_way) {
    tw_map *map = test_random_map((tw_rect){0, 0, 1000, 1000}, 5, &(tw_random){1});
    tw_world *world = world_of(map, TW_GAIT_FREE);
    tw_point goal = test_centre(990, 990);
    for (int32_t at = 10; at <= 990; at += 980)
        assert_ok(tw_edit_fill(world, WALL_LAYER, tw_rect_at((tw_point){at, at}), 0, &err));
    tw_entity *entity = spawn_at(world, test_centre(10, 10));
    tw_course at_once = {0}, in_rounds = {0};
    uint32_t work =
        tw_routes_survey(world, &entity->body, 0, (tw_errand){goal}, NULL, &at_once).work;
    uint32_t rounds = 1, waits = 0;
    /* A call that was given up leaves nothing to the next. */
    assert_false(
        tw_routes_survey(world, &entity->body, 0, (tw_errand){goal}, &rounds, &in_rounds).done);
    test_steps(world, (int)world->config.tick_rate + 1);
    while (!tw_routes_survey(world, &entity->body, 0, (tw_errand){goal}, &rounds, &in_rounds).done)
        rounds++;
    assert_in_range(rounds, 2, work / TW_FINDER_ROUND_WORK + 1);
    assert_int_equal(in_rounds.outcome, TW_PATH_FOUND);
    assert_int_equal(in_rounds.length, at_once.length);

    tw_route_start(world, entity, (tw_errand){goal});
    for (; waits < 20 && tw_route_state_of(entity) == TW_ROUTE_WAITING; waits++)
        test_steps(world, 1);
    assert_int_equal(waits, rounds);
    assert_int_equal(tw_route_state_of(entity), TW_ROUTE_WALKING);
    tw_course_clear(&at_once);
    tw_course_clear(&in_rounds);
    tw_world_destroy(world);
}

RUN_TESTS(cmocka_unit_test(
              test_route_arrives_wherever_there_is_a_way_on_every_grid_at_every_size_and_speed),
          cmocka_unit_test(test_route_follows_edits_at_once),
          cmocka_unit_test(test_route_comes_within_reach_of_a_wall),
          cmocka_unit_test(test_route_goes_round_mud),
          cmocka_unit_test(test_route_goes_round_a_pass_that_bars_it_and_through_one_that_does_not),
          cmocka_unit_test(test_route_leads_away_from_a_pass_that_has_stopped_the_body),
          cmocka_unit_test(test_route_long_searches_take_turns_while_the_ground_is_new),
          cmocka_unit_test(test_route_takes_turns_alike_from_a_checkpoint_with_nothing_built),
          cmocka_unit_test(test_route_that_has_failed_meets_a_new_map_alike_from_a_checkpoint),
          cmocka_unit_test(test_route_builds_nothing_ahead_in_an_instance),
          cmocka_unit_test(test_route_takes_a_long_search_in_rounds_and_finds_the_same_way),
          cmocka_unit_test(test_route_survives_slows_stuns_and_pushes),
          cmocka_unit_test(test_route_catches_a_goal_that_moves),
          cmocka_unit_test(test_route_seldom_changes_velocity_on_a_long_run),
          cmocka_unit_test(test_route_requests_are_served_in_turn_and_hidden_ones_delay_nobody),
          cmocka_unit_test(test_route_is_refused_in_side_view),
          cmocka_unit_test(test_route_crosses_a_vast_map_in_stages))
