#include "support/mazes.h"

#include "map/walls/solidity.h"
#include "support/grids.h"
#include "support/test.h"

static tw_tile *tile_of(tw_map *map, uint32_t gid) {
    tw_tileset *tileset = &map->tilesets.items[0];
    if (!tileset->tiles) {
        tileset->tile_count = tileset->id_limit;
        tileset->tiles = tw_arena_alloc(&map->arena, tileset->tile_count, sizeof(tw_tile));
        for (uint32_t id = 0; id < tileset->id_limit; id++) {
            tileset->tiles[id] = TW_TILE_BLANK;
            tileset->tiles[id].id = id;
        }
    }
    return &tileset->tiles[gid - tileset->first_gid];
}

void test_add_mud(tw_map *map) {
    tw_properties_add(&map->arena, &tile_of(map, TEST_MUD_GID)->properties,
                      tw_property_of("cost", "float", "4.5"));
}

void test_add_costs(tw_map *map) {
    test_add_mud(map);
    tw_properties_add(&map->arena, &tile_of(map, TEST_ROAD_GID)->properties,
                      tw_property_of("cost", "float", "0.5"));
}

void test_add_fences(tw_map *map) {
    tw_tile *fence = tile_of(map, TEST_FENCE_GID);
    fence->shape_count = 2;
    fence->shapes = tw_arena_alloc(&map->arena, 2, sizeof(tw_object));
    fence->shapes[0] = fence->shapes[1] = TW_OBJECT_BLANK;
    fence->shapes[0].size = (tw_pixels){map->grid.tile_px.x, 1};
    fence->shapes[1].size = (tw_pixels){1, map->grid.tile_px.y};

    /* Its shapes would be walls on the ground too. */
    tw_tiles *ground = map->layers.items[GROUND_LAYER].tiles;
    for (uint32_t i = 0; i < tw_rect_area(map->cells); i++) {
        tw_point cell = tw_rect_cell(map->cells, i);
        if (tw_tiles_get(ground, cell) == TEST_FENCE_GID)
            tw_tiles_write(ground, tw_rect_at(cell), &(uint32_t){0});
    }
    assert_ok(tw_solidity_decide(map, &(tw_map_options){0}, &err));
}

tw_point test_random_cell(tw_rect cells, tw_random *random) {
    return tw_rect_cell(cells, tw_random_below(random, (uint32_t)tw_rect_area(cells)));
}

static void draw_lines(tw_map *map, size_t layer, uint32_t gid, uint32_t count, int32_t longest,
                       tw_random *random) {
    while (count--) {
        tw_point cell = test_random_cell(map->cells, random);
        tw_point step = {tw_random_between(random, -1, 2), tw_random_between(random, 0, 2)};
        for (int32_t left = tw_random_between(random, 1, longest + 1);
             left && tw_rect_contains(map->cells, cell); left--, cell = tw_point_add(cell, step))
            tw_tiles_write(map->layers.items[layer].tiles, tw_rect_at(cell), &gid);
    }
}

tw_map *test_maze(int grid_index, tw_rect cells, tw_random *random) {
    static const uint32_t percents[] = {0, 1, 3, 10, 25};
    uint32_t percent = percents[tw_random_below(random, TW_COUNT(percents))];
    tw_map *map = test_random_map_on(test_grid(grid_index), cells, percent, random);
    uint32_t lines = (uint32_t)tw_rect_area(cells) / 200;
    draw_lines(map, WALL_LAYER, WALL_GID, lines, 24, random);
    if (tw_random_below(random, 3) == 0) test_add_costs(map);
    if (tw_random_below(random, 2) == 0) {
        test_add_fences(map);
        draw_lines(map, WALL_LAYER, TEST_FENCE_GID, lines, 8, random);
        draw_lines(map, OFFSET_WALL_LAYER, WALL_GID, lines, 2, random);
    }
    return map;
}
