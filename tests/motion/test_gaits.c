#include "map/walls/canvas.h"
#include "map/walls/collision.h"
#include "motion/ray.h"
#include "support/test.h"
#include "support/worlds.h"

#include <math.h>

enum {
    TILE = TW_TILE_UNITS,
    RIGHT = TW_HEADING_FULL,
    LEFT = -RIGHT,
    DOWN = RIGHT,
    UP = -RIGHT,
    HALF_BODY = TEST_BODY / 2
};

typedef struct {
    tw_sheet sheet;
    tw_walls walls;
    tw_physics physics;
    tw_body body;
} scene;

/* '#' is a wall, '~' one that can be seen through, '-' a platform, '/' a slope and '@' the body. */
static void draw(scene *s, tw_physics physics, const char *rows) {
    int32_t width = (int32_t)strcspn(rows, "\n") + 1;
    *s = (scene){.physics = physics, .body = {.size = {TEST_BODY, TEST_BODY}, .speed = TEST_SPEED}};
    s->physics.grid.tile_px = (tw_point){16, 16};
    tw_grid_init(&s->physics.grid);
    tw_canvas canvas;
    tw_canvas_init(&canvas, (tw_rect){0, 0, width - 1, (int32_t)strlen(rows) / width});
    for (int32_t i = 0; rows[i]; i++) {
        tw_rect box = tw_rect_scale(tw_rect_at((tw_point){i % width, i / width}), TW_TILE_UNITS);
        canvas.planes = rows[i] == '-'   ? 1 << TW_PLANE_ONE_WAY
                        : rows[i] == '~' ? 1 << TW_PLANE_SOLID
                                         : TW_PLANES_WALL;
        if (rows[i] == '-') box.bottom = box.top + TW_BIT_UNITS;
        if (strchr("#~-", rows[i])) tw_canvas_fill(&canvas, box);
        for (int32_t in = 0; rows[i] == '/' && in < TW_TILE_UNITS; in += TW_BIT_UNITS)
            tw_canvas_fill(&canvas, (tw_rect){box.left + in, box.bottom - in - TW_BIT_UNITS,
                                              box.right, box.bottom});
        if (rows[i] == '@') s->body.position = test_centre(i % width, i / width);
    }
    s->sheet = tw_canvas_finish(&canvas);
    s->walls = tw_walls_of_sheet(&s->sheet);
}

/* Returns on how many of the ticks the body was in the air. */
static int go(scene *s, int32_t x, int32_t y, int ticks) {
    int airborne = 0;
    tw_body_steer(&s->body, (tw_point){x, y});
    while (ticks--) {
        airborne += tw_body_step(&s->body, &s->physics, &s->walls).falling;
        assert_false(tw_walls_overlap(&s->walls, tw_body_box(&s->body)));
    }
    return airborne;
}

static int32_t feet(const scene *s) {
    return tw_body_box(&s->body).bottom;
}

static void assert_on_cell(const scene *s, int32_t x, int32_t y) {
    assert_point(s->body.position, test_centre(x, y).x, test_centre(x, y).y);
}

TEST(test_cells_finish_a_step_and_cut_no_corner) {
    scene s;
    draw(&s, test_physics(TW_GAIT_CELLS), "@...\n..#.\n....\n");
    go(&s, RIGHT, DOWN, 1);
    go(&s, 0, 0, 5); /* A diagonal takes six ticks to a straight step's four. */
    assert_on_cell(&s, 1, 1);
    go(&s, RIGHT, 0, 4); /* The wall is ahead, and flanks both diagonals. */
    assert_on_cell(&s, 1, 1);
    go(&s, RIGHT, DOWN, 4); /* It goes round, by the side that is open. */
    assert_on_cell(&s, 1, 2);
    s.physics.diagonals = false;
    go(&s, LEFT, UP / 2, 4);
    assert_on_cell(&s, 0, 2);
    tw_sheet_clear(&s.sheet);
}

TEST(test_cells_reach_each_neighbour_on_every_grid) {
    for (uint32_t kind = 0; kind < 16; kind++) {
        tw_grid grid = {(tw_orientation)(kind / 4),
                        {kind & 1 ? 32 : 28, kind & 1 ? 28 : 32},
                        16,
                        kind & 1,
                        kind & 2};
        tw_map *map = test_random_map_on(grid, (tw_rect){-6, -6, 6, 6}, 0, &(tw_random){1});
        scene s = {.physics = {.gait = TW_GAIT_CELLS, .grid = map->grid}};
        s.sheet = tw_collision_sheet(map, (tw_rect){-8, -8, 8, 8});
        s.walls = tw_walls_of_sheet(&s.sheet);
        tw_point neighbours[TW_GRID_MAX_NEIGHBOURS],
            home = tw_grid_centre(&map->grid, (tw_point){-1, -1});
        int count = tw_grid_neighbours(&map->grid, (tw_point){-1, -1}, neighbours);
        assert_int_equal(count, grid.orientation == TW_HEXAGONAL ? 6 : 4);
        for (int i = 0; i < count; i++) {
            tw_point there = tw_grid_centre(&map->grid, neighbours[i]);
            s.body =
                (tw_body){.position = home, .size = {TEST_BODY, TEST_BODY}, .speed = 1 + i * i * i};
            go(&s, (there.x - home.x) / 4, (there.y - home.y) / 4, 1);
            tw_point line = tw_point_subtract(there, home);
            for (int tick = 0; tick < 999; tick++) {
                tw_point gone = tw_point_subtract(s.body.position, home);
                assert_true(tw_abs(gone.x * line.y - gone.y * line.x) <= 3 * tw_point_length(line));
                go(&s, 0, 0, 1);
            }
            assert_point(s.body.position, there.x, there.y);
        }
        tw_sheet_clear(&s.sheet);
        tw_map_destroy(map);
    }
}

TEST(test_side_jumps_only_from_the_ground_and_through_platforms) {
    scene s;
    draw(&s, test_physics(TW_GAIT_SIDE), ".\n.\n.\n-\n.\n@\n");
    go(&s, 0, 0, 5);
    assert_int_equal(feet(&s), 6 * TW_TILE_UNITS);
    tw_body_jump(&s.body, &s.physics);
    go(&s, 0, 0, 2);
    tw_body_jump(&s.body, &s.physics);
    go(&s, 0, 0, 5);
    assert_int_equal(feet(&s), 6 * TW_TILE_UNITS - 833);
    go(&s, 0, 0, 20);
    assert_int_equal(feet(&s), 3 * TW_TILE_UNITS);
    go(&s, 0, DOWN, 2);
    go(&s, 0, 0, 20);
    assert_int_equal(feet(&s), 6 * TW_TILE_UNITS);
    tw_sheet_clear(&s.sheet);
}

TEST(test_side_follows_slopes_both_ways_but_climbs_no_wall) {
    for (int32_t speed = 8; speed <= 512; speed *= 4) {
        scene s;
        draw(&s, test_physics(TW_GAIT_SIDE), "......#\n.../###\n@./####\n");
        s.body.speed = speed;
        go(&s, 0, 0, 5);
        assert_int_equal(go(&s, RIGHT, 0, 200), 0);
        assert_point(s.body.position, 6 * TW_TILE_UNITS - HALF_BODY, TW_TILE_UNITS - HALF_BODY);
        assert_int_equal(go(&s, LEFT, 0, 200), 0);
        assert_point(s.body.position, HALF_BODY, 3 * TW_TILE_UNITS - HALF_BODY);
        tw_sheet_clear(&s.sheet);
    }
}

TEST(test_side_lands_on_a_platform_from_any_speed_and_bumps_its_head) {
    scene s;
    draw(&s, test_physics(TW_GAIT_SIDE), "#\n.\n@\n.\n-\n.\n.\n");
    s.body.fall = TW_BODY_MAX_SPEED;
    go(&s, 0, 0, 1);
    assert_int_equal(feet(&s), 4 * TW_TILE_UNITS);
    tw_body_jump(&s.body, &s.physics);
    go(&s, 0, 0, 4);
    assert_int_equal(tw_body_box(&s.body).top, TW_TILE_UNITS);
    assert_true(s.body.fall > 0);
    tw_sheet_clear(&s.sheet);
}

TEST(test_ray_stops_at_walls_but_sees_over_water) {
    scene s;
    draw(&s, (tw_physics){0}, ".~.#.\n..#..\n");
    tw_point stop;
    assert_false(tw_ray_cast(&s.walls, test_centre(0, 0), test_centre(4, 0), &stop));
    assert_point(stop, 255, 128);
    s.walls.plane = TW_PLANE_SIGHT;
    assert_true(tw_ray_cast(&s.walls, test_centre(0, 0), test_centre(2, 0), &stop));
    assert_false(tw_ray_cast(&s.walls, test_centre(4, 0), test_centre(0, 0), &stop));
    assert_point(stop, 1024, 128);
    assert_false(tw_ray_cast(&s.walls, test_centre(2, 0), test_centre(3, 1), &stop));
    tw_sheet_clear(&s.sheet);
}

TEST(test_ray_agrees_with_small_steps_and_with_its_reverse) {
    tw_random random = {1};
    tw_map *map = test_random_map((tw_rect){-8, -8, 8, 8}, 8, &random);
    tw_sheet sheet = tw_collision_sheet(map, map->cells);
    tw_walls walls = tw_walls_of_sheet(&sheet);
    int clear_count = 0;
    for (int round = 0; round < 600; round++) {
        int32_t ends[4];
        for (int i = 0; i < 4; i++) ends[i] = tw_random_between(&random, -2040, 2040);
        tw_point from = {ends[0], ends[1]}, to = {ends[2], ends[3]}, stop;
        bool hit = false, grazed = false, clear = tw_ray_cast(&walls, from, to, &stop);
        for (int32_t i = 0; i <= 8192; i++) {
            tw_rect at = tw_rect_at((tw_point){from.x + (to.x - from.x) * i / 8192,
                                               from.y + (to.y - from.y) * i / 8192});
            if (!tw_walls_overlap(&walls, tw_rect_grow(at, 2))) continue;
            grazed = true;
            hit |= tw_rect_area(tw_walls_within(&walls, tw_rect_grow(at, 2))) ==
                   tw_rect_area(tw_rect_scale(tw_rect_cover(tw_rect_grow(at, 2), 16), 16));
        }
        require(clear ? !hit : grazed, "round %d", round);
        assert_int_equal(tw_ray_cast(&walls, to, from, &stop), clear);
        clear_count += clear;
    }
    assert_in_range(clear_count, 100, 500);
    tw_sheet_clear(&sheet);
    tw_map_destroy(map);
}

/* Returns how far right the body goes. */
static int32_t run(scene *s, int ticks) {
    int32_t start = s->body.position.x;
    while (ticks--) {
        tw_body_step(&s->body, &s->physics, &s->walls);
        assert_false(tw_walls_overlap(&s->walls, tw_body_box(&s->body)));
    }
    return s->body.position.x - start;
}

static const char *const corridor = "............\n.@........#.\n############\n";

TEST(test_each_hindrance_lasts_its_ticks_in_every_gait) {
    for (tw_gait gait = TW_GAIT_FREE; gait <= TW_GAIT_SIDE; gait++) {
        scene s;
        draw(&s, test_physics(gait), corridor);
        run(&s, 4);
        tw_body_steer(&s.body, (tw_point){RIGHT, 0});
        tw_body_stun(&s.body, 5);
        tw_body_stun(&s.body, 2);
        tw_body_jump(&s.body, &s.physics);
        assert_int_equal(run(&s, 5), 0);
        assert_int_equal(s.body.fall, 0);
        assert_int_equal(run(&s, 4), TILE);
        tw_body_slow(&s.body, 25, 99);
        tw_body_slow(&s.body, 50, 8);
        tw_body_slow(&s.body, 25, 99);
        assert_int_equal(run(&s, 8), TILE);
        assert_int_equal(run(&s, 4), TILE);
        tw_body_push(&s.body, &s.physics, (tw_point){-2 * TILE, 0}, 3);
        assert_int_equal(run(&s, 3), -2 * TILE);
        assert_int_equal(run(&s, 4), TILE);

        /* A wall ends a push, and a body that goes by cells then makes for the middle of one. */
        tw_body_steer(&s.body, (tw_point){0});
        tw_body_push(&s.body, &s.physics, (tw_point){30 * TILE, 0}, 1);
        assert_false(tw_body_is_at_rest(&s.body, (tw_drift){0}));
        run(&s, 3);
        assert_int_equal(s.body.position.x,
                         10 * TILE - (gait == TW_GAIT_CELLS ? TILE : TEST_BODY) / 2);
        assert_true(tw_body_is_at_rest(&s.body, (tw_drift){0}));
        tw_sheet_clear(&s.sheet);
    }
}

TEST(test_no_push_leaves_a_body_in_a_wall_or_between_cells) {
    for (uint64_t seed = 0; seed < 30; seed++) {
        tw_random random = {seed};
        scene s;
        draw(&s, test_physics((tw_gait)(seed % 3)),
             "..#.....\n.@.#..#.\n#.......\n.#..##..\n......#.\n");
        for (int round = 0; round < 100; round++) {
            tw_body_steer(&s.body, test_random_heading(&random));
            run(&s, tw_random_between(&random, 0, 6));
            tw_body_push(&s.body, &s.physics,
                         tw_point_resize(test_random_heading(&random),
                                         tw_random_between(&random, 0, 5 * TILE)),
                         (uint8_t)tw_random_between(&random, 1, 6));
            tw_body_steer(&s.body, (tw_point){0});
            run(&s, 12);
            if (s.physics.gait == TW_GAIT_CELLS)
                assert_true(s.body.position.x % TILE == TILE / 2 &&
                            s.body.position.y % TILE == TILE / 2);
        }
        tw_sheet_clear(&s.sheet);
    }
}

TEST(test_lengths_agree_with_floating_point) {
    tw_random random = {1};
    for (int i = 0; i < 20000; i++) {
        int32_t most = INT32_MAX >> i % 31, length = tw_random_between(&random, 0, 1 << 20);
        tw_point way = {tw_random_between(&random, -most, most),
                        tw_random_between(&random, 1, most)};
        double exact = hypot(way.x, way.y);
        if (most < 1 << 20) assert_int_equal(tw_point_length(way), (int32_t)ceil(exact));
        tw_point resized = tw_point_resize(way, length);
        assert_true(fabs(resized.x - way.x / exact * length) < 0.6);
        assert_true(fabs(resized.y - way.y / exact * length) < 0.6);
    }
}

RUN_TESTS(cmocka_unit_test(test_each_hindrance_lasts_its_ticks_in_every_gait),
          cmocka_unit_test(test_no_push_leaves_a_body_in_a_wall_or_between_cells),
          cmocka_unit_test(test_lengths_agree_with_floating_point),
          cmocka_unit_test(test_cells_finish_a_step_and_cut_no_corner),
          cmocka_unit_test(test_cells_reach_each_neighbour_on_every_grid),
          cmocka_unit_test(test_side_jumps_only_from_the_ground_and_through_platforms),
          cmocka_unit_test(test_side_follows_slopes_both_ways_but_climbs_no_wall),
          cmocka_unit_test(test_side_lands_on_a_platform_from_any_speed_and_bumps_its_head),
          cmocka_unit_test(test_ray_stops_at_walls_but_sees_over_water),
          cmocka_unit_test(test_ray_agrees_with_small_steps_and_with_its_reverse))
