/* The monkey's strategy game: armies, passes, land and fog, with cameras and orders. */
#pragma once
#include "support/monkey.h"

/* So many seeds take in each grid, with and without fog and bodies. */
enum { TEST_FRONTIER_GRIDS = 5 };

/* Ends with a row of nulls. */
extern const test_call test_frontier_calls[];

/* The seed picks the grid, and whether there are fog and bodies. */
void test_frontier_configure(tw_config *config, uint64_t seed);

/* What a client does on one tick. */
void test_frontier_play(tw_game *game, const tw_player *player, tw_random *random);

/* Reads the first map again, as map.reload does. */
void test_frontier_reload(tw_game *game);
