/* What channels show of the land. Without fog, a chunk's common channel shows all of its cells;
 * under fog, a guild's channel shows those that the guild sees, and which those are. A chunk's
 * cells are the ones whose centres are in its box, counted through chunk->cells. */
#pragma once
#include "base/vec.h"
#include "world/types.h"

/* As in a Land message: for each run, the cells skipped, its length and their value. */
typedef TW_VEC(uint32_t) tw_runs;

typedef struct {
    tw_runs owners, seen;
} tw_land_runs;

/* Under fog, call when a guild's channel is first held, and when its mask has changed. It only
 * takes a note, which tw_territory_step acts on. */
void tw_land_review(tw_world *world, tw_channel *channel);

/* All that the channel shows, as of the last step. Valid until the next such call. */
const tw_land_runs *tw_land_shown(const tw_world *world, const tw_channel *channel);

/* How the last step changed that, or NULL if it did not. */
const tw_land_runs *tw_land_news(const tw_world *world, const tw_channel *channel);

/* Frees channel->land. Call it when the channel is cleared, and under fog when it loses its mask.
 */
void tw_land_clear_channel(tw_world *world, tw_channel *channel);
