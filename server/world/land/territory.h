/* Which guild owns each cell. Land is kept in pages of cells, and a page that nobody owns any of
 * takes nothing. Only cells on the map can be claimed, but land outlasts a map that shrinks. */
#pragma once
#include "world/keeping.h"
#include "world/land/cellset.h"

/* ---- Questions ---- */

/* 0 for none. */
tw_guild_id tw_territory_owner(const tw_world *world, tw_point cell);

/* Writes the owner of each of `cells`, row by row. Returns false, and writes nothing, if there is
 * no land on their pages. */
bool tw_territory_read(const tw_world *world, tw_rect cells, tw_guild_id *owners);

/* Calls `visit` for each run within `cells` that the guild owns: a piece of one row, which ends
 * where a page does. It costs little where the guild has nothing. `visit` must change no land. */
void tw_territory_visit(const tw_world *world, tw_guild_id guild, tw_rect cells,
                        void (*visit)(void *context, tw_rect run), void *context);

/* All of a guild's land. Valid until any land changes. */
const tw_cellset *tw_territory_of(const tw_world *world, tw_guild_id guild);
uint64_t tw_territory_count(const tw_world *world, tw_guild_id guild);

typedef struct {
    tw_guild_id guild;
    uint64_t count;
} tw_tally;

typedef TW_VEC(tw_tally) tw_tallies;

/* How much of `cells` each guild owns, or of the whole map if that is NULL: the largest first, and
 * of equals the oldest. Clear the result. */
tw_tallies tw_territory_tally(const tw_world *world, const tw_cellset *cells);

/* A number that differs whenever the owners of `cells` do, and seldom otherwise; 0 if there is no
 * land on their pages. It is for caches, and is in no archive. */
uint64_t tw_territory_revision(const tw_world *world, tw_rect cells);

/* ---- Changes. Each returns how many cells have changed hands. ---- */

/* Gives the guild, which must exist, those of `cells` that are free; or all of them, by `force`. */
uint64_t tw_territory_claim(tw_world *world, tw_guild_id guild, const tw_cellset *cells,
                            bool force);

/* Frees those of `cells` that are the guild's, or anyone's if that is 0. With NULL for `cells`, it
 * frees all that the guild has. */
uint64_t tw_territory_release(tw_world *world, tw_guild_id guild, const tw_cellset *cells);

/* All that has passed from one owner to another. Either may be 0. */
typedef struct {
    tw_guild_id from, to;
    uint64_t count;
    tw_rect bounds;
} tw_cession;

typedef TW_VEC(tw_cession) tw_cessions;

/* Those since the last call, in order of `from` and then `to`. A cell that has the owner that it
 * had then is in none. Clear the result. */
tw_cessions tw_territory_take_cessions(tw_world *world);

/* ---- For the world ---- */

/* Tells channels what has changed. Call once sight and interests are settled, before the sweep. */
void tw_territory_step(tw_world *world);

/* Tells the fog of all the land again. */
void tw_territory_note_new_map(tw_world *world);

/* Call once every chunk has gone. */
void tw_territory_clear(tw_world *world);

/* ---- Archives ---- */

/* All of the land, for a checkpoint. */
void tw_territory_archive(tw_archive *archive, const tw_keeping *keeping);

/* Writes the page at `at`; or ignores that, and adds the page that it reads. Saving forgets the
 * land of a guild that does not exist. Returns whether the page has any land. */
bool tw_territory_archive_page(tw_archive *archive, const tw_keeping *keeping, tw_point at);

/* Takes one of the pages that have changed since they were last taken, while the world's `unsaved`
 * was tracked. False if there is none. */
bool tw_territory_take_unsaved(tw_world *world, tw_point *at);
