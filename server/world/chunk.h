/* A chunk is a square of the plane, with its walls and channels. It is built on first use and
 * dropped when cold, so a world costs what is in use and not what exists. */
#pragma once
#include "map/walls/canvas.h"
#include "world/channel.h"

typedef struct {
    uint32_t layer;      /* Its index in the map. */
    uint32_t start, end; /* Counted through the chunk's `cells`. */
} tw_cell_run;

struct tw_chunk {
    tw_sheet sheet; /* It has only its `blocks` until the walls are first wanted. */
    tw_rect box;    /* In units. */
    tw_rect cells;  /* Includes each cell whose centre is in `box`. */
    tw_point at;
    uint64_t used_tick;
    tw_patches gates;          /* Those that were closed when `sheet` was painted. */
    bool stale_walls;          /* The map has changed under `sheet`; see tw_edit_settle. */
    tw_channel common;         /* For everyone. It heads the list of the chunk's channels. */
    tw_table channel_of;       /* The rest of that list, by audience. */
    TW_VEC(tw_channel *) idle; /* Those of the rest that may be out of use. */

    /* Since the changes were last forgotten, in no order and perhaps more than once. */
    TW_VEC(tw_cell_run) edited_cells;
    TW_VEC(uint32_t) edited_blocks;
};

/* The walls within `blocks` as they now are, closed gates and all. It builds no chunk. Free the
 * result with tw_sheet_clear. */
tw_sheet tw_chunk_sheet(const tw_world *world, tw_rect blocks);

/* Gives the chunk those walls. Returns the sheet that it had, for the caller to free. */
tw_sheet tw_chunk_repaint(const tw_world *world, tw_chunk *chunk);

/* NULL if it is not built. */
tw_chunk *tw_chunk_find(const tw_world *world, tw_point at);

/* Builds the chunk if need be. NULL if it is off the map. */
tw_chunk *tw_chunk_get(tw_world *world, tw_point at);

/* The same, perhaps without its walls, which are most of its cost. What is fixed needs none. */
tw_chunk *tw_chunk_get_bare(tw_world *world, tw_point at);

tw_point tw_chunk_at(const tw_world *world, tw_point position);

/* The chunk's channel for an audience. The first gives NULL if there is none; the second makes it.
 */
tw_channel *tw_chunk_find_channel(tw_chunk *chunk, tw_audience audience);
tw_channel *tw_chunk_channel(tw_world *world, tw_chunk *chunk, tw_audience audience);

/* Call when a channel has lost a viewer or an entity, so that a sweep may drop it. */
void tw_chunk_note_loss(tw_channel *channel);

/* The world's walls, valid until the next sweep. `near` is the chunk to try first, or NULL. */
tw_walls tw_chunk_walls(tw_world *world, const tw_chunk *near);

/* Looks at a share of the chunks, and drops those that are cold. */
void tw_chunk_sweep(tw_world *world);

/* Drops the chunks outside `kept`, which must have no entities. No chunk may have a viewer. */
void tw_chunk_drop_outside(tw_world *world, tw_rect kept);
void tw_chunk_drop_all(tw_world *world);

/* Call when the map has other `cells`, on the same grid. */
void tw_chunk_note_new_size(tw_world *world);
