#include "map/walls/collision.h"
#include "support/test.h"
#include "support/worlds.h"

#include <math.h>

enum { TILE = TW_TILE_UNITS, FULL = TW_HEADING_FULL };

typedef struct {
    tw_sheet sheet;
    tw_walls walls;
    tw_physics physics;
    tw_body body;
} scene;

/* Takes over the map. The body is in cell 1,1. */
static void set_scene(scene *s, tw_map *map, tw_gait gait) {
    *s = (scene){tw_collision_sheet(map, (tw_rect){0, 0, 16, 16}), .physics = test_physics(gait),
                 .body = {test_centre(1, 1), {TEST_BODY, TEST_BODY}, TEST_SPEED}};
    s->physics.grid = map->grid;
    s->walls = tw_walls_of_sheet(&s->sheet);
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

static const char *const corridor = "............\n..........#.\n############\n";

TEST(test_each_hindrance_lasts_its_ticks_in_every_gait) {
    for (tw_gait gait = TW_GAIT_FREE; gait <= TW_GAIT_SIDE; gait++) {
        scene s;
        set_scene(&s, test_drawn_map(corridor), gait);
        run(&s, 4);
        tw_body_steer(&s.body, (tw_point){FULL, 0});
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
        tw_map *map = test_drawn_map("..#.....\n...#..#.\n#.......\n.#..##..\n......#.\n");
        scene s;
        set_scene(&s, map, (tw_gait)(seed % 3));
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
          cmocka_unit_test(test_lengths_agree_with_floating_point))
