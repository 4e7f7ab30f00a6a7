/* How a map differs from an earlier version, if that is by a few cells and objects. */
#pragma once
#include "map/map.h"

typedef struct {
    size_t layer;
    tw_rect cells; /* Within one page. */
} tw_revised_cells;

typedef struct {
    TW_VEC(tw_revised_cells) cells; /* Around each cell that differs. */
    TW_VEC(tw_rect) walls;          /* In units, around each solid object that only one has. */
} tw_revision;

/* NULL if the maps differ in much, or in how they are laid out; see tw_map_layout_hash. Neither may
 * have been edited. It reads the whole of both, and may run on any thread. */
tw_revision *tw_revision_between(const tw_map *before, const tw_map *after);
void tw_revision_destroy(tw_revision *revision);
