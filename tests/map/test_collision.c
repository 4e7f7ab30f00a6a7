/* Walls as geometry, on every kind of grid. test_solidity.c has the rules. */
#include "map/projection.h"
#include "map/walls/collision.h"
#include "map/walls/raster.h"
#include "map/walls/solidity.h"
#include "motion/body.h"
#include "support/grids.h"
#include "support/test.h"
#include "support/worlds.h"

static const tw_rect map_cells = {-7, -6, 6, 7};

static void decide(tw_map *map, tw_map_options options) {
    assert_ok(tw_solidity_decide(map, &options, &err));
}

static void put(tw_map *map, size_t layer, tw_point cell, uint32_t gid) {
    tw_tiles_write(map->layers.items[layer].tiles, tw_rect_at(cell), &gid);
}

static tw_sheet sheet_around(const tw_map *map, tw_rect cells) {
    return tw_collision_sheet(map,
                              tw_rect_cover(tw_grid_extent(&map->grid, cells), TW_BLOCK_UNITS));
}

TEST(test_collision_cells_are_solid_by_their_own_outline) {
    for (int i = 0; i < TEST_GRID_COUNT; i++) {
        tw_random random = {(uint64_t)i};
        tw_map *map = test_random_map_on(test_grid(i), map_cells, 40, &random);
        tw_rect rooms[] = {{-7, -6, 0, 3}, {0, -2, 9, 7}}, cells = tw_rect_grow(map_cells, 2);
        for (size_t room = 0; i % 3 && room < 2; room++) tw_vec_push(&map->rooms, rooms[room]);
        bool empty_is_solid = i % 5 < 2, solid[17 * 17];
        decide(map, (tw_map_options){.empty_is_solid = empty_is_solid});
        tw_collision_solid_cells(map, cells, solid);
        for (uint32_t at = 0; at < TW_COUNT(solid); at++) {
            tw_point cell = tw_rect_cell(cells, at);
            bool wall = tw_tiles_get(map->layers.items[WALL_LAYER].tiles, cell);
            bool bare = !tw_tiles_get(map->layers.items[GROUND_LAYER].tiles, cell);
            bool inside = tw_rect_contains(map_cells, cell) &&
                          (!map->rooms.count || tw_rect_contains(rooms[0], cell) ||
                           tw_rect_contains(rooms[1], cell));
            require(solid[at] == (wall || !inside || (bare && empty_is_solid)),
                    "grid %d, cell %d,%d", i, cell.x, cell.y);
        }
        tw_map_destroy(map);
    }
}

TEST(test_collision_works_at_the_limit_of_the_coordinates) {
    for (int i = 0; i < TEST_GRID_COUNT; i++) {
        tw_map *map = test_random_map_on(test_grid(i), map_cells, 0, &(tw_random){1});
        map->cells = tw_grid_limit(&map->grid);
        decide(map, (tw_map_options){0});
        for (int corner = 0; corner < 4; corner++) {
            tw_rect pair =
                tw_rect_move((tw_rect){0, 0, 2, 1},
                             (tw_point){corner & 1 ? map->cells.right - 2 : map->cells.left,
                                        corner & 2 ? map->cells.bottom - 1 : map->cells.top});
            put(map, WALL_LAYER, (tw_point){pair.left, pair.top}, WALL_GID);
            bool solid[2];
            tw_collision_solid_cells(map, pair, solid);
            require(solid[0] && !solid[1], "grid %d, corner %d", i, corner);
        }
        tw_map_destroy(map);
    }
}

/* Gives tile 1 a shape that sticks out of its cell. */
static void add_overhanging_tile(tw_map *map, tw_tile *tile, tw_object *shape) {
    tw_point size = map->grid.tile_px;
    *shape = TW_OBJECT_BLANK;
    shape->shape = TW_SHAPE_ELLIPSE;
    shape->position = (tw_pixels){-size.x, 3};
    shape->size = (tw_pixels){2.5 * size.x, size.y / 3.0};
    shape->rotation = 20;
    *tile = TW_TILE_BLANK;
    tile->shapes = shape;
    tile->shape_count = 1;
    map->tilesets.items[0].tiles = tile;
    map->tilesets.items[0].tile_count = 1;
    map->tilesets.items[0].offset_px = (tw_point){4, -7};
    decide(map, (tw_map_options){0});
}

static bool masks_differ(const tw_sheet *a, const tw_sheet *b, tw_point block) {
    return memcmp(tw_sheet_mask(a, tw_rect_index(a->blocks, block)),
                  tw_sheet_mask(b, tw_rect_index(b->blocks, block)), sizeof(tw_mask)) != 0;
}

TEST(test_collision_an_edit_stays_in_its_reach_and_sheets_agree) {
    for (int i = 0; i < TEST_GRID_COUNT; i++) {
        tw_random random = {(uint64_t)i};
        tw_map *map = test_random_map_on(test_grid(i), (tw_rect){0, 0, 1, 1}, 0, &random);
        map->cells = tw_rect_scale(map_cells, 20);
        tw_tile tile;
        tw_object shape;
        add_overhanging_tile(map, &tile, &shape);
        size_t layer = i % 3 ? OFFSET_WALL_LAYER : WALL_LAYER;
        tw_point cell = {-20 - i % 3, 20 + i % 7};
        tw_rect reach = tw_collision_reach(map, &map->layers.items[layer], tw_rect_at(cell));
        tw_rect blocks = tw_rect_grow(tw_rect_cover(reach, TW_BLOCK_UNITS), 2);
        put(map, layer, cell, 1 | tw_random_below(&random, 16) * TW_GID_TURN_HEX);
        tw_sheet whole = tw_collision_sheet(map, blocks);
        tw_walls walls = tw_walls_of_sheet(&whole);
        tw_rect solid = tw_walls_within(&walls, tw_rect_scale(blocks, TW_BLOCK_UNITS));
        require(tw_rect_area(solid) &&
                    tw_rect_area(tw_rect_union(solid, reach)) == tw_rect_area(reach),
                "grid %d", i);
        for (uint32_t at = 0; at < tw_rect_area(blocks); at++) {
            tw_sheet part = tw_collision_sheet(map, tw_rect_at(tw_rect_cell(blocks, at)));
            require(!masks_differ(&part, &whole, tw_rect_cell(blocks, at)), "grid %d", i);
            tw_sheet_clear(&part);
        }
        tw_sheet_clear(&whole);
        tw_map_destroy(map);
    }
}

/* A layer is painted the long way once it has held a tile with a shape, even if that has gone. */
TEST(test_collision_layers_of_plain_tiles_give_the_same_walls_the_short_way) {
    const tw_rect cells = {-40, -40, 40, 40}, blocks = {-32, -35, 45, 20};
    for (int i = 0; i < TEST_GRID_COUNT; i++) {
        tw_map *map = test_random_map_on(test_grid(i), cells, 30, &(tw_random){(uint64_t)i});
        tw_tile tile;
        tw_object shape;
        add_overhanging_tile(map, &tile, &shape);
        map->tilesets.items[0].id_limit++;
        tile.id = TEST_GID_LIMIT - 1;
        decide(map, (tw_map_options){0});
        tw_sheet quick = tw_collision_sheet(map, blocks);
        for (size_t layer = 0; layer < map->layers.count; layer++) {
            uint32_t gid = tw_tiles_get(map->layers.items[layer].tiles, (tw_point){0});
            put(map, layer, (tw_point){0}, TEST_GID_LIMIT);
            put(map, layer, (tw_point){0}, gid);
        }
        tw_sheet slow = tw_collision_sheet(map, blocks);
        for (uint32_t at = 0; at < tw_rect_area(blocks); at++)
            require(!masks_differ(&quick, &slow, tw_rect_cell(blocks, at)), "grid %d", i);
        tw_sheet_clear(&quick);
        tw_sheet_clear(&slow);
        tw_map_destroy(map);
    }
}

enum { PLOT_BITS = 32 };

/* Marks what can be reached from x,y. */
static void flood(bool blocked[PLOT_BITS][PLOT_BITS], int32_t x, int32_t y) {
    static const tw_point sides[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    TW_VEC(tw_point) open = {0};
    tw_vec_push(&open, (tw_point){x, y});
    while (open.count) {
        tw_point at = tw_vec_pop(&open);
        if (!tw_rect_contains((tw_rect){0, 0, PLOT_BITS, PLOT_BITS}, at) || blocked[at.y][at.x])
            continue;
        blocked[at.y][at.x] = true;
        for (int i = 0; i < 4; i++) tw_vec_push(&open, tw_point_add(at, sides[i]));
    }
    tw_vec_clear(&open);
}

TEST(test_raster_no_line_or_sliver_leaks) {
    tw_random random = {7};
    tw_outline outline = {0};
    for (int round = 0; round < 3000; round++) {
        /* From beyond the left of the plot to beyond its right, or from above to below. */
        tw_pixels points[6];
        for (int i = 0; i < 3; i++) {
            double along = i == 1 ? tw_random_between(&random, 0, 512) : i * 300 - 40;
            double across =
                tw_random_between(&random, 5, 59) * 8 + (round & 4 ? round % 13 * 0.6 : 0);
            points[i] = round & 1 ? (tw_pixels){along, across} : (tw_pixels){across, along};
            points[5 - i] = (tw_pixels){points[i].x + round % 3, points[i].y + round % 5};
        }
        tw_object line = {.shape = round & 2 ? TW_SHAPE_POLYGON : TW_SHAPE_POLYLINE,
                          .points = points,
                          .point_count = round & 2 ? 6 : 3};
        tw_outline_trace(&outline, &line, tw_transform_move(0, 0));
        tw_patches patches = {0};
        tw_raster_outline(&patches, &outline, (tw_rect){0, 0, PLOT_BITS, PLOT_BITS},
                          TW_PLANES_WALL);
        bool blocked[PLOT_BITS][PLOT_BITS] = {0};
        TW_EACH (patch, &patches) {
            for (uint32_t i = 0; i < tw_rect_area(patch->bits); i++) {
                tw_point bit = tw_rect_cell(patch->bits, i);
                blocked[bit.y][bit.x] = true;
            }
        }
        flood(blocked, 0, 0);
        require(!blocked[PLOT_BITS - 1][PLOT_BITS - 1], "round %d leaks", round);
        tw_vec_clear(&patches);
    }
    tw_vec_clear(&outline.corners);
}

static tw_map *regular_hexagons(int index, uint32_t percent) {
    tw_grid grid = {.orientation = TW_HEXAGONAL,
                    .tile_px = index & 1 ? (tw_point){64, 56} : (tw_point){56, 64},
                    .hex_side_px = 32,
                    .stagger_x = index & 1,
                    .stagger_even = index & 2};
    return test_random_map_on(grid, (tw_rect){-8, -8, 9, 9}, percent, &(tw_random){1});
}

/* Digs a corridor from cell 0,0, and returns its far end. */
static tw_point dig(tw_map *map, int direction) {
    tw_point cell = {0}, around[TW_GRID_MAX_NEIGHBOURS];
    put(map, WALL_LAYER, cell, 0);
    for (int i = 0; i < 6; i++) {
        tw_grid_neighbours(&map->grid, cell, around);
        cell = around[direction];
        put(map, WALL_LAYER, cell, 0);
    }
    return cell;
}

static int32_t key_for(int32_t distance) {
    return (TW_ORDER(distance, 0)) * TW_HEADING_FULL;
}

static bool walks_to(const tw_map *map, tw_walls *walls, tw_point heading, tw_point end) {
    tw_body body = {.position = tw_grid_centre(&map->grid, (tw_point){0}),
                    .size = {TEST_BODY, TEST_BODY},
                    .speed = TEST_SPEED};
    tw_body_steer(&body, heading);
    for (int tick = 0; tick < 150; tick++) {
        tw_body_step(&body, &(tw_physics){0}, walls);
        assert_false(tw_walls_overlap(walls, tw_body_box(&body)));
        if (tw_point_equal(tw_grid_cell_at(&map->grid, body.position), end)) return true;
    }
    return false;
}

TEST(test_collision_a_body_slides_down_a_corridor_of_hexagons) {
    for (int i = 0; i < 4 * 6; i++) {
        tw_map *map = regular_hexagons(i / 6, 100);
        tw_point end = dig(map, i % 6);
        tw_sheet sheet = sheet_around(map, map->cells);
        tw_walls walls = tw_walls_of_sheet(&sheet);
        tw_point way = tw_point_subtract(tw_grid_centre(&map->grid, end),
                                         tw_grid_centre(&map->grid, (tw_point){0}));
        /* Straight at it, and with the nearest of a keyboard's eight directions. */
        require(walks_to(map, &walls, (tw_point){way.x / 24, way.y / 24}, end), "case %d", i);
        require(walks_to(map, &walls, (tw_point){key_for(way.x), key_for(way.y)}, end),
                "case %d, by keys", i);
        tw_sheet_clear(&sheet);
        tw_map_destroy(map);
    }
}

TEST(test_collision_a_body_that_leans_on_a_wall_of_hexagons_slides_along_it) {
    for (int i = 0; i < 4 * 4; i++) {
        tw_map *map = regular_hexagons(i / 4, 100);
        bool columns = map->grid.stagger_x;
        for (int32_t along = -8; along < 9; along++)
            put(map, WALL_LAYER, columns ? (tw_point){0, along} : (tw_point){along, 0}, 0);
        tw_sheet sheet = sheet_around(map, map->cells);
        tw_walls walls = tw_walls_of_sheet(&sheet);
        tw_point keys = {i & 1 ? 1 : -1, i & 2 ? 1 : -1};
        tw_point end = columns ? (tw_point){0, 5 * keys.y} : (tw_point){5 * keys.x, 0};
        require(walks_to(map, &walls, (tw_point){key_for(keys.x), key_for(keys.y)}, end), "case %d",
                i);
        tw_sheet_clear(&sheet);
        tw_map_destroy(map);
    }
}

RUN_TESTS(cmocka_unit_test(test_collision_cells_are_solid_by_their_own_outline),
          cmocka_unit_test(test_collision_works_at_the_limit_of_the_coordinates),
          cmocka_unit_test(test_collision_an_edit_stays_in_its_reach_and_sheets_agree),
          cmocka_unit_test(test_collision_layers_of_plain_tiles_give_the_same_walls_the_short_way),
          cmocka_unit_test(test_raster_no_line_or_sliver_leaks),
          cmocka_unit_test(test_collision_a_body_slides_down_a_corridor_of_hexagons),
          cmocka_unit_test(test_collision_a_body_that_leans_on_a_wall_of_hexagons_slides_along_it))
