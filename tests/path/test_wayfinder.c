#include "map/walls/collision.h"
#include "path/line.h"
#include "path/ways/heap.h"
#include "path/ways/wayfinder.h"
#include "support/grids.h"
#include "support/mazes.h"
#include "support/test.h"

#include <math.h>

enum { NO_PASS, OPEN_PASS, CLOSED_PASS };
static const tw_way_permit anyone = {0};

/* A map and what lies on it, with the slow and obvious view of both. */
typedef struct {
    tw_map *map;
    tw_costs costs;
    uint8_t *passes; /* For each cell. */
    tw_patches gates;
    tw_wayfinder *finder;
    tw_sheet sheet;
    tw_walls walls;
} field;

static uint8_t pass_at(const field *f, tw_point cell) {
    tw_rect cells = f->map->cells;
    return tw_rect_contains(cells, cell) ? f->passes[tw_rect_index(cells, cell)] : NO_PASS;
}

static void list_gates(const void *context, tw_rect blocks, tw_patches *out) {
    TW_EACH (gate, &((const field *)context)->gates)
        if (tw_rect_overlaps(gate->bits, tw_rect_scale(blocks, TW_BLOCK_BITS)))
            tw_vec_push(out, *gate);
}

static void list_passes(const void *context, tw_rect cells, tw_points *out) {
    for (uint32_t i = 0; i < tw_rect_area(cells); i++)
        if (pass_at(context, tw_rect_cell(cells, i))) tw_vec_push(out, tw_rect_cell(cells, i));
}

static bool allows(const void *context, tw_point from, tw_point to) {
    require(pass_at(context, to), "asked about %d,%d, which is no pass", to.x, to.y);
    return pass_at(context, to) == OPEN_PASS || pass_at(context, to) == pass_at(context, from);
}

static tw_wayfinder *finder_on(const field *f) {
    return tw_wayfinder_create(f->map, (tw_way_source){list_gates, list_passes, f});
}

static void open_field(field *f, tw_map *map) {
    *f = (field){map, tw_costs_of(map), tw_alloc(tw_rect_area(map->cells), 1)};
    f->finder = finder_on(f);
}

static void close_field(field *f) {
    tw_wayfinder_destroy(f->finder);
    tw_sheet_clear(&f->sheet);
    tw_vec_clear(&f->gates);
    free(f->passes);
    tw_costs_clear(&f->costs);
    tw_map_destroy(f->map);
}

static void put_tile(field *f, size_t layer, tw_point cell, uint32_t gid) {
    const tw_layer *edited = &f->map->layers.items[layer];
    tw_rect cells = tw_rect_at(cell);
    tw_tiles_write(edited->tiles, cells, &gid);
    tw_wayfinder_forget(f->finder, tw_rect_union(tw_grid_extent(&f->map->grid, cells),
                                                 tw_collision_reach(f->map, edited, cells)));
}

static void put_pass(field *f, tw_point cell, uint8_t kind) {
    f->passes[tw_rect_index(f->map->cells, cell)] = kind;
    tw_wayfinder_forget(f->finder, tw_grid_extent(&f->map->grid, tw_rect_at(cell)));
}

static void change_at_random(field *f, tw_random *random) {
    tw_point cell = test_random_cell(f->map->cells, random);
    uint32_t kind = tw_random_below(random, 8);
    if (kind < 2) put_tile(f, WALL_LAYER, cell, kind ? WALL_GID : 0);
    if (kind == 2) put_tile(f, GROUND_LAYER, cell, TEST_MUD_GID);
    if (kind > 3) put_pass(f, cell, (uint8_t)tw_random_below(random, 3));
    if (kind != 3) return;
    tw_point bit = tw_point_floor_div(tw_grid_centre(&f->map->grid, cell), TW_BIT_UNITS);
    tw_rect bits = {bit.x + 5, bit.y - 30, bit.x + 7, bit.y + 30};
    tw_vec_push(&f->gates, (tw_patch){bits, TW_PLANES_WALL});
    tw_wayfinder_forget(f->finder, tw_rect_scale(bits, TW_BIT_UNITS));
}

static void paint_walls(field *f) {
    tw_rect box = tw_grid_extent(&f->map->grid, tw_rect_grow(f->map->cells, 2));
    f->sheet = tw_collision_patched_sheet(f->map, tw_rect_cover(box, TW_BLOCK_UNITS), &f->gates);
    f->walls = tw_walls_of_sheet(&f->sheet);
}

static tw_rect dot_at(const field *f, tw_point cell) {
    return tw_rect_around(tw_grid_centre(&f->map->grid, cell), (tw_point){2, 2});
}

static bool is_wall(field *f, tw_point cell) {
    return tw_walls_overlap(&f->walls, dot_at(f, cell));
}

static double cost_at(const field *f, tw_point cell) {
    uint16_t cost;
    tw_costs_read(&f->costs, f->map, tw_rect_at(cell), &cost);
    return cost / 100.0;
}

/* In tiles; 0 if the step is closed. */
static double slow_step(field *f, tw_point from, tw_point to) {
    const tw_grid *grid = &f->map->grid;
    tw_point a = tw_grid_centre(grid, from), b = tw_grid_centre(grid, to);
    bool hexagons = grid->orientation == TW_HEXAGONAL;
    if (is_wall(f, from) || is_wall(f, to) ||
        (pass_at(f, to) == CLOSED_PASS && pass_at(f, from) != CLOSED_PASS) ||
        !tw_line_is_clear(&f->walls, dot_at(f, from), tw_point_subtract(b, a)))
        return 0;
    const tw_point flanks[] = {{a.x, b.y}, {b.x, a.y}};
    for (int i = 0; i < 2 && !hexagons && a.x != b.x && a.y != b.y; i++) {
        tw_point flank = tw_grid_cell_at(grid, flanks[i]);
        if (is_wall(f, flank) || pass_at(f, flank)) return 0;
    }
    double length = hexagons ? 1 : hypot(b.x - a.x, b.y - a.y) / TW_TILE_UNITS;
    return length * (cost_at(f, from) + cost_at(f, to)) / 2;
}

static tw_way_permit permit_of(const field *f) {
    return (tw_way_permit){allows, f};
}

/* The least effort from `start` to each cell, by Dijkstra's method. Each step that it comes to is
 * checked against the walls. */
static uint64_t *least_efforts(field *f, tw_point start) {
    const tw_grid *grid = &f->map->grid;
    tw_rect cells = f->map->cells;
    /* Hexagons with no sides meet in a point, where painted walls close what whole cells do not. */
    bool pinched = grid->orientation == TW_HEXAGONAL && grid->hex_side_px == 0;
    uint64_t *efforts = tw_alloc(tw_rect_area(cells), sizeof *efforts);
    memset(efforts, UINT8_MAX, tw_rect_area(cells) * sizeof *efforts);
    if (is_wall(f, start)) return efforts;
    tw_heap heap = {0};
    efforts[tw_rect_index(cells, start)] = 0;
    for (tw_heap_push(&heap, 0, tw_rect_index(cells, start)); heap.count;) {
        uint32_t index = tw_heap_pop(&heap);
        tw_point cell = tw_rect_cell(cells, index);
        TW_EACH_ROW_WITHIN (row, grid, cell, 1) {
            for (tw_point next = {row.left, row.top}; next.x < row.right; next.x++) {
                uint32_t step = tw_wayfinder_step(f->finder, cell, next, permit_of(f));
                double tiles = tw_point_equal(cell, next) ? 0 : slow_step(f, cell, next);
                require(fabs((double)step / TW_EFFORT_TILE - tiles) <= tiles / 100 ||
                            (pinched && tiles == 0),
                        "from %d,%d to %d,%d is %u, not %g tiles", cell.x, cell.y, next.x, next.y,
                        step, tiles);
                if (!step || efforts[index] + step >= efforts[tw_rect_index(cells, next)]) continue;
                efforts[tw_rect_index(cells, next)] = efforts[index] + step;
                tw_heap_push(&heap, efforts[index] + step, tw_rect_index(cells, next));
            }
        }
    }
    tw_vec_clear(&heap);
    return efforts;
}

static void require_walkable(tw_wayfinder *finder, tw_way way, tw_point from,
                             tw_way_permit permit) {
    require(way.count, "there is no way");
    assert_point(way.cells[0], from.x, from.y);
    uint64_t effort = way.efforts[0];
    for (size_t i = 1; i < way.count; i++) {
        assert_int_not_equal(way.efforts[i], 0);
        assert_int_equal(way.efforts[i],
                         tw_wayfinder_step(finder, way.cells[i - 1], way.cells[i], permit));
        effort += way.efforts[i];
    }
    assert_int_equal(way.effort, effort);
}

TEST(test_wayfinder_finds_a_short_way_whenever_there_is_one) {
    double total = 0, worst = 0;
    int found = 0, refused = 0;
    for (int seed = 0; seed < TEST_GRID_COUNT; seed++) {
        tw_random random = {(uint64_t)seed};
        field f;
        open_field(&f, test_maze(seed, (tw_rect){-21, -13, 19, 23}, &random));
        for (int i = 0; i < 150; i++) change_at_random(&f, &random);
        paint_walls(&f);
        tw_point from = test_random_cell(f.map->cells, &random);
        uint64_t *efforts = least_efforts(&f, from);
        for (int i = 0; i < 30; i++) {
            tw_point to = test_random_cell(f.map->cells, &random);
            uint64_t least = efforts[tw_rect_index(f.map->cells, to)];
            tw_way way = tw_wayfinder_find(f.finder, from, to, permit_of(&f));
            require(way.outcome == (least == UINT64_MAX ? TW_PATH_NONE : TW_PATH_FOUND),
                    "seed %d: outcome %d", seed, way.outcome);
            refused += way.outcome == TW_PATH_NONE;
            if (way.outcome == TW_PATH_NONE) continue;
            require_walkable(f.finder, way, from, permit_of(&f));
            assert_point(way.cells[way.count - 1], to.x, to.y);
            double excess = least ? (double)way.effort / (double)least - 1 : (double)way.effort;
            total += excess;
            worst = TW_MAX(worst, excess);
            found++;
        }
        free(efforts);
        close_field(&f);
    }
    require(found > 500 && refused > 100, "%d found, %d refused", found, refused);
    require(total / found < 0.01 && worst < 0.15, "%g too long on average, and %g at worst",
            total / found, worst);
}

TEST(test_wayfinder_answers_owe_nothing_to_what_it_has_kept) {
    for (int seed = 0; seed < TEST_GRID_COUNT; seed += 3) {
        tw_random random = {(uint64_t)seed};
        field f;
        open_field(&f, test_maze(seed, (tw_rect){-30, -20, 20, 25}, &random));
        tw_wayfinder_prepare(f.finder, seed % 2 ? UINT32_MAX : 500);
        for (int round = 0; round < 6; round++) {
            for (int i = 0; i < 4; i++) change_at_random(&f, &random);
            tw_wayfinder *fresh = finder_on(&f);
            for (int i = 0; i < 8; i++) {
                tw_point from = test_random_cell(f.map->cells, &random);
                tw_point to = test_random_cell(f.map->cells, &random);
                tw_way kept = tw_wayfinder_find(f.finder, from, to, permit_of(&f));
                tw_way anew = tw_wayfinder_find(fresh, from, to, permit_of(&f));
                require(kept.outcome == anew.outcome && kept.work == anew.work &&
                            kept.count == anew.count && kept.effort == anew.effort,
                        "seed %d, round %d: the answers differ", seed, round);
                if (kept.count)
                    assert_memory_equal(kept.cells, anew.cells, kept.count * sizeof *kept.cells);
            }
            tw_wayfinder_destroy(fresh);
        }
        close_field(&f);
    }
}

TEST(test_wayfinder_goes_straight_over_open_ground) {
    for (int seed = 0; seed < TEST_GRID_COUNT; seed += 3) {
        tw_random random = {(uint64_t)seed};
        field f;
        open_field(&f, test_random_map_on(test_grid(seed), (tw_rect){-90, -9, 90, 60}, 0, &random));
        const tw_grid *grid = &f.map->grid;
        for (int i = 0; i < 10; i++) {
            tw_point from = test_random_cell(tw_rect_grow(f.map->cells, -2), &random);
            tw_point to = test_random_cell(tw_rect_grow(f.map->cells, -2), &random);
            tw_way way = tw_wayfinder_find(f.finder, from, to, anyone);
            int32_t steps = tw_grid_steps(grid, from, to);
            assert_int_equal(way.count, steps + 1);
            tw_point start = tw_grid_centre(grid, from), end = tw_grid_centre(grid, to);
            for (int32_t k = 1; k < steps; k++) {
                tw_point ruled = {start.x + (end.x - start.x) * k / steps,
                                  start.y + (end.y - start.y) * k / steps};
                assert_in_range(tw_grid_steps(grid, way.cells[k], tw_grid_cell_at(grid, ruled)), 0,
                                1);
            }
        }
        close_field(&f);
    }
}

TEST(test_wayfinder_goes_far_round_to_a_pass_that_is_open) {
    enum { HEXAGONS = 20, SIDE = 320, RANGE = SIDE / 2 };
    field f;
    open_field(&f, test_random_map_on(test_grid(HEXAGONS), (tw_rect){0, 0, SIDE, SIDE}, 0,
                                      &(tw_random){1}));
    tw_point near = {10, RANGE}, far = {SIDE - 10, RANGE};
    tw_point from = {12, RANGE - 3}, to = {12, RANGE + 3};
    for (int32_t x = 0; x < SIDE; x++)
        if (x != near.x && x != far.x) put_tile(&f, WALL_LAYER, (tw_point){x, RANGE}, WALL_GID);
    put_pass(&f, near, CLOSED_PASS);
    put_pass(&f, far, OPEN_PASS);
    assert_in_range(tw_wayfinder_find(f.finder, from, to, anyone).count, 7, 9);

    tw_way way = tw_wayfinder_find(f.finder, from, to, permit_of(&f));
    assert_int_equal(way.outcome, TW_PATH_FOUND);
    require_walkable(f.finder, way, from, permit_of(&f));
    const tw_grid *grid = &f.map->grid;
    int32_t least = tw_grid_steps(grid, from, far) + tw_grid_steps(grid, far, to);
    assert_in_range(way.count - 1, least, least + least / 50);
    assert_in_range(way.work, 1, SIDE * SIDE / 8);

    f.passes[tw_rect_index(f.map->cells, far)] = CLOSED_PASS; /* It need not be told. */
    way = tw_wayfinder_find(f.finder, from, to, permit_of(&f));
    assert_int_equal(way.outcome, TW_PATH_NONE);
    assert_in_range(way.work, 1, SIDE * SIDE / 100);
    assert_int_equal(tw_wayfinder_find(f.finder, from, near, permit_of(&f)).outcome, TW_PATH_NONE);
    assert_int_equal(tw_wayfinder_find(f.finder, near, to, permit_of(&f)).outcome, TW_PATH_FOUND);
    close_field(&f);
}

TEST(test_wayfinder_crosses_a_vast_map_a_part_at_a_time) {
    tw_map *map = test_random_map((tw_rect){-3, -3, 4, 4}, 0, &(tw_random){1});
    map->cells = tw_grid_limit(&map->grid);
    for (int i = 0; i < 4; i++) /* They shut in 0,0. */
        tw_tiles_write(map->layers.items[WALL_LAYER].tiles, tw_rect_at(tw_direction_step(2 * i)),
                       &(uint32_t){WALL_GID});
    tw_wayfinder *finder = tw_wayfinder_create(map, (tw_way_source){0});
    tw_wayfinder_prepare(finder, UINT32_MAX);
    tw_point corner = {map->cells.left, map->cells.top}, at = {-3000, 500}, goal = {5, 5};
    assert_int_equal(tw_wayfinder_find(finder, corner, (tw_point){0}, anyone).outcome,
                     TW_PATH_NONE);
    assert_int_equal(tw_wayfinder_find(finder, at, (tw_point){INT32_MAX, 0}, anyone).outcome,
                     TW_PATH_NONE);
    int parts = 0;
    for (tw_way way = {TW_PATH_TOO_FAR}; way.outcome == TW_PATH_TOO_FAR; parts++) {
        require(parts < 20, "it got no further than %d,%d", at.x, at.y);
        way = tw_wayfinder_find(finder, at, goal, anyone);
        require_walkable(finder, way, at, anyone);
        at = way.cells[way.count - 1];
    }
    assert_point(at, goal.x, goal.y);
    assert_true(parts > 1);
    tw_wayfinder_destroy(finder);
    tw_map_destroy(map);
}

RUN_TESTS(cmocka_unit_test(test_wayfinder_finds_a_short_way_whenever_there_is_one),
          cmocka_unit_test(test_wayfinder_answers_owe_nothing_to_what_it_has_kept),
          cmocka_unit_test(test_wayfinder_goes_straight_over_open_ground),
          cmocka_unit_test(test_wayfinder_goes_far_round_to_a_pass_that_is_open),
          cmocka_unit_test(test_wayfinder_crosses_a_vast_map_a_part_at_a_time))
