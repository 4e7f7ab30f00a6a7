/* Marchers and passes, and seeded meddling with both. */
#pragma once
#include "support/worlds.h"
#include "world/march/march.h"

enum { TEST_ARMY_GUILDS = 3 };

/* Founds guilds 1 to TEST_ARMY_GUILDS. */
void test_found_guilds(tw_guilds *guilds);

/* It sees two steps. 0 if there is no room. */
tw_entity_id test_army(tw_world *world, tw_point cell, tw_guild_id guild);

/* 0 if there is no room. */
tw_entity_id test_pass(tw_world *world, tw_point cell, int32_t steps, tw_guild_id guild);

tw_point test_any_cell(const tw_world *world, tw_random *random);

/* Does one thing that can bear on a march: an order, a change to an army, a wall, a pass or a tie.
 * It picks by id, so equal worlds are treated alike. */
void test_meddle(tw_world *world, tw_guilds *guilds, tw_random *random);
