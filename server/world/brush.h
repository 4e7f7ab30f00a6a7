/* A client's painting and picking of tiles. */
#pragma once
#include "motion/geometry.h"
#include "world/types.h"

enum { TW_BRUSH_MAX_CELLS = 4096, TW_BRUSH_REACH = 1 << 29 /* Beyond any map's cells. */ };

static inline bool tw_brush_fits(tw_rect cells) {
    return !tw_rect_is_empty(cells) && tw_rect_area(cells) <= TW_BRUSH_MAX_CELLS;
}

typedef struct {
    uint32_t sequence;
    uint32_t canvas; /* Counts the map's tile layers, the private ones too. */
    tw_rect cells;   /* They must fit the brush. */
    bool picks;      /* It reads the cells, and `gid` is ignored. */
    uint32_t gid;
} tw_stroke;

/* Does it if the avatar has the right, and posts a result either way. */
void tw_brush_stroke(tw_world *world, tw_avatar *avatar, const tw_stroke *stroke);
