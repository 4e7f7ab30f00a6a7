/* Keeps clients told of the game: its abilities and weather, their own players, and their guilds.
 * What several are sent on one tick is encoded once. A zeroed briefer is ready. */
#pragma once
#include "stream/batch.h"
#include "world/world.h"

typedef struct {
    /* As clients know them. The first two are fields of a ServerMessage. */
    tw_buffer abilities, weather;
    uint32_t catalog_revision;
    uint64_t guilds_revision;
    tw_relation strangers;

    /* Of this tick. */
    bool has_news; /* Even a client with none of its own may be due a letter. */
    bool new_abilities, new_strangers;
    uint64_t told_revision; /* Of the guilds, before it. */
    tw_span opening;
    tw_table guilds;
    tw_arena scratch;
} tw_briefer;

void tw_briefer_clear(tw_briefer *briefer);

/* Starts a tick, and appends what has changed for all of the world's players. */
void tw_briefer_begin(tw_briefer *briefer, const tw_world *world, tw_buffer *out);

/* Sets the shared parts of a letter, then starts its own bytes at the end of the batch's. */
void tw_briefer_address(tw_briefer *briefer, const tw_world *world, const tw_avatar *avatar,
                        tw_batch *batch, tw_letter *letter);
