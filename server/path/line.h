/* Whether a body can go straight. */
#pragma once
#include "motion/walls.h"

/* Whether `box` can move `by` so much and touch no wall. Along an axis this is exact. On a slant it
 * wants half a wall bit to spare, which covers the ways in which the gaits round their steps.
 * What is clear is so the other way too, and for any smaller box. */
bool tw_line_is_clear(tw_walls *walls, tw_rect box, tw_point by);
