/* Finding room for a body. */
#pragma once
#include "motion/walls.h"

/* Finds the position nearest to *position at which a box of `size` overlaps no wall, of that one
 * and those in `blocks`. False, with *position unchanged, if there is none.
 *
 * What it does is taken from *work_left, at about a nanosecond each. If that runs out, the answer
 * is the best so far. The count follows from the walls and the question alone. */
bool tw_place_nearest(tw_walls *walls, tw_point size, tw_rect blocks, tw_point *position,
                      int64_t *work_left);
