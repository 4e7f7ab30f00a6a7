#include "motion/march.h"
#include "support/grids.h"
#include "support/test.h"

enum { EAST = 13, SOUTH_WEST = 16, WAIT = 12, PACE = TW_MARCH_FIRST_PACE };

#define STRETCH(x, y, start, ...)                                                                  \
    (&(tw_stretch){{x, y},                                                                         \
                   start,                                                                          \
                   (const uint32_t[]){__VA_ARGS__},                                                \
                   sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)})

static void require_at(const tw_stretch *stretch, uint64_t beat, bool on, int32_t x, int32_t y) {
    tw_grid grid = test_grid(0);
    tw_point position;
    assert_int_equal(tw_stretch_position(&grid, stretch, beat, &position), on);
    assert_point(position, x, y);
}

TEST(test_march_is_between_centres_at_each_pace) {
    const tw_stretch *way = STRETCH(-1, 0, 1000, PACE + 100, EAST, WAIT, PACE + 3, SOUTH_WEST);
    require_at(way, 999, false, -128, 128);
    require_at(way, 1000, true, -128, 128);
    require_at(way, 1025, true, -64, 128);
    require_at(way, 1150, true, 128, 128);
    require_at(way, 1201, true, 128 - 85, 128 + 85);
    require_at(way, 1203, false, -128, 384);
    assert_int_equal(tw_stretch_end(way), 1203);
}

TEST(test_march_refuses_what_it_could_not_follow) {
    tw_grid grid = test_grid(0);
    int32_t last = tw_grid_limit(&grid).right - 1;
    assert_true(tw_stretch_is_valid(&grid, STRETCH(last - 1, 0, 0, PACE + 1, EAST)));
    const tw_stretch *bad[] = {
        STRETCH(last, 0, 0, PACE + 1, EAST),
        STRETCH(INT32_MAX, 0, 0, PACE + 1, EAST),
        STRETCH(0, 0, 0, EAST),
        STRETCH(0, 0, 0, PACE + 1),
        STRETCH(0, 0, 0, PACE, EAST),
        STRETCH(0, 0, 0, PACE + 1, 25),
        STRETCH(0, 0, 0, UINT32_MAX, EAST),
        STRETCH(0, 0, TW_MARCH_MAX_BEAT, PACE + 1, EAST),
        STRETCH(0, 0, UINT64_MAX, PACE + 1, EAST),
    };
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        require(!tw_stretch_is_valid(&grid, bad[i]), "stretch %zu is taken", i);
}

TEST(test_march_has_a_code_for_every_step_of_every_grid) {
    for (int index = 0; index < TEST_GRID_COUNT; index++) {
        tw_grid grid = test_grid(index);
        for (tw_point from = {-1, -1}; from.x <= 0; from.x++, from.y++)
            TW_EACH_ROW_WITHIN (row, &grid, from, 1)
                for (tw_point to = {row.left, row.top}; to.x < row.right; to.x++)
                    assert_point(tw_point_add(from, tw_march_offset(tw_march_code(from, to))), to.x,
                                 to.y);
    }
}

RUN_TESTS(cmocka_unit_test(test_march_is_between_centres_at_each_pace),
          cmocka_unit_test(test_march_refuses_what_it_could_not_follow),
          cmocka_unit_test(test_march_has_a_code_for_every_step_of_every_grid))
