#include "map/load.h"
#include "map/projection.h"
#include "map/spawn.h"
#include "map/walls/census.h"
#include "map/walls/collision.h"
#include "support/files.h"
#include "support/test.h"
#include "support/worlds.h"

static const tw_point body = {128, 128};

static const tw_grid grids[] = {
    {TW_ORTHOGONAL, {16, 16}},
    {TW_ORTHOGONAL, {24, 16}},
    {TW_ISOMETRIC, {32, 16}},
    {TW_STAGGERED, {32, 16}},
    {TW_STAGGERED, {32, 16}, .stagger_x = true, .stagger_even = true},
    {TW_HEXAGONAL, {28, 32}, 16},
    {TW_HEXAGONAL, {28, 32}, 16, .stagger_even = true},
    {TW_HEXAGONAL, {32, 28}, 16, .stagger_x = true},
};

static const char *const orientations[] = {
    "orientation='orthogonal'", "orientation='isometric'",
    "orientation='staggered' staggeraxis='y' staggerindex='odd'",
    "orientation='hexagonal' staggeraxis='x' staggerindex='even' hexsidelength='8'"};

static tw_map *load(const char *attributes, const char *layers) {
    const char *path = test_file("spawn.tmx",
                                 "<map %s width='40' height='40' tilewidth='16' tileheight='16'>"
                                 "<tileset firstgid='1' name='t' tilecount='4' tilewidth='16' "
                                 "tileheight='16'><image source='t.png'/></tileset>%s</map>",
                                 attributes, layers);
    tw_map *map;
    assert_ok(tw_map_load(path, &(tw_map_options){0}, &map, &err));
    return map;
}

enum { PICKS = 40 };

static void pick(const tw_map *map, tw_rect cells, tw_point starts[PICKS]) {
    tw_spawns spawns;
    assert_ok(tw_spawns_init(&spawns, map, body, &err));
    tw_sheet sheet =
        tw_collision_sheet(map, tw_rect_cover(tw_grid_extent(&map->grid, cells), TW_BLOCK_UNITS));
    tw_walls walls = tw_walls_of_sheet(&sheet);
    tw_random random = {1};
    for (int i = 0; i < PICKS; i++) starts[i] = tw_spawns_pick(&spawns, map, &walls, body, &random);
    tw_sheet_clear(&sheet);
    tw_spawns_clear(&spawns);
}

/* Counts the open cells that are joined to `cell`, and closes them. */
static uint32_t flood(const tw_map *map, bool *solid, tw_point cell) {
    if (!tw_rect_contains(map->cells, cell) || solid[tw_rect_index(map->cells, cell)]) return 0;
    solid[tw_rect_index(map->cells, cell)] = true;
    tw_point neighbours[TW_GRID_MAX_NEIGHBOURS];
    uint32_t count = 1;
    for (int i = tw_grid_neighbours(&map->grid, cell, neighbours); i--;)
        count += flood(map, solid, neighbours[i]);
    return count;
}

TEST(test_open_area_and_census_agree_with_the_tiles_on_every_grid) {
    tw_rect cells = {-7, -131, 16, 9};
    for (size_t i = 0; i < TW_COUNT(grids); i++) {
        tw_map *map = test_random_map_on(grids[i], cells, 42, &(tw_random){i});
        uint32_t count = (uint32_t)tw_rect_area(cells), walls = 0, largest = 0;
        bool *solid = tw_alloc(count, sizeof *solid);
        for (uint32_t j = 0; j < count; j++)
            walls += solid[j] =
                tw_tiles_get(map->layers.items[WALL_LAYER].tiles, tw_rect_cell(cells, j));
        assert_int_equal(tw_census_take(map, false).solid_cells, walls);

        tw_open_area area = tw_open_area_find(map, (tw_point){64, 64});
        assert_int_equal(area.free_cell_count, count - walls);
        assert_int_equal(flood(map, solid, tw_open_area_pick(&area, &(tw_random){0})),
                         area.cell_count);
        for (uint32_t j = 0; j < count; j++) {
            uint32_t size = flood(map, solid, tw_rect_cell(cells, j));
            largest = TW_MAX(largest, size);
        }
        assert_in_range(largest, 0, area.cell_count);
        tw_open_area_clear(&area);
        free(solid);
        tw_map_destroy(map);
    }
}

TEST(test_open_area_does_not_reach_through_a_thin_wall) {
    for (size_t i = 0; i < TW_COUNT(orientations); i++) {
        for (int x = 160; x < 176; x += 3) {
            char layers[200];
            snprintf(layers, sizeof layers,
                     "<objectgroup name='walls'><object x='%d' y='-50'>"
                     "<polyline points='0,0 0,800'/></object></objectgroup>",
                     x);
            tw_map *map = load(orientations[i], layers);
            tw_open_area area = tw_open_area_find(map, (tw_point){32, 32});
            assert_in_range(area.cell_count, 800, 1250);
            tw_open_area_clear(&area);
            tw_map_destroy(map);
        }
    }
}

TEST(test_open_area_of_a_sparse_map_is_where_most_is_drawn) {
    tw_map *map =
        load("infinite='1'",
             "<layer name='ground'><data encoding='csv'>"
             "<chunk x='-1000000' y='0' width='1' height='1'>1</chunk>"
             "<chunk x='127' y='2000000' width='2' height='2'>1,1,1,1</chunk></data></layer>");
    tw_rect drawn = {127, 2000000, 129, 2000002};
    tw_point starts[PICKS];
    pick(map, tw_rect_grow(drawn, 2), starts);
    for (int i = 0; i < PICKS; i++)
        assert_true(tw_rect_contains(drawn, tw_grid_cell_at(&map->grid, starts[i])));
    tw_map_destroy(map);
}

TEST(test_spawn_spreads_players_within_a_turned_shape_on_every_orientation) {
    for (size_t i = 0; i < TW_COUNT(orientations); i++) {
        tw_map *map = load(orientations[i], "<objectgroup><object name='spawn' x='200' y='90' "
                                            "width='120' height='50' rotation='30'><ellipse/>"
                                            "</object></objectgroup>");
        const tw_layer *layer = &map->layers.items[0];
        tw_point starts[PICKS];
        pick(map, map->cells, starts);
        int repeats = 0;
        for (int j = 0; j < PICKS; j++) {
            assert_true(tw_map_object_contains(map, layer, layer->objects, starts[j]));
            repeats += tw_point_equal(starts[j], starts[0]);
        }
        assert_in_range(repeats, 1, PICKS / 4);
        tw_map_destroy(map);
    }
}

TEST(test_spawn_finds_the_one_free_cell_of_a_rectangle) {
    tw_map *map =
        load("", "<objectgroup><object name='spawn' width='640' height='480'/></objectgroup>"
                 "<objectgroup name='walls'><object width='640' height='464'/>"
                 "<object x='16' y='464' width='624' height='16'/></objectgroup>");
    tw_point starts[PICKS];
    pick(map, map->cells, starts);
    for (int i = 0; i < PICKS; i++) assert_point(tw_grid_cell_at(&map->grid, starts[i]), 0, 29);
    tw_map_destroy(map);
}

TEST(test_spawn_takes_the_middle_of_a_marker) {
    static const char *const objects[] = {
        "<object type='PlayerStart' x='16' y='32' width='32' height='32'/>",
        "<object name='Maggot' type='spawn'/><object type='spawn' x='32' y='48'/>",
        "<object name='start' x='32' y='48'><point/></object>",
        "<object name='spawn' gid='1' x='0' y='80' width='64' height='64'/>",
        "<object name='Player'/><object class='player_spawn' x='32' y='48'/>"};
    for (size_t i = 0; i < TW_COUNT(objects); i++) {
        char layers[200];
        snprintf(layers, sizeof layers, "<objectgroup>%s</objectgroup>", objects[i]);
        tw_map *map = load("", layers);
        tw_point starts[PICKS];
        pick(map, map->cells, starts);
        for (int j = 0; j < PICKS; j++)
            assert_point(starts[j], 2 * TW_TILE_UNITS, 3 * TW_TILE_UNITS);
        tw_map_destroy(map);
    }
}

RUN_TESTS(cmocka_unit_test(test_open_area_and_census_agree_with_the_tiles_on_every_grid),
          cmocka_unit_test(test_open_area_does_not_reach_through_a_thin_wall),
          cmocka_unit_test(test_open_area_of_a_sparse_map_is_where_most_is_drawn),
          cmocka_unit_test(test_spawn_spreads_players_within_a_turned_shape_on_every_orientation),
          cmocka_unit_test(test_spawn_finds_the_one_free_cell_of_a_rectangle),
          cmocka_unit_test(test_spawn_takes_the_middle_of_a_marker))
