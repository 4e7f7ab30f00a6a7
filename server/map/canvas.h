/* Paints shapes into a sheet of wall bits. A bit is set if its centre is inside a shape. */
#pragma once
#include "base/vec.h"
#include "motion/walls.h"

enum { TW_PLANES_WALL = 1 << TW_PLANE_SOLID | 1 << TW_PLANE_SIGHT };

typedef struct {
    tw_rect blocks;
    uint32_t planes; /* A bit for each plane that is being painted. Starts as TW_PLANES_WALL. */
    uint16_t *masks;
    TW_VEC(tw_mask) partial; /* Until the canvas is finished, each partial block has its own. */
} tw_canvas;

/* `blocks` may have up to 65,000 blocks. */
void tw_canvas_init(tw_canvas *canvas, tw_rect blocks);

/* Fills a box, given in units. What lies off the canvas is ignored. */
void tw_canvas_fill(tw_canvas *canvas, tw_rect box);

/* Ends the canvas, and gives a sheet in which like blocks share a mask. */
tw_sheet tw_canvas_finish(tw_canvas *canvas);

/* Frees what a finished canvas gave. */
void tw_sheet_clear(tw_sheet *sheet);
