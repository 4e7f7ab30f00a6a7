/* Changing a running world's tiles. */
#pragma once
#include "base/error.h"
#include "motion/geometry.h"
#include "world/types.h"

#include <stddef.h>

/* A thin strip would cross many pages, each of which costs as much to save as a full one. */
enum { TW_EDIT_MAX_CELLS = 1 << 20, TW_EDIT_MAX_SIDE = 1 << 16 };

/* Fails unless all of the cells are on the map. */
tw_status tw_edit_check_cells(const tw_world *world, tw_rect cells, tw_error *err);

/* Sets cells of the tile layer with this index in the map. Bodies meet the result on the next step.
 * Fails, changing nothing, if a cell is off the map or the gid is in no tileset. */
tw_status tw_edit_fill(tw_world *world, size_t layer, tw_rect cells, uint32_t gid, tw_error *err);

/* The same, for terrain: the cells' wounds stay. */
tw_status tw_edit_paint(tw_world *world, size_t layer, tw_rect cells, uint32_t gid, tw_error *err);

/* Puts cells back as the map's file has them, and forgets their wounds and the edits to them that
 * have no place. `layer` may be -1 for all, even those that are gone. The cells may be off the map.
 */
tw_status tw_edit_revert(tw_world *world, ptrdiff_t layer, tw_rect cells, tw_error *err);

/* Tells the built chunks which of `cells`, all in one page, will differ once they are `gids`. */
void tw_edit_note_cells(tw_world *world, size_t layer, tw_rect cells, const uint32_t *gids);

/* Call when walls have changed within `box`, other than by an edit. */
void tw_edit_note_walls(tw_world *world, tw_rect box);

/* Whether a body must be stepped again now that the walls, which must be settled, are other. */
bool tw_edit_disturbs(tw_world *world, const tw_entity *entity);

/* Changes only what clients draw. */
void tw_edit_hide_layer(tw_world *world, size_t layer, bool hidden);

/* The same, for a change that world/edits.h knows of already. */
void tw_edit_paint_visibility(tw_world *world, size_t layer, bool hidden);

/* Brings the chunks' walls up to date. Many edits to one chunk thus cost one rebuild. */
void tw_edit_settle(tw_world *world);
