/* Turns outlines into wall bits.
 *
 * A bit is set if its centre is inside the shape. Wherever a shape passes between two centres, the
 * bit that it passes through is set too, so no shape is too thin to be a wall. */
#pragma once
#include "map/outline.h"
#include "map/walls/canvas.h"

/* Adds patches for the part of `outline` that is in `clip`, which is in bits. On the one-way plane
 * they cover only the bits along its top. */
void tw_raster_outline(tw_patches *patches, const tw_outline *outline, tw_rect clip,
                       uint32_t planes);

/* Adds patches for the bits whose centres are in cell 0,0. Cells so painted fit exactly. */
void tw_raster_cell(tw_patches *patches, const tw_grid *grid, uint32_t planes);
