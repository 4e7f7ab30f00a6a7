/* Paints shapes into a sheet of wall bits. A bit is set if its centre is inside a shape. */
#pragma once
#include "base/vec.h"
#include "motion/walls.h"

/* The kinds of wall, each as a bit for every plane that it is on. */
enum {
    TW_PLANES_WALL = 1 << TW_PLANE_SOLID | 1 << TW_PLANE_SIGHT,
    TW_PLANES_TRANSPARENT = 1 << TW_PLANE_SOLID,
    TW_PLANES_ONE_WAY = 1 << TW_PLANE_ONE_WAY,
};

typedef struct {
    tw_rect bits;
    uint32_t planes;
} tw_patch;

typedef TW_VEC(tw_patch) tw_patches;

typedef struct {
    tw_rect blocks;
    uint32_t planes; /* What tw_canvas_fill paints on. Starts as TW_PLANES_WALL. */
    uint16_t *masks;
    TW_VEC(tw_mask) partial; /* Until the canvas is finished, each partial block has its own. */
} tw_canvas;

/* `blocks` may have up to 65,000 blocks. */
void tw_canvas_init(tw_canvas *canvas, tw_rect blocks);

/* Fills a box, given in units. What lies off the canvas is ignored. */
void tw_canvas_fill(tw_canvas *canvas, tw_rect box);

/* Fills each patch, moved `by` so many bits. */
void tw_canvas_paint(tw_canvas *canvas, const tw_patch *patches, size_t count, tw_point by);

/* Gives the patches as the mask of block 0,0, which is far quicker to paint. False if they do not
 * all lie within it. */
bool tw_canvas_mask_of(const tw_patch *patches, size_t count, tw_mask *mask);

/* Sets the bits of `mask` in a block, if that is on the canvas. */
void tw_canvas_paint_mask(tw_canvas *canvas, tw_point block, const tw_mask *mask);

/* The nearest border between bits: the first bit whose centre is not before `units`. */
int32_t tw_canvas_nearest_bit(int32_t units);

/* Ends the canvas, and gives a sheet in which like blocks share a mask. */
tw_sheet tw_canvas_finish(tw_canvas *canvas);

/* Frees what a finished canvas gave. */
void tw_sheet_clear(tw_sheet *sheet);
