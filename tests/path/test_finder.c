#include "map/walls/collision.h"
#include "motion/gaits.h"
#include "path/finder.h"
#include "path/line.h"
#include "support/grids.h"
#include "support/mazes.h"
#include "support/test.h"

#include <math.h>

enum { NO_LIMIT = 1 << 23 };
static const tw_point small = {TEST_BODY, TEST_BODY};

static tw_finder *finder_on(tw_map *map, tw_physics physics) {
    return tw_finder_create(map, &physics, (tw_wall_source){0});
}

static double tiles_of(tw_length length) {
    return (double)length / (double)TW_LENGTH_TILE;
}

static void edit(tw_map *map, tw_finder *finder, size_t layer, tw_point cell, uint32_t gid) {
    tw_tiles_write(map->layers.items[layer].tiles, tw_rect_at(cell), &gid);
    tw_finder_forget(finder, tw_rect_union(tw_grid_extent(&map->grid, tw_rect_at(cell)),
                                           tw_collision_reach(map, &map->layers.items[layer],
                                                              tw_rect_at(cell))));
}

/* The slow and obvious way, which knows of cells and walls but of no sector or node. */
typedef struct {
    const tw_map *map;
    tw_physics physics;
    tw_point size, offset;
    bool has_costs, has_roads;
    tw_sheet sheet;
    tw_walls walls;
    double *lengths; /* From the start, for each cell. */
} reference;

static tw_point place_of(const reference *r, tw_point cell) {
    return tw_point_add(tw_grid_centre(&r->map->grid, cell), r->offset);
}

static double cost_of(const reference *r, tw_point cell) {
    if (!r->has_costs) return 1;
    uint32_t gid = tw_tiles_get(r->map->layers.items[GROUND_LAYER].tiles, cell);
    return gid == TEST_MUD_GID ? 4.5 : r->has_roads && gid == TEST_ROAD_GID ? 0.5 : 1;
}

static double step_length(reference *r, tw_point from, tw_point to) {
    tw_point by = tw_point_subtract(place_of(r, to), place_of(r, from));
    tw_rect box = tw_rect_around(place_of(r, from), r->size);
    bool hexagons = r->map->grid.orientation == TW_HEXAGONAL;
    if (hexagons ? !tw_line_is_clear(&r->walls, box, by)
                 : tw_walls_overlap(&r->walls, tw_rect_union(box, tw_rect_move(box, by))))
        return INFINITY;
    return (hexagons ? 1 : hypot(by.x, by.y) / TW_TILE_UNITS) *
           (cost_of(r, from) + cost_of(r, to)) / 2;
}

static int cells_around(const reference *r, tw_point cell, tw_point out[8]) {
    int count = tw_grid_neighbours(&r->map->grid, cell, out);
    if (count != 4 || (r->physics.gait == TW_GAIT_CELLS && !r->physics.diagonals)) return count;
    for (int i = 0; i < 4; i++) {
        tw_point beyond[TW_GRID_MAX_NEIGHBOURS];
        tw_grid_neighbours(&r->map->grid, out[i], beyond);
        out[4 + i] = beyond[(i + 1) % 4];
    }
    return 8;
}

/* Relaxes steps until none helps. */
static void measure_from(reference *r, tw_point start) {
    tw_rect cells = r->map->cells;
    tw_rect blocks = tw_rect_cover(tw_grid_extent(&r->map->grid, cells), TW_BLOCK_UNITS);
    r->sheet = tw_collision_sheet(r->map, blocks);
    r->walls = tw_walls_of_sheet(&r->sheet);
    r->lengths = tw_alloc(tw_rect_area(cells), sizeof *r->lengths);
    for (size_t i = 0; i < tw_rect_area(cells); i++) r->lengths[i] = INFINITY;
    if (tw_walls_overlap(&r->walls, tw_rect_around(place_of(r, start), r->size))) return;
    r->lengths[tw_rect_index(cells, start)] = 0;
    tw_points waiting = {0};
    tw_vec_push(&waiting, start);
    for (size_t done = 0; done < waiting.count; done++) {
        tw_point cell = waiting.items[done], around[8];
        double here = r->lengths[tw_rect_index(cells, cell)];
        for (int i = cells_around(r, cell, around); i--;) {
            if (!tw_rect_contains(cells, around[i])) continue;
            double *there = &r->lengths[tw_rect_index(cells, around[i])];
            if (*there <= here) continue;
            double length = here + step_length(r, cell, around[i]);
            if (length >= *there - 1e-9) continue;
            *there = length;
            tw_vec_push(&waiting, around[i]);
        }
    }
    tw_vec_clear(&waiting);
}

static double shortest_to(const reference *r, tw_point goal, int32_t within) {
    double best = r->lengths[tw_rect_index(r->map->cells, goal)];
    for (uint32_t i = 0; within && i < tw_rect_area(r->map->cells); i++)
        if (r->lengths[i] < best &&
            tw_distance_squared(place_of(r, tw_rect_cell(r->map->cells, i)), place_of(r, goal)) <=
                (uint64_t)within * (uint64_t)within)
            best = r->lengths[i];
    return best;
}

static double walk(reference *r, const tw_lattice *lattice, tw_path path) {
    double length = 0;
    tw_point node = path.nodes[0];
    for (size_t i = 1; i < path.node_count; i++) {
        while (!tw_point_equal(node, path.nodes[i])) {
            tw_point next = {node.x + tw_sign(path.nodes[i].x - node.x),
                             node.y + tw_sign(path.nodes[i].y - node.y)};
            length +=
                step_length(r, tw_lattice_cell(lattice, node), tw_lattice_cell(lattice, next));
            node = next;
        }
    }
    return length;
}

static void assert_length(double got, double wanted) {
    require(got == wanted || fabs(got - wanted) < 1e-6, "got %f; expected %f", got, wanted);
}

static void assert_same_path(tw_path a, tw_path b) {
    assert_int_equal(a.outcome, b.outcome);
    assert_int_equal(a.work, b.work);
    assert_int_equal(a.node_count, b.node_count);
    for (size_t i = 0; i < a.node_count; i++) assert_point(a.nodes[i], b.nodes[i].x, b.nodes[i].y);
}

/* Returns how many of the goals could be reached. */
static int compare_with_reference(reference r, tw_map *map, tw_finder *finder, tw_random *random) {
    tw_lattice lattice = tw_lattice_of(&r.physics, r.size);
    tw_point start = test_random_cell(map->cells, random);
    r.offset = lattice.offset;
    measure_from(&r, start);
    tw_finder *fresh = finder_on(map, r.physics);
    int found = 0;
    for (int i = 0; i < 24; i++) {
        tw_point goal = test_random_cell(map->cells, random);
        int32_t within = i % 3 ? 0 : tw_random_between(random, 1, 8 * TW_TILE_UNITS);
        tw_question question = {r.size,
                                tw_lattice_node_of_cell(&lattice, start),
                                tw_lattice_node_of_cell(&lattice, goal),
                                place_of(&r, goal),
                                within,
                                {NO_LIMIT}};
        tw_path path = tw_finder_find(finder, &question);
        double wanted = shortest_to(&r, goal, within);
        assert_length(path.outcome == TW_PATH_FOUND ? tiles_of(path.length) : INFINITY, wanted);
        if (path.outcome == TW_PATH_NONE) continue;
        found++;
        assert_point(path.nodes[0], question.from.x, question.from.y);
        assert_length(walk(&r, &lattice, path), wanted);
        assert_same_path(path, tw_finder_find(fresh, &question));
    }
    tw_finder_destroy(fresh);
    tw_sheet_clear(&r.sheet);
    free(r.lengths);
    return found;
}

TEST(test_finder_is_shortest_on_every_grid_through_edits_whatever_it_has_kept) {
    static const int32_t sides[] = {TEST_BODY, TEST_BODY, 17, 100, 256, 400, 512, 700};
    static const uint32_t gids[] = {0, 0, WALL_GID};
    int found = 0;
    for (int seed = 0; seed < TEST_GRID_COUNT + 30; seed++) {
        printf("seed %d\n", seed);
        tw_random random = {(uint64_t)seed};
        tw_map *map =
            test_maze(seed < TEST_GRID_COUNT ? seed : 0, (tw_rect){-20, -9, 20, 35}, &random);
        tw_costs costs = tw_costs_of(map);
        reference r = {map, {.grid = map->grid}, .has_roads = tw_costs_vary(&costs)};
        tw_costs_clear(&costs);
        r.has_costs = r.has_roads || seed >= TEST_GRID_COUNT + 20;
        if (r.has_costs && !r.has_roads) { /* Then only the edits lay any. */
            test_add_mud(map);
            for (uint32_t i = 0; i < tw_rect_area(map->cells); i++)
                tw_tiles_write(map->layers.items[GROUND_LAYER].tiles,
                               tw_rect_at(tw_rect_cell(map->cells, i)), &(uint32_t){0});
        }
        r.physics.gait = tw_random_below(&random, 2) ? TW_GAIT_FREE : TW_GAIT_CELLS;
        r.physics.diagonals = tw_random_below(&random, 2);
        r.size.x = sides[tw_random_below(&random, TW_COUNT(sides))];
        r.size.y = sides[tw_random_below(&random, TW_COUNT(sides))];
        tw_finder *finder = finder_on(map, r.physics);
        for (int round = 0; round < 3; round++) {
            while (round == seed % 3 && tw_finder_prepare(finder, r.size)) continue;
            found += compare_with_reference(r, map, finder, &random);
            for (int i = 0; i < (round ? 30 : 2); i++) {
                uint32_t gid = gids[tw_random_below(&random, TW_COUNT(gids))];
                edit(map, finder, WALL_LAYER, test_random_cell(map->cells, &random), gid);
                edit(map, finder, GROUND_LAYER, test_random_cell(map->cells, &random),
                     TEST_MUD_GID);
            }
        }
        tw_finder_destroy(finder);
        tw_map_destroy(map);
    }
    assert_true(found > 1000);
}

static tw_path find(tw_finder *finder, tw_point from, tw_point to) {
    return tw_finder_find(finder, &(tw_question){small, from, to, .limits = {NO_LIMIT}});
}

static void draw_ring(tw_map *map, tw_finder *finder, tw_rect ring) {
    for (uint32_t i = 0; i < tw_rect_area(ring); i++)
        if (!tw_rect_contains(tw_rect_grow(ring, -1), tw_rect_cell(ring, i)))
            edit(map, finder, WALL_LAYER, tw_rect_cell(ring, i), WALL_GID);
}

TEST(test_finder_answers_a_walled_in_goal_without_searching_until_a_wall_falls) {
    tw_map *map = test_random_map((tw_rect){0, 0, 400, 400}, 0, &(tw_random){1});
    tw_finder *finder = finder_on(map, test_physics(TW_GAIT_FREE));
    tw_point outside = {2, 350}, inside = {350, 350}, door = {300, 350};
    assert_int_equal(find(finder, outside, inside).outcome, TW_PATH_FOUND);
    draw_ring(map, finder, (tw_rect){300, 300, 390, 390});
    for (int i = 0; i < 2; i++) {
        tw_path path = i ? find(finder, inside, outside) : find(finder, outside, inside);
        assert_int_equal(path.outcome, TW_PATH_NONE);
        assert_int_equal(path.work, 0);
    }
    edit(map, finder, WALL_LAYER, door, 0);
    assert_int_equal(find(finder, outside, inside).length, 348 * TW_LENGTH_TILE);
    tw_finder_destroy(finder);
    tw_map_destroy(map);
}

typedef struct {
    int *sheets;
} counter;

static void count_sheet(const void *context, tw_rect blocks, tw_patches *out) {
    (void)blocks, (void)out;
    ++*((const counter *)context)->sheets;
}

TEST(test_finder_reads_only_the_walls_on_its_way_and_none_once_prepared) {
    int sheets = 0;
    tw_map *map = test_random_map((tw_rect){0, 0, 512, 512}, 0, &(tw_random){1});
    tw_finder *finder =
        tw_finder_create(map, &(tw_physics){.grid = map->grid, .gait = TW_GAIT_CELLS},
                         (tw_wall_source){count_sheet, &(counter){&sheets}});
    tw_question question = {small, {5, 5}, {500, 500}, .limits = {1}};
    tw_finder_find(finder, &question);
    assert_in_range(sheets, 16, 128);
    while (tw_finder_prepare(finder, small)) continue;
    sheets = 0;
    question = (tw_question){small, {470, 40}, {40, 470}, .limits = {1}};
    tw_finder_find(finder, &question);
    assert_int_equal(sheets, 0);
    tw_finder_destroy(finder);
    tw_map_destroy(map);
}

TEST(test_finder_goes_by_jumps_until_mud_lies_on_its_path) {
    tw_map *map = test_drawn_map(".\n");
    test_add_mud(map);
    map->cells = (tw_rect){0, 0, 200, 200};
    tw_finder *finder = finder_on(map, test_physics(TW_GAIT_FREE));
    for (int32_t y = 10; y < 190; y++) edit(map, finder, WALL_LAYER, (tw_point){100, y}, WALL_GID);
    edit(map, finder, GROUND_LAYER, (tw_point){20, 180}, TEST_MUD_GID);
    tw_point from = {5, 90}, to = {195, 90};
    tw_path plain = find(finder, from, to);
    assert_in_range(plain.work, 1, 200);
    edit(map, finder, GROUND_LAYER, (tw_point){100, 9}, TEST_MUD_GID);
    tw_path muddy = find(finder, from, to);
    assert_length(tiles_of(muddy.length), tiles_of(plain.length) + 2 * (M_SQRT2 - 1));
    tw_finder_destroy(finder);
    tw_map_destroy(map);
}

TEST(test_finder_cuts_no_corner_and_crosses_no_thin_wall) {
    tw_map *map = test_drawn_map(".#.\n"
                                 "...\n"
                                 "...\n");
    test_add_fences(map);
    tw_finder *finder = finder_on(map, test_physics(TW_GAIT_FREE));
    assert_int_equal(find(finder, (tw_point){0, 0}, (tw_point){2, 0}).length, 4 * TW_LENGTH_TILE);
    edit(map, finder, WALL_LAYER, (tw_point){1, 1}, TEST_FENCE_GID);
    assert_int_equal(find(finder, (tw_point){0, 1}, (tw_point){1, 1}).length, 3 * TW_LENGTH_TILE);
    tw_finder_destroy(finder);
    tw_map_destroy(map);
}

TEST(test_finder_takes_a_wide_body_through_a_gap_that_it_just_fits) {
    tw_map *map = test_drawn_map("...#...\n"
                                 ".......\n"
                                 ".......\n"
                                 "...#...\n");
    tw_finder *finder = finder_on(map, test_physics(TW_GAIT_FREE));
    tw_question question = {{512, 512}, {1, 1}, {5, 1}, .limits = {NO_LIMIT}};
    assert_int_equal(tw_finder_find(finder, &question).length, 4 * TW_LENGTH_TILE);
    question.size.y++;
    assert_int_equal(tw_finder_find(finder, &question).outcome, TW_PATH_NONE);
    tw_finder_destroy(finder);
    tw_map_destroy(map);
}

TEST(test_finder_works_within_its_limit_anywhere_on_a_vast_map) {
    for (int weighted = 0; weighted < 2; weighted++) {
        tw_map *map = test_drawn_map(".\n");
        if (weighted) test_add_costs(map);
        map->cells = tw_grid_limit(&map->grid);
        tw_finder *finder = finder_on(map, test_physics(TW_GAIT_FREE));
        tw_point corner = {map->cells.right - 1, map->cells.top}, far = {map->cells.left, 0};
        tw_point near = {corner.x - 70, corner.y};
        assert_int_equal(find(finder, corner, near).length, 70 * TW_LENGTH_TILE);

        tw_question question = {small, corner, far, .limits = {10000}};
        tw_path path = tw_finder_find(finder, &question);
        assert_int_equal(path.outcome, TW_PATH_TOO_FAR);
        assert_in_range(path.work, 10000, 40000);
        assert_true(path.nodes[path.node_count - 1].x < corner.x - 32);
        tw_finder *fresh = finder_on(map, test_physics(TW_GAIT_FREE));
        assert_same_path(tw_finder_find(finder, &question), tw_finder_find(fresh, &question));
        tw_finder_destroy(fresh);

        draw_ring(map, finder, (tw_rect){-40, -40, 40, 40});
        assert_int_equal(find(finder, corner, (tw_point){0}).outcome, TW_PATH_NONE);
        tw_finder_destroy(finder);
        tw_map_destroy(map);
    }
}

TEST(test_finder_copes_with_the_longest_cells) {
    for (int i = 0; i < 4; i++) {
        tw_grid grid = {i / 2 ? TW_HEXAGONAL : TW_ORTHOGONAL, {256, 16}, .stagger_x = i % 2};
        tw_map *map = test_random_map_on(grid, (tw_rect){0, 0, 8, 8}, 0, &(tw_random){1});
        tw_physics physics = {TW_GAIT_CELLS, map->grid};
        tw_lattice lattice = tw_lattice_of(&physics, (tw_point){16, 16});
        tw_finder *finder = finder_on(map, physics);
        tw_question question = {{16, 16},
                                tw_lattice_node_of_cell(&lattice, (tw_point){2, 2}),
                                tw_lattice_node_of_cell(&lattice, (tw_point){2, 6}),
                                .limits = {NO_LIMIT}};
        assert_int_equal(tw_finder_find(finder, &question).length, 4 * TW_LENGTH_TILE);
        tw_finder_destroy(finder);
        tw_map_destroy(map);
    }
}

static uint32_t all_exits(void *context, tw_point node, uint32_t exits) {
    (void)context, (void)node;
    return exits;
}

TEST(test_finder_charges_for_new_jumps_only_if_it_goes_by_them) {
    tw_map *map = test_random_map((tw_rect){0, 0, 200, 200}, 10, &(tw_random){1});
    tw_finder *finder = finder_on(map, test_physics(TW_GAIT_FREE));
    tw_question question = {small, {5, 5}, {190, 120}, .limits = {NO_LIMIT}};
    edit(map, finder, WALL_LAYER, question.from, 0);
    edit(map, finder, WALL_LAYER, question.to, 0);
    tw_path by_jumps = tw_finder_find(finder, &question);
    question.turnstiles = (tw_turnstiles){tw_rect_at(question.from), all_exits};
    tw_path by_steps = tw_finder_find(finder, &question);
    assert_int_equal(by_steps.length, by_jumps.length);
    assert_true(by_jumps.likely_work > 0 && by_steps.work > 1000);
    assert_int_equal(by_steps.likely_work, 0);
    tw_finder_destroy(finder);
    tw_map_destroy(map);
}

RUN_TESTS(
    cmocka_unit_test(test_finder_charges_for_new_jumps_only_if_it_goes_by_them),
    cmocka_unit_test(test_finder_reads_only_the_walls_on_its_way_and_none_once_prepared),
    cmocka_unit_test(test_finder_is_shortest_on_every_grid_through_edits_whatever_it_has_kept),
    cmocka_unit_test(test_finder_answers_a_walled_in_goal_without_searching_until_a_wall_falls),
    cmocka_unit_test(test_finder_goes_by_jumps_until_mud_lies_on_its_path),
    cmocka_unit_test(test_finder_cuts_no_corner_and_crosses_no_thin_wall),
    cmocka_unit_test(test_finder_takes_a_wide_body_through_a_gap_that_it_just_fits),
    cmocka_unit_test(test_finder_works_within_its_limit_anywhere_on_a_vast_map),
    cmocka_unit_test(test_finder_copes_with_the_longest_cells))
