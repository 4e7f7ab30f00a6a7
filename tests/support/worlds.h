/* Small worlds built in memory. Their maps have the layers and tiles named here. */
#pragma once
#include "world/world.h"

enum { GROUND_LAYER, WALL_LAYER, OFFSET_WALL_LAYER, WALL_GID = 2, TEST_GID_LIMIT = 9 };
enum { TEST_BODY = 192, TEST_SPEED = 64 };

/* Has random walls on `percent` of its cells, and no spawn. */
tw_map *test_random_map(tw_rect cells, uint32_t percent, tw_random *random);
tw_map *test_random_map_on(tw_grid grid, tw_rect cells, uint32_t percent, tw_random *random);

/* From rows that each end with a newline, in which '#' is a wall. */
tw_map *test_drawn_map(const char *rows);

/* Chunks are 8 tiles across, and the margin is 2. */
tw_world_config test_world_config(void);
tw_physics test_physics(tw_gait gait);
tw_world *test_world(tw_map *map, tw_world_config config);

/* Has `world` adopt the map of `fresh`, and destroys that. */
void test_adopt(tw_world *world, tw_world *fresh);

/* Steps a world whose changes nobody reads. */
void test_steps(tw_world *world, int count);

/* Its player's id is one more than the seat's index. */
tw_avatar *test_avatar(tw_world *world, uint32_t seat_index, uint32_t serial);
tw_point test_random_heading(tw_random *random);

/* The cell becomes the guild's, or free if that is 0. Returns how many cells that changed. */
uint64_t test_set_owner(tw_world *world, tw_point cell, tw_guild_id guild);

static inline tw_point test_centre(int32_t x, int32_t y) {
    return (tw_point){x * TW_TILE_UNITS + TW_TILE_UNITS / 2, y * TW_TILE_UNITS + TW_TILE_UNITS / 2};
}
