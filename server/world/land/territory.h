/* Which guild owns each cell. Land is kept in pages of cells, and a page that nobody owns any of
 * takes nothing. Only cells on the map can be owned. */
#pragma once
#include "base/vec.h"
#include "world/keeping.h"

typedef TW_VEC(tw_point) tw_cells;

/* 0 for none. */
tw_guild_id tw_territory_owner(const tw_world *world, tw_point cell);

/* Writes the owner of each of `cells`, row by row. Returns false, and writes nothing, if there is
 * no land on their pages. */
bool tw_territory_read(const tw_world *world, tw_rect cells, tw_guild_id *owners);

/* Calls `visit` for each run within `cells` that the guild owns: a piece of one row, which ends
 * where a page does. It costs little where the guild has nothing, and `visit` must change no land.
 */
void tw_territory_visit(const tw_world *world, tw_guild_id guild, tw_rect cells,
                        void (*visit)(void *context, tw_rect run), void *context);

/* How many cells the guild owns. */
uint64_t tw_territory_count(const tw_world *world, tw_guild_id guild);

/* A number that differs whenever the owners of `cells` do, and seldom otherwise; 0 if there is no
 * land on their pages. It is for caches, and is in no archive. */
uint64_t tw_territory_revision(const tw_world *world, tw_rect cells);

/* Gives a cell to a guild, which must exist, or to nobody. Returns whether that changed anything.
 */
bool tw_territory_set(tw_world *world, tw_point cell, tw_guild_id guild);

/* Frees all of the guild's land, and returns how much that was. */
uint64_t tw_territory_release_all(tw_world *world, tw_guild_id guild);

/* All that has passed from one owner to another in a tick. Either may be 0. */
typedef struct {
    tw_guild_id from, to;
    uint64_t count;
    tw_rect bounds;
} tw_cession;

/* Those of the last step, and of the calls before it, in order of `from` and then `to`. A cell that
 * ended as it began is in none. Valid until the changes are forgotten. */
const tw_cession *tw_territory_cessions(const tw_world *world, size_t *count);

/* For the world. The step comes once interests and sight are settled, and before the sweep. */
void tw_territory_step(tw_world *world);
void tw_territory_forget_changes(tw_world *world);
void tw_territory_clear(tw_world *world);

/* Frees the land that is no longer on the map. */
void tw_territory_note_new_map(tw_world *world);

/* All of the land, for a checkpoint. */
void tw_territory_archive(tw_archive *archive, const tw_keeping *keeping);
