#include "base/random.h"
#include "map/projection.h"
#include "motion/walls.h"
#include "support/grids.h"
#include "support/test.h"

#include <math.h>

enum { ROUNDS = 2000 };

/* By turns near the origin, anywhere, and at a corner of the limit. */
static tw_point random_cell(const tw_grid *grid, tw_random *random) {
    tw_rect limit = tw_grid_limit(grid);
    uint32_t kind = tw_random_below(random, 3);
    tw_rect from = kind == 0 ? (tw_rect){-5, -5, 5, 5} : tw_rect_scale(limit, kind == 1 ? 1 : 50);
    return tw_rect_nearest(limit, (tw_point){tw_random_between(random, from.left, from.right),
                                             tw_random_between(random, from.top, from.bottom)});
}

static tw_point random_position(const tw_grid *grid, tw_random *random) {
    tw_point cell =
        tw_rect_nearest(tw_rect_grow(tw_grid_limit(grid), -8), random_cell(grid, random));
    return tw_point_add(
        tw_grid_centre(grid, cell),
        (tw_point){tw_random_between(random, -256, 256), tw_random_between(random, -256, 256)});
}

static void check_each_grid(void (*check)(const tw_grid *grid, tw_random *random)) {
    for (int i = 0; i < TEST_GRID_COUNT; i++) {
        tw_grid grid = test_grid(i);
        tw_random random = {(uint64_t)i};
        for (int round = 0; round < ROUNDS; round++) check(&grid, &random);
    }
}

static void check_neighbours(const tw_grid *grid, tw_random *random) {
    tw_point cell = random_cell(grid, random), centre = tw_grid_centre(grid, cell);
    assert_point(tw_grid_cell_at(grid, centre), cell.x, cell.y);
    assert_true(tw_rect_contains(tw_grid_extent(grid, tw_grid_limit(grid)), centre));
    tw_point around[TW_GRID_MAX_NEIGHBOURS], back[TW_GRID_MAX_NEIGHBOURS];
    int count = tw_grid_neighbours(grid, cell, around);
    assert_int_equal(count, grid->orientation == TW_HEXAGONAL ? 6 : 4);
    for (int i = 0; i < count; i++) {
        tw_grid_neighbours(grid, around[i], back);
        assert_point(back[(i + count / 2) % count], cell.x, cell.y);
        tw_point step = tw_point_subtract(tw_grid_centre(grid, around[i]), centre);
        assert_true(step.x % TW_BIT_UNITS == 0 && step.y % TW_BIT_UNITS == 0);
        if (grid->orientation == TW_HEXAGONAL && grid->hex_side_px == 0) continue;
        tw_point beyond = {centre.x + step.x * 9 / 16, centre.y + step.y * 9 / 16};
        assert_point(tw_grid_cell_at(grid, beyond), around[i].x, around[i].y);
    }
}

TEST(test_grid_neighbours_share_an_edge_and_lead_back) {
    check_each_grid(check_neighbours);
}

static void check_outline(const tw_grid *grid, tw_random *random) {
    tw_point at = random_position(grid, random), cell = tw_grid_cell_at(grid, at);
    tw_point corners[TW_GRID_MAX_NEIGHBOURS];
    int count = tw_grid_outline(grid, cell, corners), left = 0, right = 0;
    for (int i = 0; i < count; i++) {
        tw_point edge = tw_point_subtract(corners[(i + 1) % count], corners[i]);
        tw_point to = tw_point_subtract(at, corners[i]);
        left += edge.x * to.y > edge.y * to.x;
        right += edge.x * to.y < edge.y * to.x;
    }
    require(!left || !right, "%d,%d is outside cell %d,%d", at.x, at.y, cell.x, cell.y);
    assert_true(tw_rect_contains(tw_grid_section(grid, cell, at), at));
    assert_true(tw_rect_contains(tw_grid_cells_touching(grid, tw_rect_at(at)), cell));
    tw_rect cells = {cell.x - (int32_t)tw_random_below(random, 4),
                     cell.y - (int32_t)tw_random_below(random, 4), cell.x + 1, cell.y + 1};
    assert_true(tw_rect_contains(tw_grid_extent(grid, cells), at));
}

TEST(test_grid_a_position_is_within_its_cells_outline) {
    check_each_grid(check_outline);
}

static void check_chunk(const tw_grid *grid, tw_random *random) {
    tw_point cell = random_cell(grid, random);
    int32_t blocks = 1 << tw_random_below(random, 7), side = blocks * TW_BLOCK_UNITS;
    tw_point chunk = tw_point_floor_div(tw_grid_centre(grid, cell), side);
    tw_rect cells = tw_grid_cells_centred_in(grid, tw_rect_scale(tw_rect_at(chunk), side));
    assert_true(tw_rect_contains(cells, cell));
    assert_in_range(tw_rect_area(cells), 1, 4 * blocks * blocks);
}

TEST(test_grid_a_chunk_has_the_cells_centred_in_it) {
    check_each_grid(check_chunk);
}

static void check_projection(const tw_grid *grid, tw_random *random) {
    tw_map map = {.grid = *grid, .cells = {0, 0, 7, 9}};
    tw_point at = random_position(grid, random), cell = tw_grid_cell_at(grid, at);
    tw_pixels tiles = tw_map_to_tiles(&map, at);
    assert_true(floor(tiles.x) == cell.x && floor(tiles.y) == cell.y);
    assert_point(tw_map_from_tiles(&map, tiles), at.x, at.y);
    assert_point(tw_map_from_screen(&map, tw_map_to_screen(&map, at)), at.x, at.y);
    tiles = tw_map_to_tiles(&map, tw_grid_centre(grid, cell));
    assert_true(tiles.x == cell.x + 0.5 && tiles.y == cell.y + 0.5);
    at = tw_map_from_tiles(&map, (tw_pixels){cell.x, cell.y});
    assert_point(tw_grid_cell_at(grid, at), cell.x, cell.y);
}

TEST(test_projection_goes_there_and_back) {
    check_each_grid(check_projection);
}

TEST(test_projection_puts_centres_where_tiled_does) {
    static const struct {
        tw_grid grid;
        tw_point cell, centre_px;
    } cases[] = {
        {{.orientation = TW_ISOMETRIC, .tile_px = {64, 32}}, {2, -1}, {384, 32}},
        {{.orientation = TW_STAGGERED, .tile_px = {64, 32}}, {-1, -1}, {0, 0}},
        {{.orientation = TW_STAGGERED,
          .tile_px = {64, 32},
          .stagger_x = true,
          .stagger_even = true},
         {2, 1},
         {96, 64}},
        {{.orientation = TW_HEXAGONAL, .tile_px = {92, 75}, .hex_side_px = 46, .stagger_x = true},
         {1, 1},
         {115, 148}},
    };
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        tw_map map = {.grid = cases[i].grid, .cells = {0, 0, 7, 9}};
        assert_true(tw_grid_init(&map.grid));
        tw_pixels centre = tw_map_to_screen(&map, tw_grid_centre(&map.grid, cases[i].cell));
        assert_point(tw_nearest_position(centre), cases[i].centre_px.x, cases[i].centre_px.y);
    }
}

TEST(test_grid_takes_any_size_that_a_file_may_give) {
    static const int32_t sizes[] = {1, 2, 3, 16, 31, 48, INT32_MAX / 16, INT32_MAX};
    static const int32_t sides[] = {INT32_MIN, 0, 1, 7, INT32_MAX};
    tw_random random = {1};
    for (int round = 0; round < 20000; round++) {
        tw_grid grid = test_grid(round % TEST_GRID_COUNT);
        grid.tile_px = (tw_point){sizes[tw_random_below(&random, TW_COUNT(sizes))],
                                  sizes[tw_random_below(&random, TW_COUNT(sizes))]};
        grid.hex_side_px = sides[tw_random_below(&random, TW_COUNT(sides))];
        if (!tw_grid_init(&grid)) continue;
        tw_point cell = random_cell(&grid, &random);
        assert_point(tw_grid_cell_at(&grid, tw_grid_centre(&grid, cell)), cell.x, cell.y);
    }
}

/* Counts steps the slow way: outwards from `centre`, a ring at a time. */
static void count_steps(const tw_grid *grid, tw_point centre, tw_rect cells, int32_t most,
                        int32_t *steps) {
    for (uint32_t i = 0; i < tw_rect_area(cells); i++) steps[i] = INT32_MAX;
    steps[tw_rect_index(cells, centre)] = 0;
    for (int32_t ring = 0; ring < most; ring++) {
        for (uint32_t i = 0; i < tw_rect_area(cells); i++) {
            if (steps[i] != ring) continue;
            tw_point next[8], beyond[TW_GRID_MAX_NEIGHBOURS];
            int sides = tw_grid_neighbours(grid, tw_rect_cell(cells, i), next), count = sides;
            for (int side = 0; sides == 4 && side < sides; side++) {
                tw_grid_neighbours(grid, next[side], beyond);
                next[count++] = beyond[(side + 1) % sides];
            }
            for (int k = 0; k < count; k++) {
                int32_t *there = &steps[tw_rect_index(cells, next[k])];
                *there = tw_min(*there, ring + 1);
            }
        }
    }
}

static void check_steps(const tw_grid *grid, tw_point centre, int32_t most) {
    enum { REACH = 11, SIDE = 2 * REACH + 1 };
    tw_rect cells = tw_rect_grow(tw_rect_at(centre), REACH), around = {0};
    int32_t steps[SIDE * SIDE];
    bool listed[SIDE * SIDE] = {0};
    count_steps(grid, centre, cells, most, steps);
    TW_EACH_ROW_WITHIN (row, grid, centre, most) {
        around = tw_rect_union(around, row);
        for (uint32_t i = 0; i < tw_rect_area(row); i++)
            listed[tw_rect_index(cells, tw_rect_cell(row, i))] = true;
    }
    tw_rect grown = tw_grid_grow(grid, tw_rect_at(centre), most);
    assert_memory_equal(&around, &grown, sizeof grown);
    for (uint32_t i = 0; i < tw_rect_area(cells); i++) {
        tw_point cell = tw_rect_cell(cells, i), node = tw_grid_unstagger(grid, cell);
        int32_t said = tw_grid_steps(grid, centre, cell);
        assert_int_equal(said > most ? INT32_MAX : said, steps[i]);
        assert_int_equal(listed[i], said <= most);
        assert_point(tw_grid_stagger(grid, node), cell.x, cell.y);
        tw_point by = tw_point_subtract(node, tw_grid_unstagger(grid, centre));
        int32_t across = grid->orientation == TW_HEXAGONAL ? tw_abs(by.x + by.y) : 0;
        assert_int_equal(said, tw_max(across, tw_max(tw_abs(by.x), tw_abs(by.y))));
    }
}

TEST(test_grid_steps_are_those_between_neighbours) {
    tw_random random = {1};
    for (int round = 0; round < 12 * TEST_GRID_COUNT; round++) {
        tw_grid grid = test_grid(round % TEST_GRID_COUNT);
        check_steps(&grid, random_cell(&grid, &random), round / TEST_GRID_COUNT % 6);
    }
}

RUN_TESTS(cmocka_unit_test(test_grid_steps_are_those_between_neighbours),
          cmocka_unit_test(test_grid_neighbours_share_an_edge_and_lead_back),
          cmocka_unit_test(test_grid_a_position_is_within_its_cells_outline),
          cmocka_unit_test(test_grid_a_chunk_has_the_cells_centred_in_it),
          cmocka_unit_test(test_projection_goes_there_and_back),
          cmocka_unit_test(test_projection_puts_centres_where_tiled_does),
          cmocka_unit_test(test_grid_takes_any_size_that_a_file_may_give))
