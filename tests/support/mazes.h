/* Random maps on which to look for paths. */
#pragma once
#include "support/worlds.h"

enum { TEST_MUD_GID = 3, TEST_ROAD_GID = 4, TEST_FENCE_GID = 5 };

/* Gives mud a cost of 4.5; and the second gives roads one of 0.5 too. */
void test_add_mud(tw_map *map);
void test_add_costs(tw_map *map);

/* Makes fences: on the wall layer they are two thin walls, along the top and left of the tile. */
void test_add_fences(tw_map *map);

/* On one of test_grid's grids, with scattered walls and long ones. By chance it has costs, and
 * fences and walls that are out of line with the cells. */
tw_map *test_maze(int grid_index, tw_rect cells, tw_random *random);

tw_point test_random_cell(tw_rect cells, tw_random *random);
