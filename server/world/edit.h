/* Changing a running world's tiles. */
#pragma once
#include "base/error.h"
#include "motion/geometry.h"
#include "world/types.h"

#include <stddef.h>

enum { TW_EDIT_MAX_CELLS = 1 << 20 };

/* Sets cells of the tile layer with this index in the map. Bodies meet the result on the next step.
 * Fails, changing nothing, if a cell is off the map or the gid is in no tileset. */
tw_status tw_edit_fill(tw_world *world, size_t layer, tw_rect cells, uint32_t gid, tw_error *err);

/* The same, but a reload of the map does not carry the change over. */
tw_status tw_edit_paint(tw_world *world, size_t layer, tw_rect cells, uint32_t gid, tw_error *err);

/* Call when walls have changed within `box`, other than by an edit. */
void tw_edit_note_walls(tw_world *world, tw_rect box);

/* Changes only what clients draw. */
void tw_edit_hide_layer(tw_world *world, size_t layer, bool hidden);

/* Brings the chunks' walls up to date. Many edits to one chunk thus cost one rebuild. */
void tw_edit_settle(tw_world *world);
