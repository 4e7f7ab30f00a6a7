/* Where marchers may go, and how long it takes them: the wayfinder, as this world's gates and
 * passes make it. */
#pragma once
#include "world/march/state.h"

/* Made if need be, and up to date. */
tw_wayfinder *tw_roads_finder(tw_world *world);

/* Appends to the scratch steps the way from a cell, at a beat, to the errand's goal, or to beside
 * it. With TW_PATH_TOO_FAR they fall short, but lead nearer; with TW_PATH_NONE there are none. */
tw_path_outcome tw_roads_plan(tw_world *world, tw_point from, uint64_t beat, tw_guild_id guild,
                              const tw_march_errand *errand);

/* When the first step starts that is closed to the marcher, of those from `beat` on; or TW_NEVER.
 */
uint64_t tw_roads_closure(tw_world *world, const tw_march *march, uint64_t beat);

/* Drops the finder. */
void tw_roads_clear(tw_marches *all);
