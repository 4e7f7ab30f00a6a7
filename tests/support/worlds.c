#include "support/worlds.h"

#include "map/walls/solidity.h"
#include "support/test.h"
#include "world/land/territory.h"
#include "world/reload.h"

static const tw_grid square_grid = {.tile_px = {16, 16}};

static tw_map *empty_map(tw_grid grid, tw_rect cells) {
    tw_map *map = tw_map_create("test.tmx");
    map->grid = grid;
    tw_grid_init(&map->grid);
    map->cells = cells;
    tw_tileset tileset = TW_TILESET_BLANK;
    tileset.first_gid = 1;
    tileset.id_limit = TEST_GID_LIMIT - 1;
    tileset.tile_px = grid.tile_px;
    tw_vec_push(&map->tilesets, tileset);
    tw_map_add_layer(map, TW_LAYER_TILES, "ground", -1);
    tw_map_add_layer(map, TW_LAYER_TILES, "walls", -1);
    tw_layer *offset = tw_map_add_layer(map, TW_LAYER_TILES, "offset walls", -1);
    offset->offset = (tw_pixels){5, -3};
    assert_ok(tw_solidity_decide(map, &(tw_map_options){0}, &err));
    return map;
}

static void put(tw_map *map, size_t layer, tw_point cell, uint32_t gid) {
    tw_tiles_write(map->layers.items[layer].tiles, tw_rect_at(cell), &gid);
}

tw_map *test_random_map(tw_rect cells, uint32_t percent, tw_random *random) {
    return test_random_map_on(square_grid, cells, percent, random);
}

tw_map *test_random_map_on(tw_grid grid, tw_rect cells, uint32_t percent, tw_random *random) {
    tw_map *map = empty_map(grid, cells);
    size_t count = tw_rect_area(cells);
    uint32_t *gids = tw_alloc(count, sizeof *gids);
    for (size_t i = 0; i < count; i++) gids[i] = tw_random_below(random, TEST_GID_LIMIT);
    tw_tiles_write(map->layers.items[GROUND_LAYER].tiles, cells, gids);
    for (size_t i = 0; i < count; i++)
        gids[i] = tw_random_below(random, 100) < percent ? WALL_GID : 0;
    tw_tiles_write(map->layers.items[WALL_LAYER].tiles, cells, gids);
    free(gids);
    return map;
}

tw_map *test_drawn_map(const char *rows) {
    int32_t width = (int32_t)strcspn(rows, "\n"), height = (int32_t)strlen(rows) / (width + 1);
    tw_map *map = empty_map(square_grid, (tw_rect){0, 0, width, height});
    for (int32_t i = 0; rows[i]; i++)
        if (rows[i] == '#')
            put(map, WALL_LAYER, (tw_point){i % (width + 1), i / (width + 1)}, WALL_GID);
    return map;
}

tw_world_config test_world_config(void) {
    return (tw_world_config){.seed = 1,
                             .chunk_size = 8,
                             .view_radius = 1,
                             .view_margin = 2 * TW_TILE_UNITS,
                             .player_size = {TEST_BODY, TEST_BODY},
                             .player_speed = TEST_SPEED,
                             .tick_rate = 20,
                             .rewind_ticks = 4,
                             .path_nodes_per_tick = 50000,
                             .input_lead_ticks = 20,
                             .camera_chunks_per_s = 4,
                             .cold_ticks = 5,
                             .max_entities = 100000};
}

tw_physics test_physics(tw_gait gait) {
    return (tw_physics){.gait = gait, .diagonals = true, .gravity = {32, 320}, .jump_speed = 215};
}

tw_world *test_world(tw_map *map, tw_world_config config) {
    tw_world *world;
    assert_ok(tw_world_create(map, &config, &world, &err));
    return world;
}

void test_adopt(tw_world *world, tw_world *fresh) {
    tw_reload_adopt(world, fresh);
    tw_world_destroy(fresh);
}

void test_steps(tw_world *world, int count) {
    for (int i = 0; i < count; i++) {
        tw_world_step(world);
        tw_world_forget_changes(world);
    }
}

tw_avatar *test_avatar(tw_world *world, uint32_t seat_index, uint32_t serial) {
    tw_placement body = {.name = "tester", .owner = seat_index + 1};
    tw_avatar *avatar;
    assert_ok(tw_avatar_create(world, (tw_seat){seat_index, serial}, body, false, &avatar, &err));
    return avatar;
}

tw_point test_random_heading(tw_random *random) {
    if (tw_random_below(random, 4) == 0)
        return (tw_point){tw_random_between(random, -200, 200),
                          tw_random_between(random, -200, 200)};
    return (tw_point){tw_random_between(random, -1, 2) * TW_HEADING_FULL,
                      tw_random_between(random, -1, 2) * TW_HEADING_FULL};
}

uint64_t test_set_owner(tw_world *world, tw_point cell, tw_guild_id guild) {
    tw_cellset one = {0};
    tw_cellset_add(&one, tw_rect_at(cell));
    uint64_t count =
        guild ? tw_territory_claim(world, guild, &one, true) : tw_territory_release(world, 0, &one);
    tw_cellset_clear(&one);
    return count;
}
