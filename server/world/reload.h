/* Giving a running world a newer version of its map. */
#pragma once
#include "map/revision.h"
#include "world/page.h"
#include "world/world.h"

/* `fresh` is a world of the newer map that has never stepped. */

typedef TW_VEC(tw_page) tw_page_copies;

/* Lets another thread do most of the carrying: the first copies those edited pages that are quick
 * to copy, and the second, which does not touch `world`, gives them to `fresh`. */
tw_page_copies tw_reload_copy_edits(const tw_world *world);
void tw_reload_place_edits(tw_world *fresh, const tw_page_copies *copies);
void tw_page_copies_clear(tw_page_copies *copies);

/* Brings to `fresh` up to `most` of the edited pages that it lacks or that have changed since it
 * was given them. Returns whether that was all. `world` may step between calls if its pages are
 * held in memory meanwhile; the result is the same either way. */
bool tw_reload_carry_edits(tw_world *world, tw_world *fresh, size_t most);

/* Has `world` take the map and physics of `fresh`. If carrying has begun it is finished, and
 * otherwise the edits are discarded. Entities stay where they are, or as near as there is room, and
 * every client starts afresh. `fresh` is left with what `world` has let go of, and is fit only to
 * be destroyed, on any thread. */
void tw_reload_adopt(tw_world *world, tw_world *fresh);

/* The same, with the edits, at the cost of what `revision` says differs between the maps' files.
 * That reaches clients as an edit does; then call tw_encoder_note_revision for the rest. */
void tw_reload_revise(tw_world *world, tw_world *fresh, const tw_revision *revision);
