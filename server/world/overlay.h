/* What has become of one page of one layer, in terms that do not depend on the map's file. A page's
 * record is a list of these, of which the later prevail. */
#pragma once
#include "map/identity.h"
#include "world/types.h"

typedef struct {
    uint32_t cell;          /* Counted through the page. */
    uint32_t whole, broken; /* Among the overlay's tiles, from 1. */
    tw_name kind;
    bool is_broken, regrows;
    int32_t damage;
    uint64_t regrow_tick;
} tw_overlay_wound;

typedef struct {
    tw_layer_ref layer;
    TW_VEC(tw_tile_ref) tiles;
    uint16_t cells[TW_PAGE_CELLS]; /* Among those tiles, from 1; or 0 where there is no edit. */
    TW_VEC(tw_overlay_wound) wounds;
} tw_overlay;

uint32_t tw_overlay_cell_count(const tw_overlay *overlay);

/* Ticks are kept as for saving, at the rate of `world`. */
void tw_overlay_archive(tw_archive *archive, tw_world *world, tw_overlay *overlay);

void tw_overlay_clear(tw_overlay *overlay);
