/* Routes that start in a pass, which is open to a body only until it leaves. */
#include "support/armies.h"
#include "support/grids.h"
#include "support/mazes.h"
#include "support/test.h"
#include "world/edit.h"
#include "world/land/building.h"
#include "world/route.h"

enum { SIDE = 12, CELLS = SIDE * SIDE, MOST_TICKS = 20000 };

static tw_world *world_of(tw_map *map, tw_gait gait) {
    tw_world_config config = test_world_config();
    config.physics = test_physics(gait);
    config.player_size = (tw_point){16, 16};
    return test_world(map, config);
}

/* NULL if it does not fit. */
static tw_entity *spawn(tw_world *world, tw_point position, int32_t side, int32_t speed) {
    tw_entity_def def = {.position = position, .size = {side, side}, .speed = speed};
    tw_entity *entity;
    tw_error err;
    return tw_entity_spawn(world, &def, &entity, &err) == TW_OK ? entity : NULL;
}

/* Removes the body afterwards. */
static bool arrives(tw_world *world, tw_entity *body, tw_point goal) {
    tw_route_start(world, body, (tw_errand){goal});
    for (int tick = 0; body->route && tw_route_state_of(body) != TW_ROUTE_NO_WAY; tick++) {
        require(tick < MOST_TICKS, "it is still under way");
        test_steps(world, 1);
    }
    bool arrived = !body->route && tw_point_equal(body->body.position, goal);
    tw_entity_remove(world, body);
    return arrived;
}

/* Walls go up within the passes too. Gives a cell of the first pass. */
static tw_world *maze_of_passes(int seed, tw_gait gait, tw_point *inside) {
    tw_random random = {(uint64_t)seed};
    tw_grid grid = test_grid(seed % 3 ? seed / 3 % TEST_GRID_COUNT : 0);
    tw_world *world =
        world_of(test_random_map_on(grid, (tw_rect){0, 0, SIDE, SIDE}, 0, &random), gait);
    tw_entity_id first = 0;
    while (!first) first = test_pass(world, test_any_cell(world, &random), 1 + seed % 2, 0);
    size_t count;
    const tw_point *cells = tw_building_cells(tw_entity_get(world, first), &count);
    *inside = cells[tw_random_below(&random, (uint32_t)count)];
    for (int i = 0; i < 4; i++) test_pass(world, test_any_cell(world, &random), i % 2, 0);
    for (int i = 0; i < CELLS / 4; i++)
        assert_ok(tw_edit_fill(world, WALL_LAYER, tw_rect_at(test_any_cell(world, &random)),
                               WALL_GID, &err));
    return world;
}

/* Whether a body that is steered from one cell to the next gets there. */
static bool can_step(tw_world *world, int32_t side, tw_point from, tw_point to) {
    from = tw_grid_centre(&world->map->grid, from);
    to = tw_grid_centre(&world->map->grid, to);
    tw_entity *body = spawn(world, from, side, TW_BIT_UNITS);
    if (!body) return false;
    tw_entity_steer(world, body, tw_point_resize(tw_point_subtract(to, from), TW_HEADING_FULL));
    test_steps(world, 1);
    tw_entity_steer(world, body, (tw_point){0});
    while (!tw_point_is_zero(body->body.leg)) test_steps(world, 1);
    bool stepped = tw_point_equal(body->body.position, to);
    tw_entity_remove(world, body);
    return stepped;
}

/* Lists the cells that a body can come to with no route to guide it, and returns their number. */
static size_t explore(int seed, int32_t side, tw_point reached[CELLS]) {
    tw_world *world = maze_of_passes(seed, TW_GAIT_CELLS, reached);
    tw_rect cells = world->map->cells;
    bool seen[CELLS] = {0};
    seen[tw_rect_index(cells, reached[0])] = true;
    size_t count = 1;
    for (size_t done = 0; done < count; done++) {
        tw_point next[TW_GRID_MAX_NEIGHBOURS];
        for (int i = tw_grid_neighbours(&world->map->grid, reached[done], next); i--;) {
            if (!tw_rect_contains(cells, next[i]) || seen[tw_rect_index(cells, next[i])] ||
                !can_step(world, side, reached[done], next[i]))
                continue;
            seen[tw_rect_index(cells, next[i])] = true;
            reached[count++] = next[i];
        }
    }
    tw_world_destroy(world);
    return count;
}

static bool finds_way(tw_world *world, const tw_entity *body, tw_point goal) {
    tw_course course = {0};
    tw_routes_survey(world, &body->body, 0, (tw_errand){goal}, NULL, &course);
    bool found = course.outcome == TW_PATH_FOUND;
    tw_course_clear(&course);
    return found;
}

/* Returns how many errands arrived. */
static int try_maze(int seed) {
    static const int32_t sides[] = {17, 64, TEST_BODY}, speeds[] = {13, 64, 100, 300, 1500};
    tw_random random = {(uint64_t)seed};
    int32_t side = sides[tw_random_below(&random, TW_COUNT(sides))];
    tw_point reached[CELLS], start;
    size_t count = explore(seed, side, reached);
    int arrivals = 0;
    for (tw_gait gait = TW_GAIT_FREE; count > 1 && gait <= TW_GAIT_CELLS; gait++) {
        tw_world *world = maze_of_passes(seed, gait, &start);
        const tw_grid *grid = &world->map->grid;
        /* Such a body can be steered nearer to a pass than any path goes. */
        bool is_tight = grid->orientation == TW_HEXAGONAL && side == TEST_BODY;
        for (int i = 0; i < 6; i++) {
            tw_point goal =
                tw_grid_centre(grid, reached[tw_random_below(&random, (uint32_t)count)]);
            int32_t speed = speeds[tw_random_below(&random, TW_COUNT(speeds))];
            tw_entity *body = spawn(world, tw_grid_centre(grid, start), side, speed);
            bool found = finds_way(world, body, goal), arrived = arrives(world, body, goal);
            require(found ? arrived : is_tight, "seed %d, gait %d, errand %d: found %d", seed, gait,
                    i, found);
            arrivals += arrived;
        }
        tw_world_destroy(world);
    }
    return arrivals;
}

TEST(test_detour_leads_from_a_pass_to_wherever_a_body_can_be_steered) {
    static const int tapering_seeds[] = {2864, 6103, 6343}; /* A shortcut grazes a sharp corner. */
    int arrivals = 0;
    for (int seed = 0; seed < 6 * TEST_GRID_COUNT; seed++) arrivals += try_maze(seed);
    assert_true(arrivals > 2000);
    for (size_t i = 0; i < TW_COUNT(tapering_seeds); i++)
        assert_true(try_maze(tapering_seeds[i]) > 0);
}

/* The pass is the nine cells around 3,2. The shortest way from 2,1 to 4,1 leaves it at the top. */
static tw_world *forked_world(tw_gait gait) {
    tw_world *world = world_of(test_drawn_map("#.....#\n"
                                              "##...##\n"
                                              "##...##\n"
                                              "#.....#\n"),
                               gait);
    assert_true(test_pass(world, (tw_point){3, 2}, 1, 0));
    assert_ok(tw_edit_fill(world, WALL_LAYER, (tw_rect){3, 1, 4, 3}, WALL_GID, &err));
    return world;
}

TEST(test_detour_keeps_to_the_pass_that_holds_both_of_its_ends) {
    for (tw_gait gait = TW_GAIT_FREE; gait <= TW_GAIT_CELLS; gait++) {
        tw_world *world = forked_world(gait);
        assert_true(arrives(world, spawn(world, test_centre(2, 1), 64, 64), test_centre(4, 1)));
        tw_world_destroy(world);
    }
}

TEST(test_detour_crosses_a_pass_that_the_body_only_touches) {
    tw_world *world = forked_world(TW_GAIT_FREE);
    for (int32_t overlap = 0; overlap <= 1; overlap++) {
        tw_point edge = {2 * TW_TILE_UNITS - 32 + overlap, test_centre(1, 3).y};
        assert_int_equal(arrives(world, spawn(world, edge, 64, 64), test_centre(5, 0)), overlap);
    }
    tw_world_destroy(world);
}

/* Where a course for such a body would end, or its start if there is no way. */
static tw_point end_of_course(tw_world *world, tw_point from, tw_point goal) {
    tw_course course = {0};
    tw_routes_survey(world, &(tw_body){.position = from, .size = {64, 64}}, 0, (tw_errand){goal},
                     NULL, &course);
    tw_point end = course.outcome == TW_PATH_FOUND ? course.end : from;
    tw_course_clear(&course);
    return end;
}

static tw_world *open_world(tw_point middle) {
    return world_of(test_random_map(tw_rect_grow(tw_rect_at(middle), 3), 0, &(tw_random){1}),
                    TW_GAIT_FREE);
}

static tw_point any_position(const tw_world *world, tw_random *random) {
    return test_random_cell(tw_grid_extent(&world->map->grid, world->map->cells), random);
}

/* Walls that are out of line with the cells leave room for a goal where its cell's centre has none.
 */
TEST(test_detour_is_not_hindered_by_a_pass_that_holds_the_whole_way) {
    tw_point middle = {8, 8}, from = test_centre(8, 8);
    int reached = 0;
    for (int seed = 0; seed < 8; seed++) {
        tw_random random = {(uint64_t)seed};
        tw_world *plain = open_world(middle), *held = open_world(middle);
        assert_true(test_pass(held, middle, 3, 0));
        for (int i = 0; i < 6; i++) {
            tw_rect cell = tw_rect_at(test_any_cell(plain, &random));
            assert_ok(tw_edit_fill(plain, OFFSET_WALL_LAYER, cell, WALL_GID, &err));
            assert_ok(tw_edit_fill(held, OFFSET_WALL_LAYER, cell, WALL_GID, &err));
        }
        for (int i = 0; i < 100; i++) {
            tw_point goal = any_position(plain, &random), end = end_of_course(plain, from, goal);
            assert_point(end_of_course(held, from, goal), end.x, end.y);
            reached += tw_point_equal(end, goal);
        }
        tw_world_destroy(plain);
        tw_world_destroy(held);
    }
    assert_true(reached > 300);
}

TEST(test_detour_ends_short_of_a_goal_that_touches_a_pass_wherever_that_is) {
    for (int32_t at = 8; at >= 0; at -= 8) {
        tw_world *world = open_world((tw_point){at, at});
        assert_true(test_pass(world, (tw_point){at, at}, 1, 0));
        tw_point beside = test_centre(at + 2, at), goal = {(at + 2) * TW_TILE_UNITS + 8, beside.y};
        assert_point(end_of_course(world, test_centre(at - 3, at), goal), beside.x, beside.y);
        tw_world_destroy(world);
    }
}

RUN_TESTS(cmocka_unit_test(test_detour_leads_from_a_pass_to_wherever_a_body_can_be_steered),
          cmocka_unit_test(test_detour_keeps_to_the_pass_that_holds_both_of_its_ends),
          cmocka_unit_test(test_detour_crosses_a_pass_that_the_body_only_touches),
          cmocka_unit_test(test_detour_is_not_hindered_by_a_pass_that_holds_the_whole_way),
          cmocka_unit_test(test_detour_ends_short_of_a_goal_that_touches_a_pass_wherever_that_is))
