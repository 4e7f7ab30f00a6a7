/* Finding room for a body. */
#pragma once
#include "motion/walls.h"

/* Finds the position nearest to *position at which a box of `size` overlaps no wall, looking up to
 * `reach_blocks` away on each axis. False, with *position unchanged, if there is none. */
bool tw_place_nearest(tw_walls *walls, tw_point size, int32_t reach_blocks, tw_point *position);
