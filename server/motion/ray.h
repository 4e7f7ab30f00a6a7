/* Rays, against the same masks as bodies. */
#pragma once
#include "motion/walls.h"

/* Follows the line from `from` to `to` on the walls' plane, which for line of sight is
 * TW_PLANE_SIGHT. Returns true if it is clear, which is
 * the same in both directions; else sets *stop to its last point before the wall, or to `from` if
 * that is in one. A line that grazes a corner is stopped, so none slips between two that meet. */
bool tw_ray_cast(tw_walls *walls, tw_point from, tw_point to, tw_point *stop);
